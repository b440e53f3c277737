// A tensor as the server understood it. The files here are joined into one module.

const PREVIEW_SIDE = 256n;
const PREVIEW_ELEMENTS = PREVIEW_SIDE * PREVIEW_SIDE;
const AFFORDABLE_DRAWS = 1n << 24n;

const product = (numbers) => numbers.reduce((a, b) => a * b, 1n);
const smaller = (a, b) => (a < b ? a : b);
const listText = (numbers) => `[${numbers.join(", ")}]`;
const keptLengths = (axes) => axes.filter((axis) => !axis.dropped).map((axis) => axis.length);

// /v1/infer's canonical URL spells out every default, and keeps 64-bit numbers exact.
function readTensor(inference, sampler) {
  const query = inference.url.split("?")[1];
  const fields = Object.fromEntries(new URLSearchParams(query));
  const shape = (fields.shape.match(/\d+/g) ?? []).map(BigInt);
  const cuts = fields.slice?.split(",") ?? [];
  const axes = shape.map((size, index) => {
    const [start, stop] = (cuts[index] ?? `0:${size}`).split(":").map(BigInt);
    return { start, length: (stop ?? start + 1n) - start, dropped: stop === undefined };
  });
  return { query, fields, shape, axes, sampler, bytes: inference.bytes };
}

function sliceText(axes) {
  const text = ({ start, length, dropped }) => (dropped ? start : `${start}:${start + length}`);
  return axes.map(text).join(",");
}

// The axes of a first corner that is cheap to make, or null if there is none.
function previewAxes({ shape, axes, sampler }) {
  if (sampler.slice_cost === "whole" && product(shape) > AFFORDABLE_DRAWS) return null;
  if (product(keptLengths(axes)) <= PREVIEW_ELEMENTS) return axes;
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

function byteText(bytes) {
  const units = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
  const power = Math.floor(Math.log2(bytes || 1) / 10);
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${units[power]}`;
}
