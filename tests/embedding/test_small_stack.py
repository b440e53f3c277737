"""A stack of 128 KiB is enough for the library."""

import itertools
import json

import pytest
from harness import BINARY
from replay import CASES, answers, failures

pytestmark = pytest.mark.plain_build

PROGRAM = [BINARY.parent / "tests/embedding/small_stack"]
LEFT_FOR_THE_CALLER = 8 << 10


def deepest_requests():
    """Every stage of a result at once, over the samplers that have the largest frames."""
    stages = {"shape": [2, 96, 96], "symmetric": True, "transpose": [2, 0, 1]}
    tail = {"op": "truncated_normal", "attrs": {"low": 3, "high": 4}}
    lengths = {"op": "offsets", "shape": [2], "attrs": {"total": 90}, "seed": 1}
    wheres = [{"p": 0.02}, {"p": 0.5, "block": [1, 2]}, {"n_of_m": [2, 4]}, {"beyond": lengths}]
    for where, dtype in itertools.product(wheres, ["float64", "bfloat16"]):
        patch = {"where": where, **tail}
        yield {**stages, **tail, "dtype": dtype, "cast": "complex128", "patches": [patch]}
        yield {
            **stages,
            "op": "randint",
            "attrs": {"high": 2**40},
            "patches": [{"where": where, "op": "randint", "attrs": {"high": 2**50}}],
        }
    yield {"op": "permutation", "shape": [2, 96, 96], "symmetric": True, "attrs": {"n": 200}}
    yield {"op": "offsets", "shape": [2**59], "attrs": {"total": 2**62}, "slice": "-2000:"}
    for engine in ["tensorflow", "jax", "torch", "paddle", "mindspore"]:
        seeds = {"seed": 1, "seed2": 2} if engine == "tensorflow" else {"seed": 1}
        draw = {"engine": engine, "op": "truncated_normal", **seeds}
        yield {**draw, **stages, "cast": "float16"}
        yield {**draw, "shape": [300_000], "cast": "float16"}


def test_frozen_and_recorded_cases():
    assert failures(PROGRAM, CASES[::7]) == []


def test_the_deepest_calls(server):
    calls = [(path, r) for r in deepest_requests() for path in ("/v1/tensor", "/v1/summary")]
    calls += [
        ("/v1/bundle", {"format": "indexed", "tensors": {"t": r}}) for r in deepest_requests()
    ]
    expected = [server.post(*call) for call in calls]
    assert [answer.body for answer in expected if answer.status != 200] == []
    found, used = answers(PROGRAM, [f"{path} {json.dumps(r)}" for path, r in calls])
    assert [body for _, body in found] == [answer.body for answer in expected]
    assert int(used) <= (128 << 10) - LEFT_FOR_THE_CALLER


@pytest.mark.parametrize("opening", ["[", '{"like":'])
def test_nested_text_is_refused_in_time(opening):
    [(_, body)], _ = answers(PROGRAM, ["/v1/tensor " + opening * 100_000])
    assert json.loads(body)["status"] in (400, 422)
