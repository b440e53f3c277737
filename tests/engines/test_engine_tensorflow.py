"""What the recorded vectors cannot show of the three TensorFlow engines."""

import random

import numpy as np
import pytest
from engine_parts import assert_parts_match_whole

FLOATS = ["float32", "float64", "float16", "bfloat16"]
DRAWS = [
    *(
        {"op": op, "dtype": dtype}
        for op in ("uniform", "normal", "truncated_normal")
        for dtype in FLOATS
    ),
    {"op": "randint", "attrs": {"low": -7, "high": 1000}},
    {"op": "randint", "dtype": "int64", "attrs": {"low": -7, "high": 2**50 + 1}},
]
every_engine = pytest.mark.parametrize(
    "engine", ["tensorflow", "tensorflow-stateless", "tensorflow-generator"]
)
UNSEEDED = {"key_path": [{"unseeded_op": 0}]}
EARLIER = {"op": "normal", "shape": [1]}


@pytest.mark.parametrize("draw", DRAWS, ids=str)
def test_slices_and_ranges_are_parts_of_the_whole(isa_server, draw):
    assert_parts_match_whole(isa_server, engine="tensorflow", seed=5, **draw)


@pytest.mark.parametrize("edge", [2**31, 2**32, 2**34, 2**59])
def test_far_elements_come_from_the_same_philox_block(isa_server, edge):
    far = {"seed": 42, "seed2": 1, "shape": [2**60], "slice": f"{edge - 50}:{edge + 50}"}
    words = isa_server.tensor(op="bits", **far)
    fractions = isa_server.tensor(engine="tensorflow", op="uniform", **far)
    np.testing.assert_array_equal(fractions, (words & 0x7FFFFF) * 2.0**-23)


@pytest.mark.parametrize(("dtype", "size"), [("float32", 4), ("float64", 2)])
def test_a_far_truncated_group_keeps_the_first_central_normals_of_its_run(server, dtype, size):
    seeded = {"engine": "tensorflow", "seed": 3, "shape": [2**60], "dtype": dtype}
    for first in range(2**40, 2**40 + 40 * size, size):
        run = 64 * size * first
        normals = server.tensor(op="normal", slice=f"{run}:{run + 64}", **seeded)
        group = server.tensor(op="truncated_normal", slice=f"{first}:{first + size}", **seeded)
        np.testing.assert_array_equal(group, normals[abs(normals) < 2][:size])


@pytest.mark.parametrize(("seed", "index"), [(42, 0), (-42, 3), (2**40, 99_999)])
def test_a_call_without_a_seed_takes_one_from_pythons_random(server, seed, index):
    python = random.Random(seed)
    seed2 = [python.randint(0, 2**31 - 1) for _ in range(index + 1)][-1]
    request = {"engine": "tensorflow", "op": "uniform", "shape": 9, "seed": seed}
    unseeded = server.tensor(**request, key_path=[{"unseeded_op": index}])
    np.testing.assert_array_equal(unseeded, server.tensor(**request, seed2=seed2))


def test_only_calls_of_one_op_and_dtype_share_a_counter(server):
    request = {"engine": "tensorflow", "seed": 5, "seed2": 10, "op": "uniform"}
    others = [{"op": "normal", "shape": 7}, {"op": "uniform", "shape": 7, "dtype": "float16"}]
    after = [{"op": "uniform", "shape": 2**40, "repeat": 3}, *others]
    first = 3 * 2**40 * 256 * 4
    expected = server.tensor(**request, shape=2**60, slice=f"{first}:{first + 9}")
    np.testing.assert_array_equal(server.tensor(**request, shape=9, after=after), expected)


def test_a_pair_is_seed_and_seed2(server):
    def etag(**seeds):
        request = {"engine": "tensorflow-stateless", "op": "normal", "shape": 9, **seeds}
        return server.post("/v1/infer", request).json()["etag"]

    assert etag(seed=[1, -2]) == etag(seed=1, seed2=-2) != etag(seed=[-2, 1])


@pytest.mark.parametrize("edge", [2**32, 2**64, 2**96])
def test_a_generators_counter_carries(isa_server, edge):
    request = {"engine": "tensorflow-generator", "op": "uniform"}
    crossing = isa_server.tensor(**request, seed=str(edge - 5), shape=2000)
    np.testing.assert_array_equal(
        crossing[20:], isa_server.tensor(**request, seed=str(edge), shape=1980)
    )


@every_engine
def test_truncation_bounds_follow_mean_and_std(server, engine):
    def etag(**bounds):
        attrs = {"mean": 0.1, "std": 0.3, **bounds}
        request = {"engine": engine, "op": "truncated_normal", "shape": [9], "attrs": attrs}
        return server.post("/v1/infer", request).json()["etag"]

    assert etag() == etag(low=-0.5, high=0.7) == etag(high=float(np.float32(0.7)))


@every_engine
@pytest.mark.parametrize(
    ("change", "field", "reason"),
    [
        ({"op": "truncated_normal", "attrs": {"low": -3}}, "attrs.low", "mean - 2 std"),
        ({"op": "truncated_normal", "attrs": {"high": 2, "std": 0.25}}, "attrs.high", "0.5"),
        ({"op": "truncated_normal", "attrs": {"high": "inf"}}, "attrs.high", "mean + 2 std"),
        ({"attrs": {"std": "inf"}}, "attrs.std", "finite"),
        ({"dtype": "float16", "attrs": {"mean": 1e5}}, "attrs.mean", "finite"),
        ({"op": "uniform", "attrs": {"low": -3e38, "high": 3e38}}, "attrs.high", "high - low"),
        ({"op": "randint", "attrs": {"high": 2**31}}, "attrs.high", "2147483647"),
        ({"op": "bernoulli", "attrs": {"p": 0.5}}, "op", "randint"),
        ({"dtype": "float8_e5m2"}, "dtype", "bfloat16"),
        ({"key_path": [{"fold_in": 1}]}, "key_path", "take"),
        ({"key_path": [{"spawn": 1}]}, "key_path", "take"),
        ({"op": "randint", "dtype": "int64", "attrs": {"high": str(2**63)}}, "attrs.high", "2^63"),
    ],
)
def test_refusals(server, engine, change, field, reason):
    problem = server.refusal(**{"engine": engine, "op": "normal", "shape": [3], **change})
    assert problem["field"] == field
    assert reason in problem["detail"]


@pytest.mark.parametrize(
    ("change", "field", "reason"),
    [
        ({**UNSEEDED, "seed2": 1}, "seed2", "give one"),
        ({**UNSEEDED, "after": [EARLIER]}, "after", "unseeded_op"),
        ({"key_path": [{"unseeded_op": 100_000}]}, "key_path", "100000"),
        ({"key_path": [{"unseeded_op": 0}] * 2}, "key_path", "one step"),
        ({"after": [{**EARLIER, "shape": [2**60], "repeat": 16}]}, "after", "2^64"),
        ({"engine": "tensorflow-stateless", "after": [EARLIER]}, "after", "after"),
        ({"engine": "tensorflow-stateless", "seed": [1, 2, 3]}, "seed", "seed"),
        ({"engine": "tensorflow-generator", "seed2": 1}, "seed2", "seed2"),
    ],
)
def test_refusals_of_seeds(server, change, field, reason):
    problem = server.refusal(**{"engine": "tensorflow", "op": "normal", "shape": [3], **change})
    assert problem["field"] == field
    assert reason in problem["detail"]
