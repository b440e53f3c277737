// The curl command and the Python that give a tensor or a bundle.

const IMPORTS = {
  jax: "jax", ms: "mindspore as ms", np: "numpy as np", onnxruntime: "onnxruntime",
  paddle: "paddle", random: "random", tf: "tensorflow as tf", torch: "torch",
};
// The others take seeds as unsigned.
const SIGNED_SEEDS = /^(jax|onnxruntime|tensorflow(-stateless)?$)/;
// A framework's call is shown only for a request that has no fields but these and its attributes.
const CALL_FIELDS = "engine op shape dtype seed seed2 slice format name device".split(" ");

const shellWord = (text) => `'${text.replaceAll("'", "'\\''")}'`;

// JSON is easier to read than a query with escapes.
function curlCommand(request, { target, body, fileName }) {
  const isPost = body || target.includes("%");
  const address = addressOf(isPost ? target.split("?")[0] : target);
  const header = token() ? ' -H "Authorization: Bearer $SEEDBED_TOKEN"' : "";
  const data = isPost ? ` -d ${shellWord(JSON.stringify(request))}` : "";
  return `curl --fail-with-body${header} ${shellWord(address)}${data} -o ${fileName}`;
}

function pythonValue(value) {
  if (Array.isArray(value)) return listText(value.map(pythonValue));
  if (isObject(value)) {
    return `{${Object.entries(value).map((pair) => pair.map(pythonValue).join(": ")).join(", ")}}`;
  }
  const words = new Map([[true, "True"], [false, "False"], [null, "None"]]);
  return words.get(value) ?? JSON.stringify(value);
}

function clientProgram(request, { fileName }) {
  const { format, ...fields } = request;
  const keyword = ([name, value]) => (/^(?!from$)[a-z]\w*$/i.test(name)
    ? `${name}=${pythonValue(value)}` : `**${pythonValue({ [name]: value })}`);
  if ((fields.seed ?? fields.seed2 ?? "") === "") fields.seed = 0; // Python demands a seed
  const keywords = Object.entries(fields).map(keyword).join(", ");
  const call = isBundle(request)
    ? `client.bundle(${pythonValue(request)}, "${fileName}")`
    : `x = client.tensor(${keywords})`;
  const server = pythonValue(addressOf(".").slice(0, -1));
  const [imports, secret] = token() ? ["import os\n", ', token=os.environ["SEEDBED_TOKEN"]'] : ["", ""];
  return `${imports}import seedbed\n\nclient = seedbed.Client(${server}${secret})\n${call}`;
}

const pythonNumber = (text) => (/^-?(inf|nan)$/.test(text) ? `float('${text}')` : text);

// The framework's own lines, or null where they would not give the whole request.
function frameworkProgram({ query, fields, shape }, { engine, op, sampler }) {
  const known = [...CALL_FIELDS, ...op.attrs.map(({ name }) => name)];
  if (fields.key_path === '[{"unseeded_op":0}]') known.push("key_path"); // a first call with no seed
  const isPlain = query && Object.keys(fields).every((name) => known.includes(name));
  if (!sampler.call || !isPlain || !/^\d+$/.test(fields.seed ?? 0)) return null;
  // standard_normal borrows normal's call, but has no attributes of its own.
  const values = { mean: "0.0", std: "1.0", seed: 0, seed2: 0 };
  for (const { name, default: fallback } of op.attrs) values[name] = pythonValue(fallback);
  Object.assign(values, fields, { shape: listText(shape), n: shape[0] });
  const listed = (text) => text && listText(text.split(",").map(pythonNumber));
  Object.assign(values, {
    a: listed(fields.values) ?? fields.n,
    population: listed(fields.values) ?? `range(${fields.n})`,
    weights: listed(fields.weights) ?? "None",
    replace: fields.replace === "false" ? "False" : "True",
  });
  if (engine.name.startsWith("jax")) { // It takes no lists.
    for (const key of ["a", "weights"]) values[key] = values[key]?.replace(/^\[.*/, "np.array($&)");
  }
  for (const seed of SIGNED_SEEDS.test(engine.name) ? ["seed", "seed2"] : []) {
    values[seed] = BigInt.asIntN(64, BigInt(values[seed]));
  }
  if (engine.name === "tensorflow") {
    if (fields.seed2 === undefined) values.seed2 = "None";
    else if (fields.seed === undefined) values.seed = "None";
  }
  const template = `${engine.seeding ?? ""}\nx = ${sampler.call}`.trim();
  const code = template.replace(/\{(\w+)\}/g, (_, key) => pythonNumber(String(values[key])));
  const isUsed = (name) => new RegExp(`(^|[ (=[])${name}\\.`, "m").test(code);
  const imports = Object.keys(IMPORTS).filter(isUsed).map((name) => `import ${IMPORTS[name]}\n`);
  return `${imports.join("")}\n${code}${fields.slice ? `\nx = x[${fields.slice}]` : ""}`;
}
