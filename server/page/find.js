// Asking which requests give some pasted numbers. Each answer is a link that opens it here.

let finding;

function foundItem(found) {
  const link = create("a", { href: `#${queryOf(found)}`, textContent: prettyJson(found, "", Infinity) });
  const item = create("li");
  item.append(link);
  return item;
}

async function findValues() {
  finding?.abort();
  const { signal } = (finding = new AbortController());
  const seed = byId("find-seed").value.trim() || undefined;
  const body = JSON.stringify({ values: byId("find-values").value, seed });
  byId("found").replaceChildren();
  byId("find-error").textContent = "";
  byId("find-note").textContent = "Searching.";
  const { requests = [], note = "", message = "" } =
    await askJson("v1/find", { body, signal }).catch((problem) => problem);
  if (signal.aborted) return;
  byId("found").append(...requests.map(foundItem));
  byId("find-error").textContent = message;
  byId("find-note").textContent = note && `${note[0].toUpperCase()}${note.slice(1)}.`;
}

byId("find").addEventListener("submit", (event) => {
  event.preventDefault();
  findValues();
});
