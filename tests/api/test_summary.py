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
        {"op": "normal", "shape": [1_100_001], "dtype": "float16"},
        {"op": "bits", "shape": [70_001], "dtype": "uint16"},
        {"op": "randint", "shape": [70_001], "dtype": "int16", "low": -300, "high": 300},
        {"op": "randint", "shape": [1001], "dtype": "int16", "low": -300, "high": 300},
        {"op": "randint", "shape": [600_001], "dtype": "int32", "low": -3, "high": 200},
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
    with Server("--threads", "1") as alone, Server("--threads", "2") as pair:
        bodies = {each.accepted("/v1/summary", **request).body for each in (alone, pair, server)}
    assert len(bodies) == 1


@pytest.mark.parametrize("shape", [5000, 70_000])
def test_a_zero_has_no_sign(server, shape):
    summary = server.get(f"/v1/summary?op=normal&std=1e-9&dtype=f16&shape={shape}").json()
    assert "{min} {max}".format(**summary) == "0.0 0.0"


@pytest.mark.parametrize("dtype", ["float32", "float8_e5m2", "float8_e4m3fnuz", "int8"])
def test_the_ends_of_a_type_and_a_late_nan(server, dtype):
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
