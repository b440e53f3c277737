/** The fields of a request; or JSON, a query string or a URL. */
export type Request = string | URL | URLSearchParams | object;

/**
 * Elements in C order. A complex one is two floats, and a bool is 0 or 1. Floats of under 32 bits
 * come as their bit patterns, one to an entry.
 */
export type Data =
  | Float32Array
  | Float64Array
  | Int8Array
  | Int16Array
  | Int32Array
  | BigInt64Array
  | Uint8Array
  | Uint16Array
  | Uint32Array
  | BigUint64Array;

export interface Tensor {
  shape: number[];
  dtype: string;
  data: Data;
}

/** What POST /v1/infer answers. */
export interface Inference {
  shape: number[];
  dtype: string;
  op: string;
  engine: string;
  seed: string;
  bytes?: number | null;
  etag?: string;
  url?: string | null;
  [field: string]: unknown;
}

/** A refusal. `field` names the part of the request that is at fault, if one is. */
export class SeedbedError extends Error {
  constructor(message: string, field?: string);
  field: string | undefined;
}

export function tensor(request: Request): Promise<Tensor>;

/** Checks and describes a request, and makes no element. */
export function infer(request: Request): Promise<Inference>;

/** A bundle's tensors, by name. */
export function bundle(request: Request): Promise<Record<string, Tensor>>;

/** The bytes that `seedbed get` writes, in the request's format. */
export function file(request: Request): Promise<{ bytes: Uint8Array; etag: string }>;
