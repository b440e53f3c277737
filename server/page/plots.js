// The histogram and the heat map.

const BINS = 64;
// Dark to light, so that it reads without colour too. No mark is near any of it.
const RAMP = [[28, 24, 72], [38, 92, 140], [44, 158, 132], [150, 206, 96], [252, 240, 170]];
const MARKS = new Map([
  [NaN, { label: "NaN", rgb: [240, 60, 220] }],
  [Infinity, { label: "inf", rgb: [235, 70, 30] }],
  [-Infinity, { label: "-inf", rgb: [190, 190, 196] }],
]);
// Tails are heavy when the largest magnitude is this many times the median one.
const HEAVY_TAIL = 100;

function colourAt(fraction) {
  const position = fraction * (RAMP.length - 1);
  const step = Math.min(Math.floor(position), RAMP.length - 2);
  return RAMP[step].map((from, i) => from + (RAMP[step + 1][i] - from) * (position - step));
}

const rampGradient = () => `linear-gradient(to right, ${RAMP.map((rgb) => `rgb(${rgb})`)})`;

const sortedFinite = (values) => Float64Array.from(values.filter(Number.isFinite)).sort();
const sortedMagnitudes = (values) => sortedFinite(values.filter(Boolean).map(Math.abs));

function hasHeavyTails(values) {
  const magnitudes = sortedMagnitudes(values);
  return magnitudes.at(-1) > HEAVY_TAIL * magnitudes[magnitudes.length >> 1];
}

// Places the finite values from 0 to 1. The log scale counts octaves from the least magnitude, on
// either side of zero. The linear one halves, as the whole range may exceed the largest double.
function scaleOf(values, isLog) {
  const finite = sortedFinite(values);
  const floor = isLog && Math.log2(sortedMagnitudes(values)[0]) - 1;
  const warp = (x) => (isLog ? x && Math.sign(x) * (Math.log2(Math.abs(x)) - floor) : x / 2);
  const [min, max] = [finite[0], finite.at(-1)];
  const [start, length] = [warp(min), warp(max) - warp(min)];
  return { min, max, place: (x) => (length ? (warp(x) - start) / length : 0.5) };
}

function histogramPath(values, { place }) {
  const counts = Array(BINS).fill(0);
  for (const x of values.filter(Number.isFinite)) {
    counts[Math.min(Math.floor(place(x) * BINS), BINS - 1)]++;
  }
  const tallest = Math.max(...counts, 1);
  return counts.map((count, i) => `M${i + 0.1} 100v${(-96 * count) / tallest}h.8V100z`).join("");
}

// A row per run of the last axis; a lone run is folded.
function drawHeatMap(canvas, values, rowLength, { place }) {
  canvas.width = rowLength < values.length ? rowLength : Math.ceil(Math.sqrt(values.length));
  canvas.height = Math.ceil(values.length / canvas.width);
  const image = new ImageData(canvas.width, canvas.height);
  const colourOf = (x) => MARKS.get(x)?.rgb ?? colourAt(place(x));
  values.forEach((x, i) => image.data.set([...colourOf(x), 255], 4 * i));
  canvas.getContext("2d").putImageData(image, 0, 0);
}

function legendItems(values) {
  return [...MARKS].flatMap(([marked, { label, rgb }]) => {
    const count = values.filter((x) => Object.is(x, marked)).length;
    const item = create("li", { textContent: `${count} ${label}` });
    item.style.borderColor = `rgb(${rgb})`;
    return count ? [item] : [];
  });
}

function figureText(value) {
  const number = Number(value ?? NaN);
  if (Number.isNaN(number)) return "none";
  return String(Number.isInteger(number) && Math.abs(number) < 1e9
    ? number : Number(number.toPrecision(5)));
}
