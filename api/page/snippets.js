// The curl command and the Python that give a tensor.

const IMPORTS = {
  jax: "jax", ms: "mindspore as ms", np: "numpy as np", onnxruntime: "onnxruntime",
  paddle: "paddle", seedbed: "seedbed", tf: "tensorflow as tf", torch: "torch",
};
// The others take seeds as unsigned.
const SIGNED_SEEDS = /^(jax|onnxruntime|tensorflow)/;

const fileName = ({ fields }) => `${fields.op}.${fields.format === "raw" ? "bin" : fields.format}`;

// Relative to the page, which may stand behind a path prefix.
const addressOf = (target) => new URL(target, location.origin + location.pathname).href;

function curlCommand(tensor, needsToken) {
  const url = addressOf(`v1/tensor?${tensor.query}`).replaceAll("'", "%27");
  const header = needsToken ? ' -H "Authorization: Bearer $SEEDBED_TOKEN"' : "";
  return `curl -f${header} '${url}' -o ${fileName(tensor)}`;
}

const pythonNumber = (text) => (/inf|nan/.test(text) ? `float('${text}')` : text);

function clientCall({ fields, shape }) {
  const { op, dtype, slice, engine, format, name, shape: _, ...numbers } = fields;
  const words = [`'${op}'`, listText(shape), `dtype='${dtype}'`];
  words.push(...Object.entries(numbers).map(([key, text]) => `${key}=${pythonNumber(text)}`));
  if (slice) words.push(`slice='${slice}'`);
  const server = JSON.stringify(addressOf(".").slice(0, -1));
  return `client = seedbed.Client(${server})\nx = client.tensor(${words.join(", ")})`;
}

function frameworkCall({ fields, shape, sampler }, engine) {
  // standard_normal borrows normal's call, but has no attributes of its own.
  const values = { mean: "0.0", std: "1.0", ...fields, shape: listText(shape), n: shape[0] };
  for (const seed of SIGNED_SEEDS.test(engine.name) ? ["seed", "seed2"] : []) {
    values[seed] = BigInt.asIntN(64, BigInt(values[seed] ?? 0));
  }
  const code = `${engine.seeding ?? ""}\nx = ${sampler.call}`.trim();
  const filled = code.replace(/\{(\w+)\}/g, (_, key) => pythonNumber(String(values[key])));
  return fields.slice ? `${filled}\nx = x[${fields.slice}]` : filled;
}

function pythonProgram(tensor, engine) {
  const code = tensor.sampler.call ? frameworkCall(tensor, engine) : clientCall(tensor);
  const isUsed = (name) => new RegExp(`(^|[ (=])${name}\\.`, "m").test(code);
  const imports = Object.keys(IMPORTS).filter(isUsed).map((name) => `import ${IMPORTS[name]}\n`);
  return `${imports.join("")}\n${code}`;
}
