"""/v1/summary against NumPy on the downloaded tensor."""

import hashlib
import statistics

import numpy as np
import pytest
from harness import Server


@pytest.mark.parametrize(
    "fields",
    [
        {"op": "normal", "shape": [700_001]},
        {"op": "normal", "shape": [900, 700], "slice": "3:,5:9", "dtype": "float8_e4m3fn"},
        {"op": "normal", "shape": [600_000], "engine": "numpy"},
        {"op": "normal", "shape": [5000], "dtype": "f64", "attrs": {"mean": 1e9, "std": 1e-3}},
        {"op": "log_normal", "shape": [5000], "dtype": "bfloat16"},
        {"op": "uniform", "shape": [5000], "dtype": "float16", "attrs": {"high": 1e-6}},
        {"op": "randint", "shape": [5000], "dtype": "int8", "attrs": {"low": -64, "high": 65}},
        {"op": "bernoulli", "shape": [5000], "dtype": "bool", "attrs": {"p": 0.1}},
        {"op": "uniform", "shape": [300_000]},
        {"op": "randint", "shape": [70_001], "dtype": "int32", "low": -5, "high": 65_531},
        {"op": "randint", "shape": [70_001], "dtype": "int64", "low": -(10**6), "high": -999_990},
        {"op": "iota", "shape": [64 * 2000 + 1], "dtype": "f64", "attrs": {"step": 0.1}},
        {"op": "iota", "shape": [99_999], "dtype": "f32", "attrs": {"start": 1e3, "step": -1e-4}},
        {"op": "permutation", "shape": [300_000], "engine": "torch"},
    ],
)
def test_figures(server, fields):
    summary, tensor = server.post("/v1/summary", fields).json(), server.tensor(**fields)
    values = tensor.astype(float)
    counts, edges = np.histogram(values, 64)
    assert summary["sha256"] == hashlib.sha256(tensor.tobytes()).hexdigest()
    assert (summary["min"], summary["max"]) == (values.min(), values.max())
    assert summary["mean"] == pytest.approx(values.mean(), rel=1e-13, abs=1e-13)
    assert summary["std"] == pytest.approx((values - values.min()).std(), rel=1e-12)
    assert summary["histogram"] == {"edges": edges.tolist(), "counts": counts.tolist()}


@pytest.mark.parametrize(
    ("op", "dtype", "low", "high"),
    [
        ("uniform", "float64", -1.7e308, 1.7e308),
        ("uniform", "float64", 0, 1e-310),
        ("randint", "uint64", str(2**64 - 1000), str(2**64)),
    ],
)
def test_figures_at_the_ends_of_a_type(server, op, dtype, low, high):
    fields = {"op": op, "shape": [3000], "dtype": dtype, "attrs": {"low": low, "high": high}}
    summary, values = server.post("/v1/summary", fields).json(), server.tensor(**fields).tolist()
    assert (summary["min"], summary["max"]) == (min(values), max(values))
    assert summary["mean"] == pytest.approx(statistics.mean(values), rel=1e-11, abs=0)
    assert summary["std"] == pytest.approx(statistics.pstdev(values), rel=1e-11, abs=0)
    assert sum(summary["histogram"]["counts"]) == 3000


def test_a_constant_has_no_spread(server):
    summary = server.get("/v1/summary?op=constant&value=0.1&dtype=f64&shape=3000").json()
    assert (summary["mean"], summary["std"]) == (0.1, 0)
    assert summary["histogram"] == {"edges": [0.1] * 65, "counts": [0] * 63 + [3000]}


def test_an_empty_tensor_has_a_hash_and_no_figures(server):
    summary = server.get("/v1/summary?op=normal&shape=3,0").json()
    assert summary["sha256"] == hashlib.sha256().hexdigest()
    assert [summary[key] for key in ("min", "max", "mean", "std", "histogram")] == [None] * 5


def test_non_finite_values_are_counted_apart(server):
    fields = {"engine": "numpy", "op": "log_normal", "shape": [999], "attrs": {"mean": 709}}
    summary, values = server.post("/v1/summary", fields).json(), server.tensor(**fields)
    assert summary["non_finite"] == np.isinf(values).sum() > 0
    assert summary["max"] == values[np.isfinite(values)].max()


def test_a_format_would_be_ignored(server):
    assert server.refusal("/v1/summary", op="normal", shape=1, format="npy")["field"] == "format"


@pytest.mark.parametrize("fields", [{}, {"dtype": "float16"}, {"engine": "torch"}])
def test_threads_change_no_digit(server, fields):
    request = {"op": "normal", "shape": [1_500_001], **fields}
    with Server("--threads", "1") as alone:
        assert alone.post("/v1/summary", request).body == server.post("/v1/summary", request).body


# The min, mean and std that release 1.0.0 gave.
RELEASED = {
    "op=normal&dtype=f32&shape=300001":
        "-4.450727939605713 -0.00028578282156122015 1.0002329327291863",
    "op=normal&dtype=f16&shape=600001": "-4.44921875 -0.0016202147117532206 0.9998955568170582",
    "op=log_normal&std=30&dtype=bf16&shape=140000":
        "9.183549615799121e-41 7.460256084597133e+35 1.5431416146108916e+37",
    "op=normal&dtype=e4m3&shape=1100000": "-5.0 -0.00062740944602524 0.9994209353979531",
    "op=randint&low=-128&high=128&dtype=i8&shape=2200000":
        "-128 -0.48624681818191107 73.9038709832207",
    "op=bits&dtype=u16&shape=70001": "0 32719.98830016714 18870.06172026552",
    "op=bits&dtype=u64&shape=70001":
        "207477751920571 9.202455159299686e+18 5.323560294045863e+18",
    "op=bernoulli&p=0.3&dtype=bool&shape=70001": "0 0.29988143026528186 0.4582058031576323",
    "engine=torch&op=normal&std=1e-9&dtype=f16&shape=5000&seed=1": "-0.0 0.0 0.0",
    "engine=torch&op=normal&std=1e-9&dtype=f16&shape=5000&seed=2": "-0.0 0.0 0.0",
    "engine=torch&op=normal&std=1e-9&dtype=f16&shape=5000&seed=3": "0.0 0.0 0.0",
    "engine=torch&op=normal&std=1e-9&dtype=f16&shape=5000&seed=4": "0.0 0.0 0.0",
}  # fmt: skip


@pytest.mark.parametrize("query", RELEASED)
def test_the_last_digits_and_the_sign_of_zero_never_change(server, query):
    summary = server.get(f"/v1/summary?{query}").json()
    assert "{min} {mean} {std}".format(**summary) == RELEASED[query]


@pytest.mark.parametrize("dtype", ["float32", "float8_e5m2", "float8_e4m3fnuz", "int8"])
def test_a_range_that_is_full_early_loses_nothing_later(server, dtype):
    ends = [{"where": {"slice": "0"}, "value": "max"}]
    ends += [{"where": {"slice": "1"}, "value": -128 if dtype == "int8" else "-max"}]
    ends += [{"where": {"slice": "-5000"}, "value": 3 if dtype == "int8" else "nan"}]
    request = {"op": "ones", "dtype": dtype, "shape": 2_200_000, "patches": ends}
    summary, values = server.post("/v1/summary", request).json(), server.tensor(**request)
    finite = values.astype(float)[np.isfinite(values)]
    assert summary["sha256"] == hashlib.sha256(values.tobytes()).hexdigest()
    assert summary["non_finite"] == (dtype != "int8")
    assert summary["histogram"]["counts"] == np.histogram(finite, 64)[0].tolist()
    assert summary["std"] == pytest.approx(finite.std(), rel=1e-9)


@pytest.mark.parametrize("engine", ["philox", "torch"])
def test_two_workers_share_the_steps_to_the_same_digits(engine):
    target = f"/v1/summary?op=normal&shape=1500001&engine={engine}"
    with Server("--threads", "1") as alone, Server("--threads", "2") as pair:
        assert pair.get(target).json() == alone.get(target).json()
