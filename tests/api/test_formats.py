"""Each format, read back by its real loader, and the narrow float types against ml_dtypes."""

import decimal
import io
import json

import ml_dtypes
import numpy as np
import pytest
import safetensors
import safetensors.numpy
from harness import numpy_dtype
from stream_cases import ALL_DTYPES, FLOATS, whole_range

SHAPES = [[], [3], [1000], [2, 3, 4], [5, 5, 0], [2, 0, 3], [1] * 32]
NARROW = FLOATS[2:]


def request_for(dtype, shape):
    if dtype in FLOATS:
        return {"op": "normal", "dtype": dtype, "shape": shape}
    low, high = map(str, whole_range(dtype))
    return {"op": "randint", "dtype": dtype, "shape": shape, "attrs": {"low": low, "high": high}}


def fetch(server, request, **more):
    answer = server.accepted(**request | more)
    assert int(answer.headers["Content-Length"]) == len(answer.body)
    return answer.body


@pytest.mark.parametrize("dtype", [d for d in ALL_DTYPES if d not in FLOATS[3:]])
def test_npy_is_loaded_by_numpy(server, dtype):
    for shape in SHAPES:
        request = request_for(dtype, shape)
        file, raw = fetch(server, request, format="npy"), fetch(server, request)
        loaded = np.load(io.BytesIO(file))
        assert (loaded.dtype.name, list(loaded.shape), loaded.tobytes()) == (dtype, shape, raw)
        assert (len(file) - len(raw)) % 64 == 0


@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_safetensors_is_loaded_by_safetensors(server, dtype):
    codes = {"bfloat16": "BF16", "float8_e4m3fn": "F8_E4M3", "float8_e5m2": "F8_E5M2"}
    for shape in SHAPES:
        request = request_for(dtype, shape)
        file = fetch(server, request, format="safetensors")
        [(name, entry)] = safetensors.deserialize(file)
        assert (name, entry["shape"], entry["data"]) == ("tensor", shape, fetch(server, request))
        if dtype in codes:
            assert entry["dtype"] == codes[dtype]
        else:
            assert safetensors.numpy.load(file)["tensor"].dtype.name == dtype


def test_a_name_stays_text_in_the_file_and_the_headers(server):
    name = 'a"b\\c\r\nX-Evil: 1 é\U0001f331 &=%+'
    request = {"op": "normal", "shape": [2], "name": name, "format": "safetensors"}
    answer = server.post("/v1/tensor", request)
    assert list(safetensors.numpy.load(answer.body)) == [name]
    assert "X-Evil" not in answer.headers
    assert server.get(answer.headers["Content-Location"]).body == answer.body
    assert server.refusal(**{**request, "name": "__metadata__"})["field"] == "name"


@pytest.mark.parametrize("dtype", ALL_DTYPES)
def test_json_is_nested_and_reads_back(server, dtype):
    for shape in SHAPES:
        request = request_for(dtype, shape)
        loaded, expected = (
            json.loads(fetch(server, request, format="json")),
            server.tensor(**request),
        )
        assert (loaded["shape"], loaded["dtype"]) == (shape, dtype)
        if dtype in FLOATS and expected.size:
            assert np.array(loaded["data"]).astype(expected.dtype).tobytes() == expected.tobytes()
            assert np.shape(loaded["data"]) == expected.shape
        else:
            assert repr(loaded["data"]) == repr(expected.tolist())


@pytest.mark.parametrize(("dtype", "spread"), [("float16", 6), ("float32", 50), ("float64", 400)])
def test_json_digits_are_numpys_shortest(server, dtype, spread):
    request = {"op": "log_normal", "shape": [30_000], "dtype": dtype, "attrs": {"std": spread}}
    text = json.loads(fetch(server, request, format="json"), parse_float=decimal.Decimal)["data"]
    values = server.tensor(**request)
    assert text == [decimal.Decimal(np.format_float_scientific(v, unique=True)) for v in values]


@pytest.mark.parametrize("value", [2.0**-44, 2.0**-1022, 5e-324, 1e23, 2.0**53, -0.0, 0.1, 100.0])
def test_json_digits_at_the_edges(server, value):
    request = {"op": "constant", "shape": [], "dtype": "float64", "attrs": {"value": value}}
    text = json.loads(fetch(server, request, format="json"), parse_float=str)["data"]
    assert text == repr(value).replace("e+", "e")


def test_json_spells_non_finite_values_as_strings(server):
    request = {"engine": "numpy", "op": "log_normal", "shape": [2], "attrs": {"mean": 1000}}
    assert json.loads(fetch(server, request, format="json"))["data"] == ["inf", "inf"]


@pytest.mark.parametrize("dtype", NARROW)
@pytest.mark.parametrize(("op", "std"), [("normal", 1), ("normal", 1e-6), ("log_normal", 30)])
def test_narrow_types_round_the_float32_noise(isa_server, op, std, dtype):
    request = {"op": op, "shape": [200_000], "attrs": {"std": std}}
    limits = ml_dtypes.finfo(numpy_dtype(dtype))
    least = limits.smallest_subnormal if op == "log_normal" else limits.min
    wide = isa_server.tensor(**request).clip(float(least), float(limits.max))
    narrow = isa_server.tensor(**request, dtype=dtype)
    assert narrow.tobytes() == wide.astype(narrow.dtype).tobytes()


@pytest.mark.parametrize("dtype", NARROW)
def test_ties_round_to_even(isa_server, dtype):
    narrow = numpy_dtype(dtype)
    codes = np.arange(2 ** (8 * narrow.itemsize - 1)).astype(f"u{narrow.itemsize}")
    with np.errstate(invalid="ignore"):
        values = codes.view(narrow).astype(float)
    values = values[np.isfinite(values)]
    ties = ((values[1:] + values[:-1]) / 2)[:: 1 if narrow.itemsize == 1 else 31].astype("f4")
    probes = np.concatenate([ties, -ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf)])
    tensors = {
        f"{i:05}": {"op": "constant", "attrs": {"value": float(p)}} for i, p in enumerate(probes)
    }
    file = isa_server.post("/v1/bundle", {"shape": [], "dtype": dtype, "tensors": tensors}).body
    assert file.endswith(probes.astype(narrow).tobytes())


@pytest.mark.parametrize("op", ["uniform", "normal", "truncated_normal"])
def test_float64_refines_float32(server, op):
    narrow, wide = (server.tensor(op=op, shape=100_000, dtype=d) for d in ("f32", "f64"))
    assert np.median(abs(wide - narrow)) < 1e-7
    assert abs(wide - narrow).max() < 1e-4
    assert len(np.unique(wide)) == wide.size
