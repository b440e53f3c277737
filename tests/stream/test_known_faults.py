"""Mistakes that other generators have made. The two that need chosen words, log(0) and a p of 0 or
1, are in kernels/extremes.c; files and HTTP have theirs in the tests of those subjects."""

import ml_dtypes
import numpy as np
import pytest
import reference
from harness import numpy_dtype
from scipy import stats
from stream_cases import FLOATS

# These count rare values in millions, through code that other tests take past the sanitizers.
pytestmark = pytest.mark.plain_build

MILLION = 10**6


def summary(server, **request):
    return server.accepted("/v1/summary", **request).json()


@pytest.mark.parametrize("dtype", FLOATS)
def test_narrowing_never_reaches_the_bound(server, dtype):
    assert server.tensor(op="uniform", shape=10**7, dtype=dtype).astype(float).max() < 1


def test_scaling_never_reaches_the_bound(server):
    attrs = {"low": 2**32 - 3, "high": 2**32 - 1}
    assert (
        summary(server, op="uniform", shape=2 * 10**7, dtype="f64", attrs=attrs)["max"] < 2**32 - 1
    )


@pytest.mark.parametrize(
    ("dtype", "low", "least"), [("bf16", 2.1, 2.109375), ("f32", 0.7, 0.7000000476837158)]
)
def test_a_bound_that_the_type_cannot_hold(server, dtype, low, least):
    attrs = {"low": low, "high": 9 if dtype == "bf16" else 0.70001}
    assert summary(server, op="uniform", shape=MILLION, dtype=dtype, attrs=attrs)["min"] == least


@pytest.mark.parametrize(("dtype", "bound"), [("f64", 1.7e308), ("f32", 3.4e38)])
def test_a_width_that_overflows(server, dtype, bound):
    values = server.tensor(op="uniform", shape=9999, dtype=dtype, attrs={"a": -bound, "b": bound})
    assert stats.kstest(values.astype(float) / bound, stats.uniform(-1, 2).cdf).pvalue > 1e-4


@pytest.mark.parametrize(("dtype", "view"), [("f32", "u4"), ("f64", "u8")])
def test_the_last_bit_is_random(server, dtype, view):
    values = server.tensor(op="uniform", shape=MILLION, dtype=dtype)
    assert (values[values >= 0.5].view(view) & 1).mean() == pytest.approx(0.5, abs=0.003)


def test_nan_is_refused_for_every_attribute_that_is_not_an_element(server):
    on_torch = {"engine": "torch", "shape": 1}
    needs = {
        "dropout_mask": on_torch,
        "bernoulli_scalar": on_torch,
        "multinomial": {**on_torch, "x": [1]},
        "choice": {"attrs": {"values": [1]}},
        "offsets": {"attrs": {"total": 0}},
        "codes": {"shape": 32},
        "truncated_normal_erfinv": on_torch,
        "choices": {"engine": "python", "attrs": {"n": 1}},
        "sample": {"engine": "python", "attrs": {"n": 1}},
    }
    for op in server.get("/v1/ops").json()["ops"]:
        request = {"op": op["name"], "shape": 1, "attrs": {}, **needs.get(op["name"], {})}
        for name in {attr["name"] for attr in op["attrs"]} - {"value", "values"}:
            problem = server.refusal(**request | {"attrs": request["attrs"] | {name: "nan"}})
            assert problem["field"] == f"attrs.{name}"


@pytest.mark.parametrize(
    ("op", "name", "value"),
    [
        ("normal", "std", -1),
        ("normal", "mean", "inf"),
        ("log_normal", "std", -1),
        ("truncated_normal", "std", -1),
        ("random_normal", "scale", -1),
        ("bernoulli", "p", 1.5),
        ("bernoulli", "p", -1e-300),
    ],
)
def test_parameters_out_of_range(server, op, name, value):
    assert server.refusal(op=op, shape=1, attrs={name: value})["field"] == f"attrs.{name}"


def test_low_precision_keeps_its_tails(server):
    values = server.tensor(op="normal", shape=MILLION, dtype="bfloat16").astype(float)
    assert 370 < (abs(values) > 3.5).sum() < 530


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_an_odd_count_is_a_prefix(server, dtype):
    longer = server.tensor(op="normal", shape=18, dtype=dtype)
    for size in (1, 3, 17):
        assert np.array_equal(server.tensor(op="normal", shape=size, dtype=dtype), longer[:size])


def test_zero_spread_gives_the_mean(server):
    assert (server.tensor(op="normal", shape=999, attrs={"mean": 2.5, "std": 0}) == 2.5).all()


def test_no_stray_value_on_a_distant_bound(server):
    figures = summary(server, op="truncated_normal", shape=10**8, attrs={"std": 0.001})
    assert -0.007 < figures["min"] < figures["max"] < 0.007


@pytest.mark.parametrize(
    ("dtype", "low", "high", "mean"),
    [("f32", 5.5, 1e6, 5.6714), ("f32", 10, 11, 10.0981), ("f64", 38, "inf", 38.0263)],
)
def test_far_tails(server, dtype, low, high, mean):
    for sign, attrs in ((1, {"a": low, "b": high}), (-1, {"a": f"-{high}", "b": -low})):
        figures = summary(server, op="truncated_normal", shape=MILLION, dtype=dtype, attrs=attrs)
        assert figures["mean"] == pytest.approx(sign * mean, abs=5e-4)


def test_std_is_that_before_truncation(server):
    std = summary(server, op="truncated_normal", shape=MILLION)["std"]
    assert std == pytest.approx(0.8796, abs=0.002)


def test_a_tiny_p_is_not_rounded_up(server):
    ones = server.tensor(op="bernoulli", shape=2**28, dtype="bool", attrs={"p": 1e-10})
    assert np.count_nonzero(ones) <= 1


def test_the_output_type_does_not_distort_p(server):
    request = {"op": "bernoulli", "shape": 10**7, "attrs": {"p": 1e-4}}
    places = np.flatnonzero(server.tensor(**request, dtype="bool"))
    assert 880 < len(places) < 1120
    for dtype in ("bfloat16", "float8_e5m2"):
        assert np.array_equal(np.flatnonzero(server.tensor(**request, dtype=dtype)), places)


@pytest.mark.parametrize("dtype", FLOATS)
def test_overflow_saturates_and_underflow_stays_positive(server, dtype):
    limits = ml_dtypes.finfo(numpy_dtype(dtype))
    largest = float(limits.max)

    def extremes(op, **attrs):
        values = server.tensor(op=op, shape=9999, dtype=dtype, attrs=attrs).astype(float)
        return values.min(), values.max()

    assert extremes("normal", std=largest * 0.67) == (-largest, largest)
    assert extremes("log_normal", mean=np.log(largest) + 0.3, std=1)[1] == largest
    assert extremes("log_normal", mean=-800, std=1)[1] == float(limits.smallest_subnormal)


@pytest.mark.parametrize(
    ("dtype", "high"), [("int64", 3 * 10**9), ("uint8", 100), ("uint64", 10**19)]
)
def test_no_modulo_bias(server, dtype, high):
    values = server.tensor(op="randint", shape=MILLION, dtype=dtype, attrs={"high": str(high)})
    assert stats.chisquare(np.bincount((values // (high // 100)).astype(int))).pvalue > 1e-4
    assert stats.chisquare(np.bincount((values % 100).astype(int))).pvalue > 1e-4


@pytest.mark.parametrize(
    ("dtype", "low", "high"), [("uint8", 0, 256), ("int64", -(2**63), 2**63), ("uint64", 0, 2**64)]
)
def test_the_whole_range_has_fair_bits(server, dtype, low, high):
    attrs = {"low": str(low), "high": str(high)}
    values = server.tensor(op="randint", shape=[100_000, 1], dtype=dtype, attrs=attrs)
    assert abs(np.unpackbits(values.view("u1"), axis=1).mean(axis=0) - 0.5).max() < 0.007


@pytest.mark.parametrize("field", ["seed", "seed2"])
def test_every_seed_bit_counts(server, field):
    seeds = [0, 1, 1 + 2**40, -1, 2**32 - 1, 2**53, 2**53 + 1, -(2**63)]
    answers = [server.post("/v1/tensor", {"op": "bits", "shape": 4, field: s}) for s in seeds]
    assert len({a.body for a in answers}) == len({a.headers["ETag"] for a in answers}) == len(seeds)
    for seed, answer in zip(seeds, answers, strict=True):
        assert server.get(f"/v1/tensor?op=bits&shape=4&{field}={seed}").body == answer.body


def test_a_fractional_seed_or_a_misspelt_field_is_refused(server):
    assert server.refusal(op="normal", shape=1, seed=0.5)["field"] == "seed"
    assert 'did you mean "seed"' in server.refusal(op="normal", shape=1, sead=1)["detail"]


def test_a_count_that_would_wrap_or_exceed_is_refused(server):
    assert "2^60" in server.refusal(op="normal", shape=[2**32, 2**32])["detail"]
    assert str(2**40) in server.refusal(op="normal", shape=2**38 + 1)["detail"]


def test_head_and_range_on_a_tebibyte(server):
    url = f"/v1/tensor?op=normal&shape={2**38}"
    assert server.request("HEAD", url).headers["Content-Length"] == str(2**40)
    last = reference.elements({"op": "normal", "dtype": "float32"}, [2**38 - 1])
    assert server.get(url, {"Range": "bytes=-4"}).body == last.tobytes()
