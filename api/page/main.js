// Asking the server after each change, and showing its answer.

const TYPING_PAUSE_MS = 250;
const SHOWN_VALUES = 5;
const LARGEST_HELD_DOWNLOAD = 2 ** 30;

let catalogue, shown, typing, inFlight;

const token = () => byId("token").value.trim();

async function ask(target, signal) {
  // No token holds other characters, and fetch would throw at some of them.
  const bearer = token().replace(/[^!-~]/g, "?");
  const headers = bearer ? { Authorization: `Bearer ${bearer}` } : {};
  const response = await fetch(addressOf(target), { headers, signal }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response;
  const { detail, field } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(detail ?? `The server answered ${response.status}.`), { field });
}

const askJson = async (target, signal) => (await ask(target, signal)).json();

function showTensor(tensor, engine) {
  const { fields, axes, bytes, sampler } = (shown = tensor);
  const size = bytes === null ? "" : `, ${byteText(bytes)}`;
  byId("description").textContent = `${fields.dtype} ${listText(keptLengths(axes))}${size}`;
  byId("download").href = `v1/tensor?${tensor.query}`;
  byId("download").download = fileName(tensor);
  byId("curl").textContent = curlCommand(tensor, Boolean(token()));
  byId("python").textContent = pythonProgram(tensor, engine);
  byId("note").textContent = sampler.note ?? "";
  for (const input of byId("attrs").querySelectorAll("input")) {
    input.placeholder = input.value ? "" : fields[input.name];
  }
  byId("result").hidden = false;
}

function showPlots(summary, values) {
  byId("bars").setAttribute("d", histogramPath(summary.histogram.counts));
  drawHeatMap(byId("heat-map"), values, summary.shape.findLast((size) => size > 1) ?? 1, summary);
  for (const name of ["min", "max", "mean", "std"]) {
    for (const place of document.querySelectorAll(`.${name}, dd#${name}`)) {
      place.textContent = figureText(summary[name]);
    }
  }
  // JavaScript has rounded the integers beyond 2^53.
  const text = (value) => (Math.abs(value) > 2 ** 53 ? Number(value).toPrecision(8) : value);
  const more = values.length > SHOWN_VALUES ? " …" : "";
  byId("values").textContent = values.slice(0, SHOWN_VALUES).map(text).join(" ") + more;
  byId("sha256").textContent = summary.sha256;
}

// Returns the line that says what the plots cover.
async function preview(tensor, signal) {
  const axes = previewAxes(tensor);
  if (!axes) throw new Error("this engine must make the whole tensor to give any part of it");
  const { format, name, ...fields } = tensor.fields;
  const slice = sliceText(axes);
  const query = new URLSearchParams(slice ? { ...fields, slice } : fields);
  const [summary, { data }] = await Promise.all([
    askJson(`v1/summary?${query}`, signal),
    askJson(`v1/tensor?${query}&format=json`, signal),
  ]);
  if (!summary.histogram) throw new Error("the tensor has no finite values");
  showPlots(summary, [data].flat(Infinity));
  return axes === tensor.axes ? "" : `The plots and figures are of the slice [${slice}] only.`;
}

async function load(signal) {
  if (!catalogue) {
    const parts = await Promise.all([askJson("v1/ops", signal), askJson("v1/engines", signal)]);
    catalogue = Object.assign(...parts);
    byId("fields").hidden = false;
    byId("openapi").hidden = Boolean(token()); // a link cannot carry it
  }
  const { engine, sampler } = settleForm(catalogue);
  const inference = await askJson(`v1/infer?${formQuery()}`, signal);
  if (!inference.url) await ask(`v1/tensor?${formQuery()}`, signal); // which says what is unknown
  const tensor = readTensor(inference, sampler);
  clearProblems();
  showTensor(tensor, engine);
  const outcome = await preview(tensor, signal).catch((error) => error);
  signal.throwIfAborted();
  byId("plots").hidden = outcome instanceof Error;
  byId("scope").textContent = outcome instanceof Error ? `No preview: ${outcome.message}` : outcome;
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
  byId("result").ariaBusy = false;
}

function refreshAfter(milliseconds) {
  inFlight?.abort();
  clearTimeout(typing);
  byId("result").ariaBusy = true;
  typing = setTimeout(refresh, milliseconds);
}

// A link cannot carry the token, so the file passes through memory.
async function downloadWithToken(tensor) {
  if (tensor.bytes > LARGEST_HELD_DOWNLOAD) {
    throw new Error("With a token, this page downloads at most 1 GiB. Use the curl command.");
  }
  const href = URL.createObjectURL(await (await ask(`v1/tensor?${tensor.query}`)).blob());
  create("a", { href, download: fileName(tensor) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// navigator.clipboard is missing on a page served over plain HTTP.
function copy(button) {
  getSelection().selectAllChildren(byId(button.dataset.copies));
  button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

form.addEventListener("input", ({ target }) => {
  if (target.tagName === "INPUT") refreshAfter(TYPING_PAUSE_MS);
});
form.addEventListener("change", ({ target }) => {
  if (target.tagName !== "SELECT") return;
  target.dataset.chosen = target.value;
  settleForm(catalogue);
  refreshAfter(0);
});
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("keydown", ({ key, target }) => {
  if (key === "Enter" && target.tagName === "INPUT") refreshAfter(0);
});
byId("download").addEventListener("click", (event) => {
  if (!token()) return;
  event.preventDefault();
  downloadWithToken(shown).catch((error) => (byId("scope").textContent = error.message));
});
for (const button of document.querySelectorAll("[data-copies]")) {
  button.addEventListener("click", () => copy(button));
}
form.querySelectorAll(".field").forEach(addMessageLines);
byId("ramp").style.background = rampGradient();
refresh();
