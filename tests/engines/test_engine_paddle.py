"""The paddle engine, beyond its recorded vectors."""

import numpy as np
import pytest
from engine_parts import SHAPE, assert_parts_match_whole

PADDLE = {"engine": "paddle"}
DRAWS = [
    {"op": "uniform"},
    {"op": "uniform", "dtype": "bfloat16"},
    {"op": "normal"},
    {"op": "normal", "dtype": "float64"},
    {"op": "truncated_normal"},
    {"op": "log_normal"},
    {"op": "log_normal", "dtype": "float64"},
    {"op": "log_normal", "dtype": "float16"},
    {"op": "bernoulli", "attrs": {"p": 0.3}},
    {"op": "randint", "attrs": {"low": -5, "high": 1000}},
]


# From the docstrings of bernoulli, nn.Identity, log_normal and standard_normal.
@pytest.mark.parametrize(
    ("seed", "op", "attrs", "printed"),
    [
        (100, "uniform", {}, "0.55355281 0.20714243 0.01162981 0.51577556 0.36369765 0.26091650"),
        (100, "normal", {}, "-1.41661501 0.25904641 0.00979547 -0.30324230 -1.34256756"),
        (200, "log_normal", {}, "4.01107359 3.53824377 25.79078865 0.83332109 0.40513405"),
        (200, "normal", {"std": 0.5**0.5}, "0.13755313 0.09320746 0.79550129 -0.41801897"),
    ],
)
def test_published_values(server, seed, op, attrs, printed):
    values = server.tensor(**PADDLE, op=op, shape=[len(printed.split())], seed=seed, attrs=attrs)
    assert " ".join(f"{value:.8f}" for value in values.tolist()) == printed


def test_the_example_in_the_docstring_of_bernoulli(server):
    first = {"op": "uniform", "shape": [2, 3]}
    x = server.tensor(**PADDLE, **first, seed=100).tolist()
    coins = server.tensor(**PADDLE, op="bernoulli", x=x, seed=100, after=[first])
    assert coins.tolist() == [[1, 0, 1], [0, 1, 0]]


def test_the_example_in_the_docstring_of_cross_entropy_loss(server):
    draws = [
        {"op": "uniform", "shape": [100, 200], "dtype": "float64"},
        {"op": "randint", "shape": [100], "attrs": {"high": 200}},
        {"op": "uniform", "shape": [200], "dtype": "float64"},
    ]
    logits, labels, weights = (
        server.tensor(**PADDLE, **draw, seed=2023, after=draws[:i]) for i, draw in enumerate(draws)
    )
    losses = np.log(np.exp(logits).sum(axis=1)) - logits[np.arange(100), labels]
    assert f"{np.average(losses, weights=weights[labels]):.8f}" == "5.33697682"


def test_a_word_that_rounds_to_one_gives_the_float_below(isa_server):
    request = {**PADDLE, "op": "uniform", "shape": [2**27], "seed": 1, "slice": "69985136"}
    assert isa_server.tensor(**request, dtype="float64") > 1 - 2**-25
    assert isa_server.tensor(**request) == 1 - 2**-24


@pytest.mark.parametrize("draw", DRAWS, ids=str)
def test_parts_match_the_whole(isa_server, draw):
    assert_parts_match_whole(isa_server, **PADDLE, **draw, seed=42, after=[{**draw, "shape": [3]}])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_bernoulli_compares_uniform_with_each_probability(server, dtype):
    x = np.random.default_rng(0).integers(0, 9, SHAPE) / 8
    request = {**PADDLE, "op": "bernoulli", "seed": 5, "x": {"dtype": dtype, "data": x.tolist()}}
    uniform = server.tensor(**PADDLE, op="uniform", shape=SHAPE, dtype=dtype, seed=5)
    assert server.tensor(**request).tobytes() == (uniform < x).astype(dtype).tobytes()
    assert_parts_match_whole(server, **request)


@pytest.mark.parametrize("draw", DRAWS, ids=str)
def test_repeat_equals_the_draws_written_out(server, draw):
    def after(draws):
        return server.tensor(**PADDLE, op="uniform", shape=[4], seed=9, after=draws).tolist()

    once = {**draw, "shape": [1025]}
    assert after([{**once, "repeat": 3}]) == after([once] * 3) != after([once] * 2)


def test_an_offset_jumps_to_where_drawing_arrives(isa_server):
    request = {**PADDLE, "op": "uniform", "dtype": "float64", "shape": [700], "seed": 9}
    steps = {"op": "uniform", "shape": [2**22 + 7], "repeat": 3}
    jumped = isa_server.tensor(**request, offset=3 * (2**22 + 7))
    assert jumped.tolist() == isa_server.tensor(**request, after=[steps]).tolist()
    twice = isa_server.tensor(**request, offset=2**59 + 5, after=[{**steps, "shape": [2**58]}])
    assert twice.tolist() == isa_server.tensor(**request, offset=5 * 2**58 + 5).tolist()


def test_an_odd_normal_draw_drops_its_spare(server):
    request = {**PADDLE, "op": "normal", "seed": 3}
    later = server.tensor(**request, shape=[4], after=[{"op": "normal", "shape": [3]}])
    assert later.tolist() == server.tensor(**request, shape=[8])[4:].tolist()


@pytest.mark.parametrize(
    ("fields", "field", "words"),
    [
        ({"op": "permutation"}, "op", "randperm"),
        ({"op": "truncated_normal", "dtype": "float16"}, "dtype", "bfloat16"),
        ({"op": "truncated_normal", "attrs": {"std": 0}}, "attrs.std", "nonzero"),
        ({"op": "truncated_normal", "attrs": {"mean": "inf"}}, "attrs.mean", "finite"),
        ({"op": "log_normal", "dtype": "float64", "attrs": {"std": 1e39}}, "attrs.std", "float32"),
        ({"op": "uniform", "attrs": {"low": 3e38, "high": -3e38}}, "attrs.high", "overflows"),
        ({"op": "randint", "attrs": {"high": 2**31}}, "attrs.high", "int32; got 2147483648"),
        ({"op": "randint", "attrs": {"low": -(2**31) - 1, "high": 0}}, "attrs.low", "int32"),
        ({"op": "bernoulli", "dtype": "bool", "attrs": {"p": 0.5}}, "dtype", "float64"),
        ({"op": "bernoulli", "dtype": "float64", "x": [0.5] * 4}, "dtype", "dtype of x"),
        ({"op": "normal", "seed2": 1}, "seed2", "paddle"),
    ],
)
def test_refusals(server, fields, field, words):
    problem = server.refusal(**PADDLE, shape=[4], **fields)
    assert problem["field"] == field
    assert words in problem["detail"]
