// seedbed for Node and browsers. It needs seedbed.wasm beside it, and seedbed.d.mts describes it.

/** @typedef {typeof import("./seedbed.mjs")} Declared */
/** @typedef {import("./seedbed.mjs").Request} Request */
/** @typedef {import("./seedbed.mjs").Tensor} Tensor */
/**
 * @typedef {"malloc" | "free" | "_initialize"
 *   | `sb_js_${"get" | "post" | "size" | "header" | "read" | "close"}`} Exported
 * @typedef {{memory: WebAssembly.Memory} & Record<Exported, (...numbers: number[]) => number>} Library
 */

// A piece stays in the CPU's cache, and keeps the module's memory small.
const PIECE_BYTES = 1 << 18;
// The C library links its streams, though seedbed uses none.
const NO_SUCH_FILE = 8;

/** Each dtype that is not here has a byte for an element. */
const ARRAYS = new Map(
  Object.entries({
    float32: Float32Array,
    float64: Float64Array,
    complex64: Float32Array,
    complex128: Float64Array,
    float16: Uint16Array,
    bfloat16: Uint16Array,
    int8: Int8Array,
    int16: Int16Array,
    int32: Int32Array,
    int64: BigInt64Array,
    uint16: Uint16Array,
    uint32: Uint32Array,
    uint64: BigUint64Array,
  }),
);

export class SeedbedError extends Error {
  /** @param {string} message @param {string} [field] */
  constructor(message, field) {
    super(message);
    this.name = "SeedbedError";
    this.field = field;
  }
}

/** @returns {Promise<BufferSource>} */
async function readModule() {
  const url = new URL("seedbed.wasm", import.meta.url);
  if (url.protocol === "file:" && "process" in globalThis) {
    const files = "node:fs/promises"; // in a variable, so that bundlers leave it alone
    return (await import(/* webpackIgnore: true */ /* @vite-ignore */ files)).readFile(url);
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`cannot load ${url}: status ${response.status}`);
  return response.arrayBuffer();
}

async function instantiate() {
  const memory = () => new DataView(library.memory.buffer);
  const system = {
    /** @param {number} _clock @param {bigint} _precision @param {number} out */
    clock_time_get(_clock, _precision, out) {
      memory().setBigUint64(out, BigInt(Math.round(performance.now() * 1e6)), true);
      return 0;
    },
    /** @param {number} count @param {number} size */
    environ_sizes_get(count, size) {
      memory().setUint32(count, 0, true);
      memory().setUint32(size, 0, true);
      return 0;
    },
    environ_get: () => 0,
    fd_close: () => NO_SUCH_FILE,
    fd_seek: () => NO_SUCH_FILE,
    fd_write: () => NO_SUCH_FILE,
    /** @param {number} status */
    proc_exit(status) {
      throw new Error(`seedbed.wasm ended with status ${status}`);
    },
  };
  const made = await WebAssembly.instantiate(await readModule(), { wasi_snapshot_preview1: system });
  const library = /** @type {Library} */ (made.instance.exports);
  library._initialize();
  return library;
}

/** @type {Promise<Library> | undefined} */
let loading;

async function load() {
  try {
    return await (loading || (loading = instantiate()));
  } catch (error) {
    loading = undefined; // the network may be back for the next call
    throw error;
  }
}

/** @param {number} value @param {string} key */
function numberText(value, key) {
  if (!Number.isFinite(value)) return value > 0 ? '"inf"' : value < 0 ? '"-inf"' : '"nan"';
  if (Object.is(value, -0)) return "-0.0";
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return String(value);
  if (key === "seed" || key === "seed2") {
    throw new SeedbedError(`${key} ${value} may have lost digits; give a BigInt or a string`, key);
  }
  return Math.abs(value) <= 2 ** 64 ? String(BigInt(value)) : value.toExponential();
}

/**
 * JSON.stringify would refuse a BigInt, and silently change NaN, -0, typed arrays and Maps.
 * @param {unknown} value
 * @returns {string}
 */
function jsonText(value, key = "request") {
  if (typeof value === "number") return numberText(value, key);
  if (typeof value === "bigint") return String(value);
  if (value === null || typeof value === "string" || typeof value === "boolean") {
    return JSON.stringify(value);
  }
  if (typeof value !== "object") throw new SeedbedError(`${key} cannot be ${typeof value}`, key);
  const object = /** @type {Iterable<unknown>} */ (value);
  if (Symbol.iterator in object && !(object instanceof Map)) {
    return `[${Array.from(object, (item) => jsonText(item, key))}]`;
  }
  const members = (object instanceof Map ? [...object] : Object.entries(object))
    .filter(([, member]) => member !== undefined)
    .map(([name, member]) => `${JSON.stringify(String(name))}:${jsonText(member, name)}`);
  return `{${members}}`;
}

/** One request's use of the library. */
class Call {
  /** @param {Library} library */
  constructor(library) {
    this.library = library;
    /** @type {number[]} */
    this.allocations = [];
  }

  /** @param {number} address Each view is new, since memory moves when it grows. */
  memory(address) {
    return new Uint8Array(this.library.memory.buffer, address >>> 0);
  }

  /** @param {number} size */
  allocate(size) {
    const address = this.library.malloc(size);
    if (!address) throw new RangeError("seedbed ran out of memory");
    this.allocations.push(address);
    return address;
  }

  /** @param {string} text */
  copy(text) {
    const bytes = new TextEncoder().encode(text + "\0");
    const address = this.allocate(bytes.length);
    this.memory(address).set(bytes);
    return { address, size: bytes.length - 1 };
  }

  /** @param {string} name */
  header(name) {
    const bytes = this.memory(this.library.sb_js_header(this.copy(name).address));
    return new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0)));
  }

  read(offset = 0, size = this.library.sb_js_size()) {
    const bytes = new Uint8Array(size);
    if (!this.piece) this.piece = this.allocate(PIECE_BYTES);
    for (let done = 0; done < size; ) {
      const wanted = Math.min(PIECE_BYTES, size - done);
      const written = this.library.sb_js_read(offset + done, wanted, this.piece);
      if (written < 0) throw new RangeError("seedbed ran out of memory");
      bytes.set(this.memory(this.piece).subarray(0, written), done);
      done += written;
    }
    return bytes;
  }

  readJson(offset = 0, size = this.library.sb_js_size()) {
    return JSON.parse(new TextDecoder().decode(this.read(offset, size)));
  }
}

/**
 * @template T
 * @param {Request} request
 * @param {"sb_js_get" | "sb_js_post"} way
 * @param {string} argument a format or none, or a path
 * @param {(call: Call) => T} take
 */
async function answer(request, way, argument, take) {
  const isText = typeof request === "string" || request instanceof URL || request instanceof URLSearchParams;
  const text = isText ? String(request) : jsonText(request);
  const library = await load();
  const call = new Call(library);
  try {
    const { address, size } = call.copy(text);
    if (library[way](address, size, argument ? call.copy(argument).address : 0) >= 400) {
      const problem = call.readJson();
      throw new SeedbedError(problem.detail, problem.field);
    }
    return take(call);
  } finally {
    library.sb_js_close();
    call.allocations.forEach((address) => library.free(address));
  }
}

/** @param {number[]} shape @param {string} dtype @param {Uint8Array} bytes @returns {Tensor} */
function tensorOf(shape, dtype, bytes) {
  if (["int4", "uint4", "float4_e2m1fn"].includes(dtype)) {
    const isSigned = dtype === "int4";
    const data = new (isSigned ? Int8Array : Uint8Array)(shape.reduce((a, b) => a * b, 1));
    for (let i = 0; i < data.length; i++) {
      const code = (bytes[i >>> 1] >> ((i & 1) * 4)) & 15;
      data[i] = isSigned ? (code ^ 8) - 8 : code;
    }
    return { shape, dtype, data };
  }
  return { shape, dtype, data: new (ARRAYS.get(dtype) || Uint8Array)(bytes.buffer) };
}

/** @type {Declared["tensor"]} */
export function tensor(request) {
  return answer(request, "sb_js_get", "raw", (call) =>
    tensorOf(JSON.parse(call.header("Seedbed-Shape")), call.header("Seedbed-Dtype"), call.read()),
  );
}

/** @type {Declared["infer"]} */
export function infer(request) {
  return answer(request, "sb_js_post", "/v1/infer", (call) => call.readJson());
}

/** @type {Declared["bundle"]} */
export function bundle(request) {
  return answer(request, "sb_js_get", "indexed", (call) => {
    const size = new DataView(call.read(0, 8).buffer).getUint32(0, true);
    const entries = Object.entries(call.readJson(8, size))
      .filter(([name]) => name !== "__metadata__")
      .map(([name, { shape, dtype, data_offsets: [first, end] }]) => [
        name,
        tensorOf(shape, dtype, call.read(8 + size + first, end - first)),
      ]);
    return Object.fromEntries(entries);
  });
}

/** @type {Declared["file"]} */
export function file(request) {
  return answer(request, "sb_js_get", "", (call) => ({ etag: call.header("ETag"), bytes: call.read() }));
}
