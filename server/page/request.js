// A request as an object, as JSON text and as the page's address. The files here are joined into
// one module.

const JSON_WIDTH = 38;
const USUAL = { shape: [64, 64], seed: 42, format: "npy" };
const EXAMPLES = {
  "torch.randn on a CPU": { engine: "torch", op: "normal", ...USUAL },
  "torch.randn on an A100": { engine: "torch-cuda", device: "A100", op: "normal", ...USUAL },
  "A causal mask": {
    op: "constant", attrs: { value: 0 }, shape: [32, 32], format: "npy",
    patches: [{ where: { band: ["-inf", 0], not: true }, value: "-inf" }],
  },
  "Special values": {
    op: "normal", ...USUAL, shape: [32, 32], dtype: "float16",
    patches: [{ where: { p: 0.25 }, op: "choice", attrs: { values: "special" } }],
  },
  "float4": { op: "floats", ...USUAL, dtype: "float4_e2m1fn", format: "safetensors" },
  "A small checkpoint": {
    op: "normal", attrs: { std: 0.02 }, dtype: "bfloat16", seed: 42,
    rules: [{ match: "*norm.weight", op: "constant", attrs: { value: 1 } }],
    tensors: {
      "embed.weight": { shape: [1000, 64] }, "up.weight": { shape: [256, 64] },
      "down.weight": { shape: [64, 256] }, "norm.weight": { shape: [64] },
    },
  },
  "A GGUF for llama.cpp": {
    op: "codes", attrs: { std: 0.0625 }, dtype: "q4_k", seed: 42, format: "gguf",
    rules: [{ when: { rank: 1 }, op: "ones", dtype: "float32" }],
    metadata: {
      "general.architecture": "llama", "llama.context_length": { u32: 512 },
      "llama.embedding_length": { u32: 256 }, "llama.feed_forward_length": { u32: 256 },
      "llama.block_count": { u32: 1 }, "llama.attention.head_count": { u32: 4 },
      "llama.attention.layer_norm_rms_epsilon": { f32: 1e-5 },
      "tokenizer.ggml.tokens": { vocabulary: 4096 },
    },
    tensors: {
      "token_embd.weight": { shape: [4096, 256], dtype: "q6_k" },
      "output_norm.weight": { shape: [256] },
      ...Object.fromEntries(
        "attn_norm attn_q attn_k attn_v attn_output ffn_norm ffn_gate ffn_up ffn_down".split(" ").map(
          (part) => [`blk.0.${part}.weight`, { shape: part.endsWith("norm") ? [256] : [256, 256] }])),
    },
  },
};

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const isBundle = (request) => "tensors" in request || "draws" in request;

// A number that JavaScript would change, such as a 64-bit seed or -0, is read as a string, which
// the server takes for the same number.
function parseJson(text, asString = (number) => /^(-?\d{16,}|-0(\.0+)?)$/.test(number)) {
  const quoted = (token) => (token[0] !== '"' && asString(token) ? `"${token}"` : token);
  return JSON.parse(text.replace(/"(?:[^"\\]|\\.)*"|-?\d[\d.e+-]*/gi, quoted));
}

// A field's value as it is typed in a form or a query.
function typedValue(name, text) {
  const isText = ["name", "slice", "version"].includes(name)
    || (name === "device" && text[0] !== "{");
  try {
    return isText ? text : parseJson(text);
  } catch {
    return text;
  }
}

const valueText = (value) => (typeof value === "string" ? value : JSON.stringify(value));

// Whatever fits in `room` characters stays on one line.
function prettyJson(value, indent = "", room = 0) {
  const isList = Array.isArray(value);
  if (!isList && !isObject(value)) return JSON.stringify(value);
  const items = Object.entries(value).map(([key, item]) => {
    const label = isList ? "" : `${JSON.stringify(key)}: `;
    return label + prettyJson(item, `${indent} `, JSON_WIDTH - indent.length - label.length);
  });
  const [open, close] = isList ? "[]" : "{}";
  const line = open + items.join(", ") + close;
  const isFlat = isList && value.every((item) => typeof item !== "object");
  if (isFlat || line.length <= room) return line;
  return `${open}\n${indent} ${items.join(`,\n${indent} `)}\n${indent}${close}`;
}

// The address holds the request as /v1/tensor's query does, but after a "#", where it has no limit.
function queryOf({ attrs, ...fields }) {
  const pairs = [...Object.entries(fields), ...Object.entries(attrs ?? {})];
  const query = new URLSearchParams(pairs.map(([name, value]) => [name, valueText(value)]));
  return String(query).replace(/%(2C|3A|5B|5D)/g, decodeURIComponent);
}

function requestOf(query, { ops }) {
  const attrNames = ops.flatMap(({ attrs }) => attrs.map(({ name }) => name));
  const pairs = [...new URLSearchParams(query)].map(([key, text]) => [key, typedValue(key, text)]);
  const request = Object.fromEntries(pairs.filter(([name]) => !attrNames.includes(name)));
  const attrs = pairs.filter(([name]) => attrNames.includes(name));
  if (!attrs.length) return request;
  const { engine, op, attrs: nested, ...rest } = request;
  const ordered = { engine, op, attrs: { ...nested, ...Object.fromEntries(attrs) }, ...rest };
  return JSON.parse(JSON.stringify(ordered)); // which drops what is undefined
}
