"""Every dtype in the formats that describe values: json, npy, onnx and summaries."""

import hashlib
import io
import json

import ml_dtypes
import numpy as np
import pytest
from harness import FOUR_BIT_DTYPES, numpy_dtype

# From onnx.proto.
ONNX_NUMBERS = {
    "float32": 1, "uint8": 2, "int8": 3, "uint16": 4, "int16": 5, "int32": 6, "int64": 7,
    "bool": 9, "float16": 10, "float64": 11, "uint32": 12, "uint64": 13, "complex64": 14,
    "complex128": 15, "bfloat16": 16, "float8_e4m3fn": 17, "float8_e4m3fnuz": 18,
    "float8_e5m2": 19, "float8_e5m2fnuz": 20, "uint4": 21, "int4": 22, "float4_e2m1fn": 23,
    "float8_e8m0fnu": 24,
}  # fmt: skip
DTYPES = sorted(ONNX_NUMBERS)


def any_codes(dtype, shape):
    """A request that reaches every code, NaN and the infinities included."""
    op = {"op": "bernoulli", "p": 0.3} if dtype == "bool" else {"op": "bits"}
    return {**op, "dtype": dtype, "shape": shape}


def fetch(server, request, **more):
    return server.accepted(**request | more).body


def unpacked(raw, dtype, count):
    """The flat values, with a complex number as its two parts."""
    if dtype.startswith("complex"):
        return np.frombuffer(raw, "f4" if dtype == "complex64" else "f8")
    codes = np.frombuffer(raw, np.uint8)
    if dtype in FOUR_BIT_DTYPES:
        codes = np.stack([codes & 15, codes >> 4], -1).ravel()[:count]
    return codes.view(numpy_dtype(dtype))


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def test_these_are_all_the_dtypes(server):
    assert sorted(row["name"] for row in server.get("/v1/ops").json()["dtypes"]) == DTYPES


@pytest.mark.parametrize("dtype", DTYPES)
def test_onnx_is_a_tensor_proto(server, dtype):
    for shape, name in [([], "a"), ([3, 0], ""), ([129, 3], "é" * 100)]:
        request = {**any_codes(dtype, shape), "name": name}
        raw = fetch(server, request)
        fields = [b"\x08" + varint(dim) for dim in shape] + [bytes([0x10, ONNX_NUMBERS[dtype]])]
        fields += [tag + varint(len(it)) + it for tag, it in [(b"B", name.encode()), (b"J", raw)]]
        assert fetch(server, request, format="onnx") == b"".join(fields)


def test_onnx_has_ranges_up_to_its_limit(server):
    request = {"op": "bits", "dtype": "uint8", "format": "onnx", "shape": 2**31 - 23}
    answer = server.post("/v1/tensor", request, {"Range": "bytes=-5"})
    assert answer.headers["Content-Range"].endswith(f"/{2**31 - 1}")
    assert answer.body == fetch(server, request, format="raw", slice="-5:")
    problem = server.refusal(**{**request, "shape": 2**31 - 22})
    assert (problem["field"], "2^31 - 1" in problem["detail"]) == ("format", True)
    small = {**request, "shape": [3, 3], "dtype": "int4"}
    whole = fetch(server, small)
    for start in range(len(whole)):
        assert server.post("/v1/tensor", small, {"Range": f"bytes={start}-"}).body == whole[start:]


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_format_carries_a_dtype_or_names_those_that_do(server, dtype):
    offer = server.get("/v1/ops").json()
    [carriers] = [row["formats"] for row in offer["dtypes"] if row["name"] == dtype]
    for format_ in offer["formats"]:
        answer = server.post("/v1/tensor", {**any_codes(dtype, 2), "format": format_})
        assert answer.status == (200 if format_ in carriers else 422)
        if format_ not in carriers:
            assert all(carrier in answer.json()["detail"] for carrier in carriers)


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_npy_holds_complex_values(server, dtype):
    request = {"op": "normal", "dtype": dtype, "shape": [2, 3]}
    loaded = np.load(io.BytesIO(fetch(server, request, format="npy")))
    assert (loaded.dtype.name, loaded.shape) == (dtype, (2, 3))
    assert loaded.tobytes() == fetch(server, request)


def test_a_format_describes_the_cast_result(server):
    request = {"op": "normal", "dtype": "bfloat16", "cast": "float32", "shape": [2, 3]}
    assert np.load(io.BytesIO(fetch(server, request, format="npy"))).dtype == "float32"
    assert json.loads(fetch(server, request, format="json"))["dtype"] == "float32"
    for route in ("infer", "summary"):
        assert server.post(f"/v1/{route}", request).json()["dtype"] == "float32"


@pytest.mark.parametrize("dtype", DTYPES)
def test_json_reads_back(server, dtype):
    request = any_codes(dtype, [3, 11_111 if dtype in FOUR_BIT_DTYPES else 1111])
    expected = unpacked(fetch(server, request), dtype, np.prod(request["shape"]))
    data = np.array(json.loads(fetch(server, request, format="json"))["data"], object)
    assert list(data.shape) == request["shape"] + [2] * dtype.startswith("complex")
    if "int" in dtype or dtype == "bool":
        assert data.ravel().tolist() == expected.tolist()
        return
    with np.errstate(all="ignore"):
        loaded, wanted = data.ravel().astype(float), expected.astype(float)
        # The largest value's shortest digits may lie just above it.
        largest = float(ml_dtypes.finfo(expected.dtype).max)
        loaded = np.where(np.isinf(loaded), loaded, loaded.clip(-largest, largest))
        assert np.array_equal(loaded.astype(expected.dtype).astype(float), wanted, equal_nan=True)


@pytest.mark.parametrize("count", [1, 5001, None], ids=["one", "short", "over a MiB"])
@pytest.mark.parametrize("dtype", DTYPES)
def test_summaries(server, dtype, count):
    count = count or 2**20 * 8 // len(fetch(server, any_codes(dtype, 8))) + 12_345
    request = any_codes(dtype, count)
    if dtype in ("float64", "complex128"):  # Squares of any code would overflow in NumPy.
        request |= {"op": "normal", "patches": [{"where": {"p": 0.1}, "value": "nan"}]}
    raw, summary = fetch(server, request), server.post("/v1/summary", request).json()
    with np.errstate(invalid="ignore"):
        values = unpacked(raw, dtype, count).astype(float)
    finite = values[np.isfinite(values)]
    assert summary["sha256"] == hashlib.sha256(raw).hexdigest()
    assert summary["non_finite"] == values.size - finite.size
    assert (float(summary["min"]), float(summary["max"])) == (finite.min(), finite.max())
    assert summary["mean"] == pytest.approx(finite.mean(), abs=1e-12 * np.ptp(finite))
    assert summary["std"] == pytest.approx(finite.std(), rel=1e-11)
    if count > 1:
        counts, edges = np.histogram(finite, 64)
        assert summary["histogram"] == {"edges": edges.tolist(), "counts": counts.tolist()}


@pytest.mark.parametrize("count", [3, 70_000])
def test_a_summary_of_nothing_finite(server, count):
    summary = server.get(f"/v1/summary?op=constant&value=nan&dtype=bf16&shape={count}").json()
    assert (summary["non_finite"], summary["mean"], summary["histogram"]) == (count, None, None)
