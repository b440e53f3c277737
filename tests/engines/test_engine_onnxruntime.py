"""The onnxruntime engine, beyond its recorded vectors."""

import numpy as np
import pytest
from engine_parts import assert_parts_match_whole

ORT = {"engine": "onnxruntime"}
MODULUS = 2**31 - 1


@pytest.mark.parametrize("op", ["uniform", "normal", "random_normal"])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_parts_match_the_whole(isa_server, op, dtype):
    assert_parts_match_whole(isa_server, **ORT, op=op, dtype=dtype, seed=42)


@pytest.mark.parametrize("first", [0, 2**31 - 4, 2**32 - 2, 2**50 + 3, 2**60 - 5])
def test_uniform_jumps_to_any_element(isa_server, first):
    request = {**ORT, "op": "uniform", "shape": [2**60], "seed": 42}
    request["slice"] = f"{first}:{first + 5}"

    def word(index):
        return 42 * pow(16807, index + 1, MODULUS) % MODULUS - 1

    indices = range(first, first + 5)
    singles = [min(float(np.float32(word(i))) / 2**31, 1 - 2**-24) for i in indices]
    span = float(MODULUS - 1)
    doubles = [(word(2 * i) + word(2 * i + 1) * span) / span**2 for i in indices]
    assert isa_server.tensor(**request).tolist() == singles
    assert isa_server.tensor(**request, dtype="float64").tolist() == doubles


@pytest.mark.parametrize(
    ("seed", "twin"),
    [(0, 1), (2**31, 1), (-1, 1), (2**63 - 1, 1), (2**24 + 1, 2**24), (2**32 + 512, 512)],
)
def test_the_seed_passes_through_float32(server, seed, twin):
    def draw(value):
        return server.tensor(**ORT, op="uniform", shape=[8], seed=value).tolist()

    assert draw(seed) == draw(twin) != draw(twin + 2)


def test_random_normal_like_equals_normal(server):
    like = {"shape": [3, 5], "dtype": "float32"}
    ours = server.tensor(**ORT, op="RandomNormalLike", like=like, seed=3, attrs={"scale": 2})
    normal = server.tensor(**ORT, op="normal", shape=[3, 5], seed=3, attrs={"std": 2})
    assert ours.tobytes() == normal.tobytes()


def test_random_normal_like_has_the_inputs_dtype(server):
    request = {**ORT, "op": "RandomNormalLike", "seed": 42}
    like = {"shape": [3], "dtype": "float64"}
    recorded = [-1.7141127395876619, 0.17805682714513033, 0.057178867692959344]
    np.testing.assert_allclose(server.tensor(**request, like=like), recorded, rtol=1e-14)
    assert server.tensor(**request, like=like, dtype="float32").dtype == np.float32
    assert "give dtype" in server.refusal(**request, like={**like, "dtype": "int32"})["detail"]


@pytest.mark.parametrize(
    ("fields", "field", "words"),
    [
        ({"op": "bernoulli", "attrs": {"p": 0.1}}, "op", "probability 1 - p"),
        ({"op": "truncated_normal"}, "op", "uniform, normal"),
        ({"op": "normal", "dtype": "float16"}, "dtype", "float64"),
        ({"op": "normal", "attrs": {"std": 0}}, "attrs.std", "aborts"),
        ({"op": "random_normal", "attrs": {"scale": 1e-50}}, "attrs.scale", "aborts"),
        ({"op": "uniform", "attrs": {"low": 2}}, "attrs.high", "aborts"),
        ({"op": "uniform", "attrs": {"low": "-inf"}}, "attrs.low", "finite"),
        ({"op": "uniform", "attrs": {"low": -3e38, "high": 3e38}}, "attrs.high", "overflows"),
        ({"op": "normal", "dtype": "float64", "attrs": {"mean": 1e39}}, "attrs.mean", "float32"),
        ({"op": "random_normal", "seed2": 1}, "seed2", "onnxruntime"),
        ({"op": "normal", "after": [{"op": "normal", "shape": [1]}]}, "after", "onnxruntime"),
    ],
)
def test_refusals(server, fields, field, words):
    problem = server.refusal(**ORT, shape=[4], **fields)
    assert problem["field"] == field
    assert words in problem["detail"]
