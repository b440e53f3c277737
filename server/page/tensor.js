// A tensor as the server understood it, and the corner of it that the page shows.

const PREVIEW_SIDE = 256n;
const PREVIEW_ELEMENTS = PREVIEW_SIDE * PREVIEW_SIDE;
const AFFORDABLE_DRAWS = 1n << 24n;

const product = (numbers) => numbers.reduce((a, b) => a * b, 1n);
const smaller = (a, b) => (a < b ? a : b);
const listText = (numbers) => `[${numbers.join(", ")}]`;
const keptLengths = (axes) => axes.filter((axis) => !axis.dropped).map((axis) => axis.length);

// /v1/infer's canonical URL has each field in its plain spelling, and the slice in absolute
// indices. A long request has no URL, and then its `fields` are empty.
function readTensor(request, inference) {
  const query = inference.url?.split("?")[1];
  const fields = Object.fromEntries(new URLSearchParams(query));
  const lengths = inference.shape.map(BigInt);
  const cuts = (fields.slice?.split(",") ?? []).map((cut) => cut.split(":").map(BigInt));
  const axes = cuts.map(([start, stop]) => ({ start, dropped: stop === undefined }));
  for (const axis of axes) axis.length = axis.dropped ? 1n : lengths.shift();
  axes.push(...lengths.map((length) => ({ start: 0n, length, dropped: false })));
  const shape = query ? (fields.shape?.match(/\d+/g) ?? []).map(BigInt) : keptLengths(axes);
  return { request, inference, query, fields, shape, axes };
}

function sliceText(axes) {
  const text = ({ start, length, dropped }) => (dropped ? start : `${start}:${start + length}`);
  return axes.map(text).join(",");
}

// The axes of a first corner that is cheap to make.
function previewAxes({ request, query, shape, axes }, sampler) {
  if (sampler.slice_cost === "whole" && product(shape) > AFFORDABLE_DRAWS) {
    throw new Error("this engine must make the whole tensor to give any part of it");
  }
  if (product(keptLengths(axes)) <= PREVIEW_ELEMENTS) return axes;
  if (!query && "slice" in request) throw new Error("the slice is too large; choose a smaller one");
  // A square is the better picture, unless reaching each next row is costly.
  const squares = sampler.slice_cost === "direct" || product(shape) <= AFFORDABLE_DRAWS;
  const corner = axes.map((axis) => ({ ...axis }));
  const kept = corner.filter((axis) => !axis.dropped);
  let room = PREVIEW_ELEMENTS;
  while (kept.length) {
    const axis = kept.pop();
    const rows = squares && room === PREVIEW_ELEMENTS ? product(keptLengths(kept)) : 1n;
    axis.length = smaller(axis.length, room / smaller(rows, PREVIEW_SIDE));
    room /= axis.length;
  }
  return corner;
}

const NON_FINITE = { nan: NaN, inf: Infinity, "-inf": -Infinity };
const numberOf = (text) => NON_FINITE[text] ?? Number(text);

// Each element as the server wrote it, and as a number. A complex one counts as its magnitude.
function readElements(json, dtype) {
  const parts = [parseJson(json, () => true).data].flat(Infinity);
  if (!dtype.startsWith("complex")) {
    return { texts: parts.map(String), values: parts.map(numberOf) };
  }
  const pairs = Array.from({ length: parts.length / 2 }, (_, i) => parts.slice(2 * i, 2 * i + 2));
  return {
    texts: pairs.map(([re, im]) => `${re}${im[0] === "-" ? "" : "+"}${im}j`),
    values: pairs.map((pair) => Math.hypot(...pair.map(numberOf))),
  };
}

function byteText(bytes) {
  const units = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
  const power = Math.floor(Math.log2(Number(bytes) || 1) / 10);
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${units[power]}`;
}
