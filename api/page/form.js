// The form: what it offers, and errors beside their fields.

const byId = (id) => document.getElementById(id);
const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
const form = byId("request");

// First values for the attributes that have no default.
const SUGGESTIONS = { p: "0.5", high: "10", value: "1" };

function addMessageLines(field) {
  const { id } = field.querySelector("input, select");
  field.append(create("p", { id: `${id}-error`, className: "error", role: "alert" }));
  field.append(create("p", { id: `${id}-hint`, className: "hint" }));
  field.querySelector("input, select").setAttribute("aria-describedby", `${id}-error ${id}-hint`);
}

// Keeps `wanted` if it is offered.
function offer(select, names, wanted, fallback = names[0]) {
  if (String([...select.options].map((option) => option.value)) !== String(names)) {
    select.replaceChildren(...names.map((name) => new Option(name, name)));
  }
  select.value = names.includes(wanted) ? wanted : fallback;
}

// A blank attribute is left out, as its default may depend on the engine.
function attrField({ name, default: fallback }) {
  const field = create("div", { className: "field" });
  const value = fallback === null ? SUGGESTIONS[name] ?? "" : "";
  field.append(create("label", { htmlFor: name, textContent: name }),
               create("input", { id: name, name, value, placeholder: fallback ?? "" }));
  addMessageLines(field);
  return field;
}

// Brings each choice into line with those before it, and returns what is chosen.
function settleForm({ engines, ops, formats }) {
  offer(byId("engine"), engines.map(({ name }) => name), byId("engine").value);
  const engine = engines.find(({ name }) => name === byId("engine").value);
  offer(byId("op"), [...new Set(engine.ops.map(({ op }) => op))], byId("op").value || "normal");
  const op = ops.find(({ name }) => name === byId("op").value);
  const samplers = engine.ops.filter((sampler) => sampler.op === op.name);
  const { dtype, format } = form.elements;
  offer(dtype, samplers.flatMap(({ dtypes }) => dtypes), dtype.dataset.chosen,
        samplers[0].default_dtype);
  const sampler = samplers.find(({ dtypes }) => dtypes.includes(dtype.value));
  offer(format, formats, format.dataset.chosen,
        /^(bfloat16|float8)/.test(dtype.value) ? "safetensors" : "npy");

  if (byId("attrs").dataset.op !== op.name) {
    byId("attrs").dataset.op = op.name;
    byId("attrs").replaceChildren(...op.attrs.map(attrField));
  }
  byId("seed2").disabled = byId("seed2").parentNode.hidden = !sampler.takes.includes("seed2");
  byId("engine-hint").textContent = engine.reference;
  byId("op-hint").textContent = op.summary;
  return { engine, sampler };
}

const formQuery = () =>
  new URLSearchParams([...new FormData(form)].filter(([, text]) => text.trim()));

function clearProblems() {
  for (const line of form.querySelectorAll(".error")) line.textContent = "";
  for (const control of form.elements) control.removeAttribute("aria-invalid");
}

function showProblem({ field, message }) {
  const control = form.elements.namedItem(field === "Authorization" ? "token" : field ?? "");
  const line = (control && !control.disabled && byId(`${control.id}-error`)) || byId("problem");
  line.textContent = message;
  if (line.id !== "problem") {
    control.parentNode.hidden = false;
    control.setAttribute("aria-invalid", "true");
  }
}
