// Asking the server after each change, and keeping the form, the JSON and the address in step.

const TYPING_PAUSE_MS = 250;
const MOST_JSON_ROWS = 32;
const LARGEST_HELD_DOWNLOAD = 2 ** 30;

// `request` is the last one that could be read from the JSON.
let catalogue, request, typing, inFlight, wantsResult;

function writeJson() {
  byId("json").value = prettyJson(request);
  byId("json").rows = Math.min(byId("json").value.split("\n").length + 1, MOST_JSON_ROWS);
}

function readAddress() {
  const query = location.hash.slice(1) || location.search.slice(1);
  request = query ? requestOf(query, catalogue) : structuredClone(Object.values(EXAMPLES)[0]);
  writeJson();
  fillForm(catalogue, request, choiceOf(catalogue, request));
  delete byId("log").dataset.chosen;
}

function writeAddress() {
  const hash = `#${queryOf(request)}`;
  history.replaceState(null, "", location.pathname + hash);
  for (const link of byId("examples").children) link.ariaCurrent = link.hash === hash;
}

async function loadCatalogue(signal) {
  const parts = ["v1/ops", "v1/engines"].map((target) => askJson(target, { signal }));
  catalogue = Object.assign(...await Promise.all(parts));
  byId("json").parentNode.hidden = false;
  byId("openapi").hidden = Boolean(token()); // a link cannot carry it
  readAddress();
}

// The server gets the text as it was typed, and so is the one to say what is wrong with it.
async function load(signal) {
  if (!catalogue) await loadCatalogue(signal);
  const body = byId("json").value;
  const typed = typedValue("json", body);
  if (isObject(typed)) {
    request = typed;
    writeAddress();
  }
  if (isObject(typed) && isBundle(request)) {
    byId("fields").hidden = true;
    const bundle = await askBundle(body, catalogue, signal);
    clearProblems();
    return showBundle(request, bundle);
  }
  const inference = await askJson("v1/infer", { body, signal }).catch((problem) => {
    signal.throwIfAborted();
    fillForm(catalogue, request, choiceOf(catalogue, request));
    throw problem;
  });
  const dtype = request.cast || inference.op === "codes" ? request.dtype : inference.dtype;
  const choice = choiceOf(catalogue, { ...inference, dtype });
  fillForm(catalogue, request, choice);
  if (!inference.etag) await ask("v1/tensor", { body, signal }); // which says what is unknown
  clearProblems();
  return showTensor(request, inference, choice, signal);
}

async function refresh() {
  const { signal } = (inFlight = new AbortController());
  const problem = await load(signal).catch((error) => error);
  if (signal.aborted) return;
  if (problem) {
    clearProblems();
    showProblem(problem);
    byId("result").hidden = true;
  }
  if (wantsResult && byId("result").offsetTop > form.offsetTop) byId("result").scrollIntoView();
  wantsResult = false;
  byId("result").ariaBusy = false;
}

function refreshAfter(milliseconds) {
  inFlight?.abort();
  clearTimeout(typing);
  byId("result").ariaBusy = true;
  typing = setTimeout(refresh, milliseconds);
}

function edit(control) {
  if (!control.closest("#fields")) return;
  const typed = typedValue("json", byId("json").value);
  if (isObject(typed)) request = typed;
  applyEdit(catalogue, request, control);
  writeJson();
  if (control.matches("#engine, #op, #dtype")) {
    fillForm(catalogue, request, choiceOf(catalogue, { ...request, engine: byId("engine").value }));
  }
}

// A link cannot carry a token or a body, so such a file passes through memory.
async function downloadThroughMemory({ target, body, bytes, fileName }) {
  if (bytes > LARGEST_HELD_DOWNLOAD) {
    throw new Error("This page downloads at most 1 GiB of such a request. Use the curl command.");
  }
  const href = URL.createObjectURL(await (await ask(target, { body })).blob());
  create("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// navigator.clipboard is missing on a page served over plain HTTP.
function copy(button) {
  getSelection().selectAllChildren(byId(button.dataset.copies));
  button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

form.addEventListener("input", ({ target }) => {
  if (target.tagName === "SELECT") return;
  edit(target);
  refreshAfter(TYPING_PAUSE_MS);
});
form.addEventListener("change", ({ target }) => {
  if (target.tagName !== "SELECT") return;
  edit(target);
  refreshAfter(0);
});
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("keydown", ({ key, target }) => {
  if (key === "Enter" && target.tagName === "INPUT") refreshAfter(0);
});
addEventListener("hashchange", () => {
  if (catalogue) readAddress();
  refreshAfter(0);
});
// On a phone the result lies below the form, out of sight.
for (const links of [byId("examples"), byId("found")]) {
  links.addEventListener("click", ({ target }) => (wantsResult = target.matches("a")));
}
byId("log").addEventListener("change", ({ target }) => {
  target.dataset.chosen = true;
  drawPlots();
});
byId("download").addEventListener("click", (event) => {
  if (!token() && !offered.body) return;
  event.preventDefault();
  downloadThroughMemory(offered).catch((error) => (byId("scope").textContent = error.message));
});
for (const button of document.querySelectorAll("[data-copies]")) {
  button.addEventListener("click", () => copy(button));
}
byId("examples").append(...Object.entries(EXAMPLES).map(
  ([title, example]) => create("a", { href: `#${queryOf(example)}`, textContent: title })));
form.querySelectorAll(".field").forEach(addMessageLines);
byId("json-hint").textContent = "Any field works here, such as patches or cast.";
byId("ramp").style.background = rampGradient();
refresh();
