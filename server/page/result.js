// Showing what a request comes to.

const TABLE_ROWS = 6;
const TABLE_COLUMNS = 6;
const LISTED_TENSORS = 200;

let offered, plotted;

// The first row and the first column are headings.
function fillTable(table, caption, rows) {
  table.replaceChildren(create("caption", { textContent: caption }));
  rows.forEach((cells, row) => table.insertRow().append(
    ...cells.map((text, column) => create(row && column ? "td" : "th", { textContent: text }))));
}

// A tensor of one row is folded, and each line is headed by the index of its first element.
function showValues(texts, lengths) {
  const isFolded = lengths.length < 2;
  const [rowCount, rowLength] = isFolded
    ? [Math.ceil(texts.length / TABLE_COLUMNS), Math.min(texts.length, TABLE_COLUMNS)]
    : lengths.slice(-2);
  const indices = (count, most) => [...Array(Math.min(count, most)).keys()];
  const columns = indices(rowLength, TABLE_COLUMNS);
  const rows = indices(rowCount, TABLE_ROWS).map((row) => [
    isFolded ? row * rowLength : row,
    ...columns.map((column) => texts[row * rowLength + column] ?? ""),
  ]);
  const isWhole = rows.length * columns.length >= texts.length;
  fillTable(byId("elements"), isWhole ? "Values" : "First values", [["", ...columns], ...rows]);
}

function drawPlots() {
  const { values, rowLength } = plotted;
  const scale = scaleOf(values, byId("log").checked);
  byId("bars").setAttribute("d", histogramPath(values, scale));
  drawHeatMap(byId("heat-map"), values, rowLength, scale);
  for (const end of ["min", "max"]) {
    for (const label of document.querySelectorAll(`.${end}`)) {
      label.textContent = figureText(scale[end]);
    }
  }
}

// The request for the values alone. A name stays only where it seeds them, as it is refused elsewhere.
function withoutFile({ format, name, ...fields }, engine) {
  const takesName = engine === "philox" || engine === "ars";
  return name === undefined || !takesName || "seed2" in fields ? fields : { ...fields, name };
}

// Returns the line that says what the plots cover.
async function showPreview(tensor, { engine, sampler }, signal) {
  if (!product(keptLengths(tensor.axes))) throw new Error("the tensor is empty");
  if (tensor.inference.op === "codes") throw new Error("the result is the bytes of GGUF blocks");
  const axes = previewAxes(tensor, sampler);
  const corner = withoutFile(tensor.request, engine.name);
  if (axes !== tensor.axes) corner.slice = sliceText(axes);
  const [summary, json] = await Promise.all([
    askJson("v1/summary", { body: JSON.stringify(corner), signal }),
    askText("v1/tensor", { body: JSON.stringify({ ...corner, format: "json" }), signal }),
  ]);
  const { texts, values } = readElements(json, summary.dtype);
  plotted = { values, rowLength: summary.shape.findLast((size) => size > 1) ?? 1 };
  if (!byId("log").dataset.chosen) byId("log").checked = hasHeavyTails(values);
  drawPlots();
  byId("legend").replaceChildren(...legendItems(values));
  showValues(texts, summary.shape);
  byId("summary-mean").textContent = figureText(summary.mean);
  byId("summary-std").textContent = figureText(summary.std);
  byId("sha256").textContent = summary.sha256;
  return axes === tensor.axes ? "" : `The preview is of the slice [${corner.slice}] only.`;
}

// `file` is a GET of its `target`, or a POST if it has a `body`.
function showFile(request, file, title, engine) {
  offered = file;
  byId("description").textContent = file.bytes ? `${title}, ${byteText(file.bytes)}` : title;
  Object.assign(byId("download"), { href: file.target, download: file.fileName });
  byId("curl").textContent = curlCommand(request, file);
  const asked = isBundle(request) ? request : withoutFile(request, engine);
  byId("python").textContent = clientProgram(asked, file);
  byId("bundle").hidden = !isBundle(request);
  byId("result").hidden = false;
}

const EXTENSIONS = { raw: "bin", onnx: "pb" };
const extensionOf = (format) => EXTENSIONS[format] ?? String(format).replace(/\W/g, "");

function evidenceText({ sampler, dtype }) {
  if (!sampler.matched_dtypes) return "";
  return sampler.matched_dtypes.includes(dtype)
    ? "This op and dtype are matched to the output of a real GPU."
    : "This op and dtype are read from source only, and not matched to a real GPU.";
}

async function showTensor(request, inference, choice, signal) {
  const tensor = readTensor(request, inference);
  const format = tensor.fields.format ?? request.format ?? "raw";
  const file = {
    target: tensor.query ? `v1/tensor?${tensor.query}` : "v1/tensor",
    body: tensor.query ? undefined : JSON.stringify(request),
    fileName: `${inference.op}.${extensionOf(format)}`,
    bytes: inference.bytes,
  };
  const title = `${inference.dtype} ${listText(inference.shape)}`;
  showFile(request, file, title, inference.engine);
  const { engine, sampler } = choice;
  const program = frameworkProgram(tensor, choice);
  byId("equal").hidden = !program;
  byId("framework").textContent = program;
  byId("framework-title").textContent = `The same in ${engine.reference}`;
  byId("note").textContent = [sampler.note, evidenceText(choice)].filter(Boolean).join(" ");

  const outcome = await showPreview(tensor, choice, signal).catch((error) => error);
  signal.throwIfAborted();
  byId("plots").hidden = outcome instanceof Error;
  byId("scope").textContent = outcome instanceof Error ? `No preview: ${outcome.message}` : outcome;
}

function showBundle(request, { tensors, bytes }) {
  const rows = tensors.map((tensor) =>
    [tensor.name, tensor.dtype, listText(tensor.shape), byteText(tensor.bytes)]);
  const body = JSON.stringify(request);
  const fileName = `model.${extensionOf(request.format ?? "safetensors")}`;
  const file = { target: "v1/bundle", body, fileName, bytes };
  showFile(request, file, `${rows.length} tensor${rows.length === 1 ? "" : "s"}`);
  fillTable(byId("tensors"), rows.length > LISTED_TENSORS ? "First tensors" : "Tensors",
            [["name", "dtype", "shape", "size"], ...rows.slice(0, LISTED_TENSORS)]);
  byId("plots").hidden = byId("equal").hidden = true;
  byId("scope").textContent = byId("note").textContent = "";
}
