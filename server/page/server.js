// Asking the server.

const byId = (id) => document.getElementById(id);
const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
const token = () => byId("token").value.trim();

// Relative to the page, which may stand behind a path prefix.
const addressOf = (target) => new URL(target, location.origin + location.pathname).href;

// With a `body` it is a POST. A refusal is thrown, with its `field`.
async function ask(target, { body, signal, headers = {} } = {}) {
  // No token holds other characters, and fetch would throw at some of them.
  const bearer = token().replace(/[^!-~]/g, "?");
  if (bearer) headers.Authorization = `Bearer ${bearer}`;
  const method = body === undefined ? "GET" : "POST";
  const response = await fetch(addressOf(target), { method, body, headers, signal }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response;
  const { detail, field } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(detail ?? `The server answered ${response.status}.`), { field });
}

const askText = async (target, options) => (await ask(target, options)).text();
const askJson = async (target, options) => parseJson(await askText(target, options));

const GGUF_PLAIN_TYPES = [
  [0, "f32", 4], [1, "f16", 2], [30, "bf16", 2], [28, "f64", 8],
  [24, "i8", 1], [25, "i16", 2], [26, "i32", 4], [27, "i64", 8],
].map(([number, name, bytes]) => ({ number, name, bytes, weights: 1 }));
const [GGUF_STRING, GGUF_ARRAY] = [8, 9];
const GGUF_VALUE_BYTES = [1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8];

// The tensors that a GGUF file's first bytes list, or null if those end too soon.
function ggufTensors(buffer, blocks) {
  const view = new DataView(buffer);
  let at = 8;
  const skip = (size) => (at += size) - size;
  const u32 = () => view.getUint32(skip(4), true);
  const u64 = () => Number(view.getBigUint64(skip(8), true));
  const string = (size = u64()) => new Uint8Array(buffer, skip(size), size);
  try {
    const [tensorCount, keyCount] = [u64(), u64()];
    for (let key = 0; key < keyCount; key++) {
      string();
      let [type, count] = [u32(), 1];
      if (type === GGUF_ARRAY) [type, count] = [u32(), u64()];
      skip(count * GGUF_VALUE_BYTES[type]);
      while (type === GGUF_STRING && count--) string();
    }
    return Array.from({ length: tensorCount }, () => {
      const name = new TextDecoder().decode(string());
      const shape = Array.from({ length: u32() }, u64).reverse();
      const number = u32();
      const type = [...GGUF_PLAIN_TYPES, ...blocks].find((row) => row.number === number);
      skip(8);
      const bytes = shape.reduce((a, b) => a * b, type.bytes / type.weights);
      return { name, dtype: type.name.toUpperCase(), shape, bytes };
    });
  } catch (error) {
    if (error instanceof RangeError) return null;
    throw error;
  }
}

// The size and the tensors of a bundle, from the start of its file alone.
async function askBundle(body, { blocks }, signal) {
  const part = (first, count) =>
    ask("v1/bundle", { body, signal, headers: { Range: `bytes=${first}-${first + count - 1}` } });
  const answer = await part(0, 8);
  const bytes = answer.headers.get("Content-Range").split("/")[1];
  const start = await answer.arrayBuffer();
  // A GGUF header does not state its length.
  for (let size = 1 << 16; new TextDecoder().decode(start) === "GGUF\x03\0\0\0"; size *= 4) {
    const tensors = ggufTensors(await (await part(0, size)).arrayBuffer(), blocks);
    if (tensors) return { tensors, bytes };
  }
  const length = Number(new DataView(start).getBigUint64(0, true));
  const { __metadata__, ...entries } = parseJson(await (await part(8, length)).text());
  const tensors = Object.entries(entries).map(([name, { dtype, shape, data_offsets: [from, to] }]) =>
    ({ name, dtype, shape, bytes: to - from }));
  return { tensors, bytes };
}
