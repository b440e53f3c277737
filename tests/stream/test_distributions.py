"""The philox ops against SciPy. Seeds are fixed, so each p-value is too. `make quality` goes
further."""

import math

import numpy as np
import pytest
from scipy import stats

SIZE = 200_000
UNLIKELY = 1e-4
INF = math.inf


def truncated(low, high, mean=0, std=1):
    attrs = {"low": str(low), "high": str(high), "mean": mean, "std": std}
    law = stats.truncnorm((low - mean) / std, (high - mean) / std, mean, std)
    return "truncated_normal", attrs, law


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    ("op", "attrs", "law"),
    [
        ("uniform", {"low": -3, "high": 5}, stats.uniform(-3, 8)),
        ("standard_normal", {}, stats.norm()),
        ("normal", {"mean": 2, "std": 0.1}, stats.norm(2, 0.1)),
        ("random_normal", {"mean": -1, "scale": 3}, stats.norm(-1, 3)),
        ("log_normal", {}, stats.lognorm(2, scale=math.e)),
        ("exponential", {"rate": 4}, stats.expon(0, 0.25)),
        truncated(-2, 2),
        truncated(-INF, INF, 1, 2),
        truncated(-INF, -1),
        truncated(0.5, 1.4),
        truncated(-0.1, 6),
        truncated(10, 11),
        truncated(0, INF, -31.9),
        truncated(0, INF, -32.1),
        truncated(-0.01, 0, 100),
        ("truncated_normal", {"low": 0, "high": 1, "mean": -1e12}, stats.expon(0, 1e-12)),
        ("truncated_normal", {"low": 0, "high": 1e-20, "mean": -1}, stats.uniform(0, 1e-20)),
        ("truncated_normal", {"std": 1e30}, stats.uniform(-2, 4)),
    ],
)
def test_real_ops_fit(server, op, attrs, law, dtype):
    values = server.tensor(op=op, shape=SIZE, dtype=dtype, attrs=attrs, seed=11)
    assert stats.kstest(values.astype(float), law.cdf).pvalue > UNLIKELY


@pytest.mark.parametrize(
    ("low", "high"), [(-2, 2), (-INF, INF), (0.3, 0.9), (1.4, 1.6), (6, INF), (31, 33), (33, INF)]
)
def test_truncated_normal_is_the_quantile_of_the_uniform(server, low, high):
    _, attrs, law = truncated(low, high)
    values = server.tensor(op="truncated_normal", shape=5000, dtype="f64", attrs=attrs)
    expected = law.ppf(server.tensor(op="uniform", shape=5000, dtype="f64"))
    assert values == pytest.approx(expected, rel=1e-9 if low > 32 else 1e-12, abs=1e-14)


def test_a_pair_of_normals_is_round_and_independent(server):
    x, y = server.tensor(op="normal", shape=[SIZE, 2]).astype(float).T
    assert stats.kstest(np.arctan2(y, x), stats.uniform(-np.pi, 2 * np.pi).cdf).pvalue > UNLIKELY
    assert stats.kstest(x * x + y * y, stats.chi2(2).cdf).pvalue > UNLIKELY


@pytest.mark.parametrize("p", [0.001, 0.3, 0.999])
def test_bernoulli_fits(server, p):
    ones = int(server.tensor(op="bernoulli", shape=SIZE, attrs={"p": p}, dtype="bool").sum())
    assert stats.binomtest(ones, SIZE, p).pvalue > UNLIKELY


def test_randint_has_the_same_values_in_every_type(server):
    request = {"op": "randint", "shape": 1000, "attrs": {"low": 3, "high": 120}}
    for dtype in ("int8", "uint8", "int16", "uint32", "uint64"):
        assert np.array_equal(server.tensor(**request, dtype=dtype), server.tensor(**request))


@pytest.mark.parametrize("n", [0, 1, 2, 1024, 1025, 2048, 100_003])
def test_a_permutation_holds_each_index_once(server, n):
    assert np.array_equal(np.sort(server.tensor(op="permutation", shape=n)), np.arange(n))


def test_all_orders_of_four_are_equally_likely(server):
    tensors = {str(i): {} for i in range(24_000)}
    bundle = {"op": "permutation", "shape": 4, "dtype": "uint8", "tensors": tensors}
    orders = np.frombuffer(server.post("/v1/bundle", bundle).body[-4 * 24_000 :], "u4")
    counts = np.unique(orders, return_counts=True)[1]
    assert len(counts) == 24
    assert stats.chisquare(counts).pvalue > UNLIKELY


def assert_equally_likely(samples, kinds):
    counts = np.unique(samples, axis=0, return_counts=True)[1]
    assert len(counts) == kinds
    assert stats.chisquare(counts).pvalue > UNLIKELY


def test_every_row_of_a_permutation_is_equally_likely(server):
    assert_equally_likely(server.tensor(op="permutation", shape=[24_000, 3], attrs={"n": 5}), 60)


@pytest.mark.parametrize("n", [256, 5000])
def test_rows_of_a_permutation_are_distinct_and_start_with_the_whole_one(server, n):
    rows = server.tensor(op="permutation", shape=[2000, 8], attrs={"n": n})
    assert np.array_equal(rows[0], server.tensor(op="permutation", shape=n)[:8])
    assert np.diff(np.sort(rows)).min() > 0
    assert_equally_likely(rows.ravel() * 8 // n, 8)


def test_floats_reaches_every_finite_code_equally_often(server):
    values = server.tensor(op="floats", dtype="float16", shape=1_500_000)
    assert np.isfinite(values).all()
    counts = np.bincount(values.view("u2"))
    assert np.count_nonzero(counts) == 63_488
    assert stats.chisquare(counts[counts > 0]).pvalue > UNLIKELY


def test_choice_follows_its_weights(server):
    attrs = {"values": [0, 1, 2, 3], "weights": [5, 0, 1, 4]}
    counts = np.bincount(server.tensor(op="choice", dtype="int8", shape=SIZE, attrs=attrs))
    assert counts[1] == 0
    assert stats.chisquare(counts[[0, 2, 3]], np.array([0.5, 0.1, 0.4]) * SIZE).pvalue > UNLIKELY


def test_every_n_of_m_pattern_is_equally_likely(server):
    patches = [{"where": {"n_of_m": [3, 6]}, "value": 1}]
    mask = server.tensor(op="zeros", dtype="uint8", shape=[20_000, 6], patches=patches)
    assert (mask.sum(axis=1) == 3).all()
    assert_equally_likely(mask, 20)


def test_patches_are_independent_of_the_tensor_and_of_each_other(server):
    patches = [{"where": {"p": 0.5}, "value": 2}, {"where": {"p": 1 / 3}, "value": 3}]
    values = server.tensor(op="bernoulli", attrs={"p": 0.5}, shape=SIZE, patches=patches)
    expected = np.array([1, 1, 2, 2]) * SIZE / 6
    assert stats.chisquare(np.bincount(values.astype(int)), expected).pvalue > UNLIKELY


@pytest.mark.parametrize("replacement", [False, True])
def test_multinomial_draws_pairs_by_their_weights(server, replacement):
    weights = np.array([1, 0, 2, 5]) / 8
    attrs = {"samples": 2, "replacement": replacement}
    pairs = server.tensor(op="multinomial", x=[weights.tolist()] * 20000, attrs=attrs, seed=1)
    chances = np.outer(weights, weights)
    if not replacement:
        chances = chances * (1 - np.eye(4)) / (1 - weights[:, None])
    counts, expected = np.bincount(pairs @ [4, 1], minlength=16), chances.ravel() * len(pairs)
    assert (abs(counts - expected) <= 4 * np.sqrt(expected)).all()


def test_multinomial_is_independent_of_weights_from_the_same_seed(server):
    x = server.tensor(op="uniform", shape=[4000, 2], seed=1)
    picks = server.tensor(op="multinomial", x=x.tolist(), seed=1).ravel()
    assert abs((picks == x.argmax(1)).mean() - np.log(2)) < 0.03
