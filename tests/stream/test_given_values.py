"""A value in a request comes back as it was meant, or the request is refused."""

import math

import numpy as np
import pytest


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
