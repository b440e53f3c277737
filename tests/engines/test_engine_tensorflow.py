"""What the recorded vectors cannot show of the two TensorFlow engines."""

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
]
both_engines = pytest.mark.parametrize("engine", ["tensorflow", "tensorflow-stateless"])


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


@both_engines
def test_truncation_bounds_follow_mean_and_std(server, engine):
    def etag(**bounds):
        attrs = {"mean": 0.1, "std": 0.3, **bounds}
        request = {"engine": engine, "op": "truncated_normal", "shape": [9], "attrs": attrs}
        return server.post("/v1/infer", request).json()["etag"]

    assert etag() == etag(low=-0.5, high=0.7) == etag(high=float(np.float32(0.7)))


@both_engines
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
        ({"key_path": [{"fold_in": 1}]}, "key_path", "key_path"),
        ({"after": [{"op": "normal", "shape": [1]}]}, "after", "after"),
    ],
)
def test_refusals(server, engine, change, field, reason):
    problem = server.refusal(**{"engine": engine, "op": "normal", "shape": [3], **change})
    assert problem["field"] == field
    assert reason in problem["detail"]
