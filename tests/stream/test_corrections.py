"""Casts at the edges of a type, complex values, and values that would be changed or not random."""

import math

import numpy as np
import pytest
from harness import json_lines, numpy_dtype

EDGES = [465, -500, 62000, -1e9, "inf", "-inf", "nan"]
# The ETags that release 1.1.0 gave, and whether each request's bytes can differ from those.
RELEASED = json_lines("tests/stream/corrected.jsonl")


def cast_of(server, engine, values, cast, dtype="float64"):
    patches = [{"where": {"slice": str(i)}, "value": value} for i, value in enumerate(values)]
    draw = {"op": "uniform", "shape": len(values), "dtype": dtype}
    return server.tensor(engine=engine, **draw, patches=patches, cast=cast)


@pytest.mark.parametrize(
    ("engine", "cast", "codes"),
    [
        ("philox", "e4m3fn", "7e fe 7e fe 7e fe 7f"),
        ("philox", "e5m2", "5f e0 7c fc 7c fc 7e"),
        *(
            (engine, "e4m3fn", "7f ff 7f ff 7f ff 7f")
            for engine in ("numpy", "numpy-legacy", "python", "jax", "jax-0.4", "torch-2.6", "tf")
        ),
        ("numpy", "e5m2fnuz", "63 e4 80 80 80 80 80"),
        ("torch", "e4m3fn", "7e fe 7e fe 7e fe 7f"),
        ("torch", "e4m3fnuz", "80 80 80 80 80 80 80"),
        ("torch", "e5m2", "5f e0 7c fc 7c fc 7f"),
        ("paddle", "e4m3fn", "7f fe 7e fe 7e fe 7e"),
        ("paddle", "e5m2", "5f e0 7c fb 7b fb 7f"),
        ("onnxruntime", "e5m2", "5f e0 7b fb 7b fb 7f"),
        ("onnxruntime", "e5m2fnuz", "63 e4 7f ff 7f ff 80"),
    ],
)
def test_a_cast_overflows_as_in_the_framework(isa_server, engine, cast, codes):
    assert cast_of(isa_server, engine, EDGES, cast).tobytes() == bytes.fromhex(codes)


@pytest.mark.parametrize("cast", ["float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2fnuz"])
def test_a_draw_overflows_as_astype_does(server, cast):
    request = {"engine": "numpy", "op": "log_normal", "attrs": {"mean": 6, "std": 3}, "shape": 9999}
    expected = server.tensor(**request).astype(numpy_dtype(cast))
    assert np.isnan(expected).any()
    assert server.tensor(**request, cast=cast).tobytes() == expected.tobytes()


@pytest.mark.parametrize(
    ("dtype", "cast", "flushes"),
    [
        ("float64", "float32", True),
        ("float64", "bfloat16", True),
        ("float64", "complex64", True),
        ("float32", "float64", True),
        ("float32", "bool", True),
        ("float32", "bfloat16", False),
        ("float64", "bool", False),
    ],
)
def test_subnormals_in_a_cast(server, dtype, cast, flushes):
    for engine in ("jax", "tensorflow-stateless", "torch"):
        kept = cast_of(server, engine, [1e-39, 2**-126], cast, dtype).astype(complex) != 0
        assert kept.tolist() == [engine == "torch" or not flushes, True]


def test_paddle_revives_tiny_values_in_a_cast_too(server):
    assert cast_of(server, "paddle", [2**-80, 2**-70], "float16").tolist() == [2**-16, 0]


@pytest.mark.parametrize("line", RELEASED, ids=lambda line: line["query"][:70])
def test_only_a_corrected_request_has_a_new_etag(server, line):
    answer = server.get(f"/v1/{line['query']}")
    assert answer.status == 200, answer.body
    assert (answer.headers["ETag"] != line["etag"]) == line["corrected"]


def test_a_bundle_has_a_new_etag_only_with_a_corrected_tensor(server):
    def etag(op):
        bundle = {"tensors": {"w": {"op": op, "shape": [2], "dtype": "complex64"}}}
        return server.accepted("/v1/bundle", **bundle).headers["ETag"]

    assert etag("zeros") == '"b4e3e0068f7276ffc9b1789b26ec8e28"'
    assert etag("ones") != '"6873bb17553d211def15ca2bc2d0ec55"'


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"op": "ones"}, [1] * 4),
        ({"op": "arange"}, [0, 1, 2, 3]),
        ({"op": "iota", "attrs": {"values": [5, 7], "each": 3}}, [5, 5, 5, 7]),
        ({"op": "choice", "attrs": {"values": [2]}}, [2] * 4),
        ({"op": "zeros", "patches": [{"where": {"slice": "1"}, "value": 3}]}, [0, 3, 0, 0]),
        ({"op": "normal", "attrs": {"mean": 1, "std": 0}}, [1] * 4),
    ],
)
def test_a_given_number_is_real(server, dtype, fields, expected):
    served = server.tensor(**fields, shape=4, dtype=dtype)
    assert served.tobytes() == np.array(expected, dtype).tobytes()


@pytest.mark.parametrize("op", ["normal", "random_normal", "truncated_normal"])
def test_a_complex_mean_is_real(server, op):
    request = {"op": op, "attrs": {"mean": 1, "std": 0.2}, "shape": [100, 101], "dtype": "c64"}
    whole = server.tensor(**request)
    assert whole.mean() == pytest.approx(1, abs=0.01)
    assert whole.imag.std() == pytest.approx(0.2, abs=0.01)
    assert np.array_equal(server.tensor(**request, slice=":,7:10"), whole[:, 7:10])


def test_minus_zero_keeps_its_sign(server):
    assert np.signbit(server.get("/v1/tensor?op=constant&value=-0&shape=2").array()).all()
    body = b'{"op":"constant","attrs":{"value":-0},"shape":2}'
    assert np.signbit(server.post("/v1/tensor", body).array()).all()


def placed(op, attrs):
    """The draw as a request, as a patch, and as a tensor of a bundle."""
    draw = {"op": op, "attrs": attrs}
    yield "/v1/tensor", draw
    yield "/v1/tensor", {"op": "normal", "patches": [{"where": {}, **draw}]}
    yield "/v1/bundle", {"tensors": {"w": draw}}


@pytest.mark.parametrize(
    ("op", "attrs", "more", "words"),
    [
        ("constant", {"value": -1e9}, {"dtype": "float16"}, "write -max or -inf"),
        ("constant", {"value": 65520}, {"dtype": "float16"}, "beyond the range of float16"),
        ("choice", {"values": [1, 1e39]}, {"dtype": "bfloat16"}, "write max"),
        ("iota", {"start": 1e39}, {"dtype": "complex64"}, "beyond the range of float32"),
        ("normal", {"mean": -1e6}, {"dtype": "float16"}, "every value would be -max"),
        ("constant", {"value": 16777217}, {}, "round 16777217 to 16777216"),
        ("choice", {"values": [5, -(2**63) + 1]}, {}, "give a dtype"),
        ("truncated_normal", {"mean": 10}, {}, "give low and high"),
        ("truncated_normal", {"mean": -3, "high": 0}, {}, "give low and high"),
        ("truncated_normal", {"mean": 10, "low": 9, "high": 11}, {"dtype": "c64"}, "last axis"),
    ],
)
def test_a_value_that_would_be_changed_is_refused(server, op, attrs, more, words):
    for route, fields in placed(op, attrs):
        assert words in server.refusal(route, shape=[3], **fields, **more)["detail"]


@pytest.mark.parametrize(
    ("value", "more", "expected"),
    [
        (65519, {"dtype": "float16"}, 65504),
        (-1e9, {"dtype": "float8_e4m3fn"}, -448),
        (3.4028235e38, {}, np.finfo("f4").max),
        (16777217, {"dtype": "float32"}, 16777216),
        (-1e12, {}, np.float32(-1e12)),
        (2**40, {}, 2**40),
    ],
)
def test_other_rounding_stays(server, value, more, expected):
    url = server.post("/v1/infer", {"op": "full", "attrs": {"value": value}, "shape": [], **more})
    assert server.get(url.json()["url"]).array() == expected


def test_a_patch_under_a_framework_is_checked(server):
    request = {"engine": "torch", "op": "normal", "shape": 3, "dtype": "float16"}
    problem = server.refusal(**request, patches=[{"where": {}, "value": -1e9}])
    assert problem["field"].startswith("patches[0]")


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_probabilities_from_the_requests_own_words_are_refused(server, dtype):
    p = server.tensor(op="uniform", shape=40_000, seed=3, dtype=dtype)
    late = np.where(np.arange(p.size) < 30_000, 0, p)
    for x in (p, p[:12], 1 - p, 0.2 + p / 2, late):
        request = {"op": "bernoulli", "x": {"dtype": dtype, "data": x.tolist()}, "seed": 3}
        assert "name" in server.refusal(**request)["detail"]
        mask = server.tensor(**request, name="mask")
        assert mask.mean() == pytest.approx(x.mean(), abs=2 / math.sqrt(x.size))
    in_bundle = {"tensors": {"m": {"op": "bernoulli", "x": p[:99].tolist(), "seed2": 0}}}
    assert "name" in server.refusal("/v1/bundle", **in_bundle, seed=3)["detail"]


def test_other_probabilities_are_accepted(server):
    few = server.tensor(op="uniform", shape=11).tolist()
    for x in (few, np.linspace(0, 1, 1000).tolist(), [0.5] * 99):
        assert server.tensor(op="bernoulli", x=x).shape == (len(x),)
