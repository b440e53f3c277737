"""choice, choices, sample and categorical. tests/vectors has JAX's own values."""

import hashlib
import json
import random

import numpy as np
import pytest
from wire import npy

SHARES = [0.1, 0.0, 0.25, 0.05, 0.6]
NUMPY = {"numpy": np.random.default_rng, "numpy-legacy": np.random.RandomState}


@pytest.mark.parametrize("engine", NUMPY)
@pytest.mark.parametrize(
    "call",
    [
        {"a": 10**5, "size": [30, 100]},
        {"a": 10**5, "size": 2000, "replace": False},
        {"a": 10**5, "size": 70000, "replace": False},
        {"a": [0.5, 2, -3], "size": 9},
        {"a": [5, 4, 3, 2, 1], "size": 3000, "p": SHARES},
        {"a": 5, "size": 4, "p": SHARES, "replace": False},
    ],
)
def test_numpy_s_own_arguments_give_its_values_and_move_its_generator(server, engine, call):
    rng, request = NUMPY[engine](7), {"engine": engine, "seed": 7}
    expected = rng.choice(**call)
    got = server.tensor(**request, op="choice", **call)
    assert (got.dtype, got.tolist()) == (expected.dtype, expected.tolist())
    assert server.tensor(**request, op="choice", **call, slice="2:").tolist() == got[2:].tolist()
    later = {**request, "op": "uniform", "shape": 2, "after": {"op": "choice", **call}}
    url = server.post("/v1/tensor", later).headers["Content-Location"]
    assert server.get(url).body == rng.random(2).tobytes()


@pytest.mark.parametrize("replace", [True, False])
def test_large_weights_are_uploaded(server, replace):
    weights = np.random.default_rng(0).random(200_000) ** 8
    weights /= weights.sum()
    query = f"engine=numpy&seed=3&op=choice&n=200000&shape=5000&replace={replace}"
    expected = np.random.default_rng(3).choice(200_000, 5000, replace, weights)
    assert server.post(f"/v1/tensor?{query}", npy(weights)).body == expected.tobytes()


def test_the_dtype_of_the_values_does_not_move_the_generator(server):
    rng = np.random.default_rng(0)
    rng.choice(5, 9, p=SHARES)
    earlier = {"op": "choice", "n": 5, "p": SHARES, "shape": 9, "dtype": "int32"}
    assert server.tensor(engine="numpy", op="uniform", shape=1, after=earlier) == rng.random()


def test_an_earlier_draw_needs_only_the_shape_of_its_weights(server):
    python = random.Random(1)
    python.choices(range(5), SHARES, k=7)
    earlier = {"op": "choices", "n": 5, "x": {"shape": 5}, "shape": 7}
    request = {"engine": "python", "seed": 1, "op": "uniform", "shape": 1, "after": earlier}
    url = server.post("/v1/tensor", request).headers["Content-Location"]
    assert np.frombuffer(server.get(url).body).tolist() == [python.random()]


@pytest.mark.parametrize(("n", "k"), [(21, 5), (22, 5), (85, 6), (86, 6), (9000, 9000), (2**62, 9)])
def test_sample_on_both_sides_of_python_s_change_of_method(server, n, k):
    got = server.tensor(engine="python", seed=1, op="random.sample", n=n, k=k)
    assert got.tolist() == random.Random(1).sample(range(n), k)


def test_a_bare_list_in_x_has_the_framework_s_precision(server):
    request = {"engine": "python", "op": "choices", "n": 2, "x": [1e-60, 3e-60], "shape": 50}
    assert server.tensor(**request).tolist() == random.Random(0).choices([0, 1], [1, 3], k=50)


def test_a_query_has_lists_for_a_and_p(server):
    answer = server.get("/v1/tensor?engine=numpy&op=choice&a=[7,8]&p=0.25,0.75&size=20")
    assert answer.body == np.random.default_rng(0).choice([7, 8], 20, p=[0.25, 0.75]).tobytes()


def test_the_url_of_categorical_keeps_the_rows_of_x(server):
    request = {"engine": "jax", "op": "categorical", "shape": [40, 2]}
    rows = ([[0, 1], [2, -1]], [0, 1, 2, -1], [[0, "-inf", 1]])
    answers = [server.post("/v1/tensor", {**request, "x": x}) for x in rows]
    assert len({answer.headers["ETag"] for answer in answers}) == 3
    for answer in answers:
        again = server.get(answer.headers["Content-Location"])
        assert (again.body, again.headers["ETag"]) == (answer.body, answer.headers["ETag"])


def test_a_program_goes_on_after_weights_without_replacement(server):
    rng = np.random.default_rng(0)
    rng.choice(5, 4, False, SHARES)
    first = {"op": "choice", "n": 5, "x": SHARES, "replace": False, "shape": 4}
    draws = [first, {"name": "u", "op": "uniform", "shape": 2}]
    answer = server.post("/v1/bundle", {"engine": "numpy", "draws": draws})
    assert answer.body[-16:] == rng.random(2).tobytes()


HIDDEN = {"op": "choice", "n": 5, "x": SHARES, "replace": False, "shape": 2}
REFUSALS = [
    ("numpy", {}, "attrs.values", "needs"),
    ("numpy", {"n": 0}, "attrs.n", "[1,"),
    ("numpy", {"n": 2, "values": [1, 2]}, "attrs.n", "not both"),
    ("numpy", {"n": 2, "replace": False}, "shape", "without replacement"),
    ("numpy", {"n": 3, "p": [1, 2]}, "attrs.weights", "2 weights for 3"),
    ("numpy", {"n": 2, "p": [1, 2]}, "attrs.weights", "sum to 1"),
    ("numpy", {"n": 2, "x": [2, -1]}, "x", "0 or more"),
    ("numpy", {"n": 2, "x": [[1, 0]] * 3}, "x", "one list"),
    ("numpy", {"n": 3, "p": [1, 0, 0], "replace": False}, "attrs.weights", "there are 1"),
    ("numpy", {"n": 3, "dtype": "float64"}, "dtype", "indices"),
    ("numpy", {"n": 2**40, "dtype": "int32"}, "dtype", "indices"),
    ("numpy", {"values": [1] * 257}, "attrs.values", "more as n"),
    ("numpy", {"n": 3, "after": HIDDEN}, "after[0].x", "/v1/position"),
    ("numpy", {"n": 2**60, "shape": 2**59, "replace": False}, "", "limit"),
    ("numpy-legacy", {"n": 2**31, "replace": False}, "", "limit"),
    ("numpy-legacy", {"n": 9, "shape": 0, "replace": False}, "shape", "permutation"),
    ("python", {"n": 2, "weights": [1, 2]}, "attrs.weights", "op choices"),
    ("python", {"n": 9, "replace": False}, "attrs.replace", "op sample"),
    ("python", {"op": "choices", "n": 2, "weights": [0, 0]}, "attrs.weights", "above 0"),
    ("philox", {"n": 9}, "attrs.n", "takes no n"),
    ("jax", {"n": 2**31 - 1, "replace": False}, "", "limit"),
    ("jax", {"n": 2, "p": [1e38, 3e38]}, "attrs.weights", "float32"),
    ("jax-0.4", {"n": 5, "p": SHARES}, "attrs.weights", "before 0.5.3"),
    ("jax", {"op": "categorical"}, "x", "needs"),
    ("jax", {"op": "categorical", "x": 1}, "x", "list"),
    ("jax", {"op": "categorical", "x": [1, "nan"]}, "x", "logit"),
    ("jax", {"op": "categorical", "x": [[1], [2]]}, "shape", "must end in [2]"),
    ("jax", {"op": "categorical", "x": [0] * 999, "shape": 2**23}, "shape", "limit"),
    ("jax", {"op": "exponential", "rate": 2}, "attrs", "then"),
    ("jax", {"op": "bits", "seed": [1, 2**32]}, "seed", "raw key"),
    ("jax", {"op": "bits", "key_path": {"flax": ["Dense_0"]}}, "key_path", "a number from 1"),
    ("jax", {"op": "bits", "key_path": {"flax": ["x" * 2048, 1]}}, "key_path", "2048"),
    ("numpy", {"op": "normal", "key_path": {"flax": [1]}}, "key_path", "no step flax"),
]


@pytest.mark.parametrize(("engine", "fields", "field", "words"), REFUSALS)
def test_refusals(server, engine, fields, field, words):
    problem = server.refusal(**{"engine": engine, "op": "choice", "shape": 3, **fields})
    assert (problem["field"] or "").startswith(field), json.dumps(problem)
    assert words in problem["detail"]


@pytest.mark.parametrize("length", [0, 7, 52, 53, 54, 61, 62, 300])
def test_a_flax_step_folds_in_the_start_of_a_sha_1(server, length):
    name = "é" * (length // 2) + "x" * (length % 2)
    digest = hashlib.sha1(name.encode() + b"1\x01\x2c").digest()
    steps = [{"flax": [name, "1", 300]}, {"fold_in": int.from_bytes(digest[:4], "big")}]
    request = {"engine": "jax", "op": "bits", "shape": 2}
    by_path, by_hash = (server.post("/v1/tensor", {**request, "key_path": s}) for s in steps)
    assert (by_path.body, by_path.headers["ETag"]) == (by_hash.body, by_hash.headers["ETag"])
    assert by_path.status == 200
