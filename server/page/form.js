// The form shows the common fields of the request. The JSON below it holds them all.

const form = byId("request");

// First values for the attributes that have no default.
const SUGGESTIONS = { p: 0.5, high: 10, value: 1, values: [1, 2, 3], total: 100 };
// These need one of `values` and `n`, so neither is marked as required.
const POPULATIONS = {
  choice: { values: SUGGESTIONS.values }, choices: { values: SUGGESTIONS.values },
  sample: { n: 10000 },
};
const SUGGESTED_WEIGHTS = [[1, 2, 3, 4], [4, 3, 2, 1]];
// Only some samplers take these fields and attributes: those that have one of the words in `takes`.
const NEEDS = {
  ...Object.fromEntries(
    "seed2 key_path x offset spare device version strided".split(" ").map((name) => [name, [name]])),
  n: ["rows", "population"], replace: ["population"],
};
const isRefused = (sampler, name) =>
  name in NEEDS && !NEEDS[name].some((word) => sampler.takes.includes(word));

function addMessageLines(field) {
  const control = field.querySelector("input, select, textarea");
  const { id } = control;
  field.append(create("p", { id: `${id}-error`, className: "error", role: "alert" }));
  field.append(create("p", { id: `${id}-hint`, className: "hint" }));
  control.setAttribute("aria-describedby", `${id}-error ${id}-hint`);
}

// The catalogue's rows for these names, or for the nearest ones on offer.
function choiceOf({ engines, ops }, names) {
  const engine = engines.find(({ name }) => name === names.engine) ?? engines[0];
  const rowsOf = (name) => engine.ops.filter((sampler) => sampler.op === name);
  const samplers = [names.op, "normal", engine.ops[0].op].map(rowsOf).find((rows) => rows.length);
  const dtypes = samplers.flatMap((sampler) => sampler.dtypes);
  const dtype = dtypes.includes(names.dtype) ? names.dtype : samplers[0].default_dtype;
  const sampler = samplers.find((row) => row.dtypes.includes(dtype));
  const op = ops.find(({ name }) => name === sampler.op);
  const attrs = op.attrs.map((attr) => (
    { ...attr, default: sampler.defaults[attr.name] ?? attr.default }));
  return { engine, op: { ...op, attrs }, dtypes, dtype, sampler };
}

function offer(select, names, chosen) {
  if (String([...select.options].map((option) => option.value)) !== String(names)) {
    select.replaceChildren(...names.map((name) => new Option(name, name)));
  }
  select.value = chosen;
}

// A blank attribute is left out, as its default may depend on the engine.
function attrField({ name }) {
  const field = create("div", { className: "field" });
  field.append(create("label", { htmlFor: name, textContent: name }),
               create("input", { id: name, name }));
  addMessageLines(field);
  return field;
}

// An attribute may also stand at the top level.
const holderOf = (request, control) =>
  (control.closest("#attrs") && !(control.name in request) ? request.attrs : request) ?? {};

function fillForm(catalogue, request, { engine, op, dtypes, dtype, sampler }) {
  byId("fields").hidden = isBundle(request);
  offer(byId("engine"), catalogue.engines.map(({ name }) => name), engine.name);
  offer(byId("op"), [...new Set(engine.ops.map((row) => row.op))], op.name);
  offer(byId("dtype"), dtypes, dtype);
  offer(byId("format"), catalogue.formats, request.format ?? "raw");
  if (byId("attrs").dataset.op !== op.name) {
    byId("attrs").dataset.op = op.name;
    byId("attrs").replaceChildren(...op.attrs.map(attrField));
  }
  for (const attr of op.attrs) byId(attr.name).placeholder = attr.default ?? "";
  for (const input of byId("fields").querySelectorAll("input")) {
    const { name } = input;
    const value = holderOf(request, input)[name];
    input.parentNode.hidden = isRefused(sampler, name) && value === undefined;
    // What someone is typing stays as it is, while it means the same.
    if (valueText(typedValue(name, input.value.trim())) !== valueText(value ?? "")) {
      input.value = valueText(value ?? "");
    }
  }
  byId("engine-hint").textContent = engine.reference;
  byId("op-hint").textContent = op.summary;
}

// Rounds the last axis up. A shape that cannot be read here is left for the server to judge.
function inWholeBlocks(shape, weights) {
  const sizes = String(shape).split(",").map(Number);
  const spare = sizes.at(-1) % weights;
  if (!spare || !sizes.every((size) => Number.isSafeInteger(size) && size >= 0)) return shape;
  return [...sizes.slice(0, -1), sizes.at(-1) + weights - spare];
}

// After a new engine, op or dtype is chosen, brings the other fields into line with it.
function conform(catalogue, request) {
  const shown = ["engine", "op", "dtype"].map((name) => [name, byId(name).value]);
  const { engine, op, dtype, sampler } =
    choiceOf(catalogue, { ...Object.fromEntries(shown), dtype: request.dtype });
  if (op.name !== byId("attrs").dataset.op) {
    const required = op.attrs.filter((attr) => attr.required);
    request.attrs = Object.fromEntries(required.map(({ name }) => [name, SUGGESTIONS[name]]));
    Object.assign(request.attrs, POPULATIONS[op.name]);
    for (const { name } of byId("attrs").querySelectorAll("input")) delete request[name];
    delete request.x;
  }
  request.op = op.name;
  if (request.dtype !== dtype) delete request.dtype;
  if (!engine.after) delete request.after;
  for (const name of Object.keys(NEEDS).filter((each) => isRefused(sampler, each))) {
    delete request[name];
    delete request.attrs[name];
  }
  if (op.name === "multinomial" || op.name === "categorical") {
    request.x ??= SUGGESTED_WEIGHTS;
    delete request.shape;
  } else if (!request.x && !request.like) {
    request.shape ??= [64];
  }
  const block = catalogue.blocks.find(({ name }) => name === dtype);
  if (block && "shape" in request) request.shape = inWholeBlocks(request.shape, block.weights);
  const { formats } = catalogue.dtypes.find(({ name }) => name === request.cast)
    ?? catalogue.dtypes.find(({ name }) => name === (block ? "uint8" : dtype));
  if (!formats.includes(request.format ?? "raw")) {
    request.format = formats.includes("safetensors") ? "safetensors" : "raw";
  }
}

function applyEdit(catalogue, request, control) {
  request.attrs ??= {};
  const [holder, text] = [holderOf(request, control), control.value.trim()];
  if (text) holder[control.name] = typedValue(control.name, text);
  else delete holder[control.name];
  if (control.matches("#engine")) { // no two engines take the same ones
    delete request.device;
    delete request.version;
  }
  if (control.matches("#engine, #op, #dtype")) conform(catalogue, request);
  if (!Object.keys(request.attrs).length) delete request.attrs;
}

function clearProblems() {
  for (const line of form.querySelectorAll(".error")) line.textContent = "";
  for (const control of form.elements) control.removeAttribute("aria-invalid");
}

// A problem stands under its field's control, or else under the JSON, or else alone.
function showProblem({ field, message }) {
  if (field === "Authorization") byId("token").parentNode.hidden = false;
  const name = field === "Authorization" ? "token" : field?.replace(/^attrs\.|\[\d+\]$/g, "");
  const control = [form.elements.namedItem(name ?? ""), field !== undefined && byId("json")]
    .find((each) => each && byId(`${each.id}-error`) && !each.closest("[hidden]"));
  const isNamed = !field || control !== byId("json") || message.startsWith(field);
  byId(control ? `${control.id}-error` : "problem").textContent =
    isNamed ? message : `${field}: ${message}`;
  control?.setAttribute("aria-invalid", "true");
}
