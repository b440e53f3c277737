// The histogram and the heat map.

// Dark to light, so that it reads without colour too.
const RAMP = [[28, 24, 72], [38, 92, 140], [44, 158, 132], [150, 206, 96], [252, 240, 170]];

function colourAt(fraction) {
  const position = Math.min(Math.max(fraction, 0), 1) * (RAMP.length - 1);
  const step = Math.min(Math.floor(position), RAMP.length - 2);
  return RAMP[step].map((from, i) => from + (RAMP[step + 1][i] - from) * (position - step));
}

const rampGradient = () => `linear-gradient(to right, ${RAMP.map((rgb) => `rgb(${rgb})`)})`;

function histogramPath(counts) {
  const tallest = Math.max(...counts);
  return counts.map((count, i) => `M${i + 0.1} 100v${(-96 * count) / tallest}h.8V100z`).join("");
}

// A row per run of the last axis; a lone run is folded. Non-finite values stay blank.
function drawHeatMap(canvas, values, rowLength, { min, max }) {
  canvas.width = rowLength < values.length ? rowLength : Math.ceil(Math.sqrt(values.length));
  canvas.height = Math.ceil(values.length / canvas.width);
  const image = new ImageData(canvas.width, canvas.height);
  values.forEach((value, i) => {
    // Halves, as the whole range may exceed the largest double.
    const fraction = max > min ? (value / 2 - min / 2) / (max / 2 - min / 2) : 0.5;
    if (typeof value !== "string") image.data.set([...colourAt(fraction || 0), 255], 4 * i);
  });
  canvas.getContext("2d").putImageData(image, 0, 0);
}

const figureText = (value) => String(Number.isInteger(value) && Math.abs(value) < 1e9
  ? value : Number(value.toPrecision(5)));
