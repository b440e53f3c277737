"""`seedbed.onnx` in ONNX Runtime, on small models."""

import numpy as np
import onnx
import onnxruntime
import pytest
import seedbed
import seedbed.onnx
from onnxruntime import quantization

pytestmark = pytest.mark.plain_build


@pytest.fixture(autouse=True)
def own_server(server, monkeypatch):
    monkeypatch.setenv("SEEDBED_URL", server.url)


def run(path, feeds):
    return onnxruntime.InferenceSession(path).run(None, feeds)[0]


def imitation(model, folder, **keywords):
    skeleton, request = seedbed.onnx.imitate(model, **keywords)
    onnx.save(skeleton, folder / "fake.onnx")
    seedbed.bundle(request | {"seed": 5}, folder / "model.safetensors")
    onnx.checker.check_model(folder / "fake.onnx")
    return folder / "fake.onnx", request


def parse(text, **stored):
    model = onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["": 18]> {text}')
    model.graph.initializer.extend(onnx.numpy_helper.from_array(v, k) for k, v in stored.items())
    return model


def real(*shape):
    return np.random.default_rng(0).normal(7, 1, shape).astype("f4")


LAYERS = """g (float[n, 8, 6, 6] x) => (float[n, 300] y) {
    c = Conv(x, kernel, bias)
    b = BatchNormalization(c, gain, shift, mean, var)
    r = Reshape(b, flat)
    m = MatMul(r, wide)
    t = Transpose(tall)
    p = MatMul(m, t)
    y = Gemm<transB = 1>(p, last) }"""


def layers():
    vectors = {name: real(32) for name in ("bias", "gain", "shift", "mean", "var")}
    matrices = {"wide": real(512, 20), "tall": real(900, 20), "last": real(300, 900)}
    return parse(LAYERS, kernel=real(32, 8, 3, 3), flat=np.array([-1, 512]), **vectors, **matrices)


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, feeds):
        self.feeds = [feeds]

    def get_next(self):
        return self.feeds.pop() if self.feeds else None


@pytest.mark.parametrize("form", ["proto", "external", "dynamic", "QDQ", "QOperator"])
def test_each_layer_keeps_the_size_of_its_input(tmp_path, form):
    model, path = layers(), tmp_path / "real.onnx"
    feeds = seedbed.bundle(seedbed.onnx.inputs(model, {"n": 64}))
    if form == "external":
        onnx.save(model, path, save_as_external_data=True, size_threshold=0, location="real.data")
    elif form != "proto":
        (tmp_path / "plain").mkdir()
        plain = onnx.load(imitation(model, tmp_path / "plain")[0])
        options = {"op_types_to_quantize": ["MatMul", "Conv"]}
        if form == "dynamic":
            quantization.quantize_dynamic(
                plain, path, weight_type=quantization.QuantType.QUInt8, **options
            )
        else:
            kind = quantization.QuantFormat[form]
            quantization.quantize_static(plain, path, Calibration(feeds), kind, **options)
    fake, _ = imitation(model if form == "proto" else path, tmp_path)
    (tmp_path / "real.data").unlink(missing_ok=True)
    assert 0.7 < run(fake, feeds).std() < 1.4
    assert fake.stat().st_size < 10_000


def test_a_large_tensor_of_no_known_role_is_named(tmp_path):
    model = parse("g (float[5000] x) => (float[5000] y) { y = Max(x, w) }", w=real(5000))
    with pytest.raises(seedbed.SeedbedError, match="role of w"):
        seedbed.onnx.imitate(model)
    with pytest.raises(seedbed.SeedbedError, match="no weights"):
        seedbed.onnx.imitate(model, fills={"w": None})
    path, _ = imitation(model, tmp_path, fills={"w": {"op": "ones"}})
    assert (run(path, {"x": np.zeros(5000, "f4")}) == 1).all()


def test_inputs_of_unknown_range_are_named():
    model = parse(
        """g (int64[n] ids, int64[n] shifted, int64[1] lengths, float[1] rate, uint8[?, 3] pixels)
            => (float[n, 4] y) {
        y = Gather(table, ids)
        later = Add(shifted, shifted)
        z = Gather(table, later)
        zeros = ConstantOfShape(lengths)
        up = Ceil(rate)
        steps = Cast<to = 7>(up)
        image = Cast<to = 1>(pixels) }""",
        table=real(7, 4),
    )
    with pytest.raises(seedbed.SeedbedError, match="valid for shifted, lengths, rate;"):
        seedbed.onnx.inputs(model)
    fills = dict.fromkeys(["shifted", "lengths", "rate"], {"op": "ones"})  # noqa: RUF024
    feeds = seedbed.bundle(seedbed.onnx.inputs(model, {"n": 500, "pixels": [9, 3]}, fills=fills))
    assert (set(feeds["ids"]), feeds["pixels"].shape) == (set(range(7)), (9, 3))
    assert run(model.SerializeToString(), feeds).shape == (500, 4)
    for sizes, cause in (({"m": 2}, '"m".*it has n'), ({"pixels": [9, 4]}, r"\[-1, 3\]")):
        with pytest.raises(seedbed.SeedbedError, match=cause):
            seedbed.onnx.inputs(model, sizes, fills=fills)


@pytest.mark.parametrize("content", [b"", b"version https://git-lfs", b"\x08\x07\x3a\x7f"])
def test_a_file_that_is_no_model(tmp_path, content):
    (tmp_path / "x.onnx").write_bytes(content)
    with pytest.raises(seedbed.SeedbedError, match="no ONNX model"):
        seedbed.onnx.inputs(tmp_path / "x.onnx")
