"""seedbed.Generator, over HTTP and in process alike."""

import copy
import itertools
import random

import cuda_reference
import numpy as np
import pytest
from python_sources import same
from seedbed import Generator, SeedbedError

# Odd counts leave a normal or half a word held back, across draws of other kinds.
PROGRAM = [
    {"op": "normal", "shape": 3},
    {"op": "randint", "shape": 3, "attrs": {"high": 10}},
    {"op": "uniform", "shape": 700, "slice": "5:9"},
    {"op": "normal", "shape": 0},
    {"op": "normal", "shape": 5},
    {"op": "randint", "shape": 2, "attrs": {"high": 10}},
    {"op": "normal", "shape": 100},
    {"op": "normal", "shape": 5},
    {"op": "normal", "shape": 2},
]


def test_generator_equals_after_under_every_engine_that_has_one(source, server):
    tested = []
    for engine in server.get("/v1/engines").json()["engines"]:
        seeding = {"engine": engine["name"], "seed": 7}
        seeding |= {"seed2": 1} if engine["name"] == "tensorflow" else {}
        offered = {row["op"] for row in engine["ops"]}
        program = [draw for draw in PROGRAM if draw["op"] in offered]
        earlier = [{k: v for k, v in draw.items() if k != "slice"} for draw in program]
        generator = Generator(client=source, **seeding)
        if engine["after"]:
            tested.append(engine["name"])
            for index, draw in enumerate(program):
                expected = server.tensor(**seeding, **draw, after=earlier[:index])
                assert same(copy.copy(generator).tensor(**draw), expected), (seeding, index)
                assert same(generator.tensor(**draw), expected), (seeding, index)
        elif engine["name"] in ("philox", "ars"):  # each draw takes the next stream
            for index, draw in enumerate(program):
                expected = server.tensor(**seeding, **draw, seed2=index)
                assert same(generator.tensor(**draw), expected), (seeding, index)
        else:
            with pytest.raises(SeedbedError, match=engine["name"]) as caught:
                generator.tensor("normal", 2)
            assert (caught.value.status, caught.value.field) == (422, "engine")
    assert {"torch", "torch-cuda", "numpy", "python"} < set(tested)


def test_generator_follows_numpys_through_many_draws(source):
    ours, theirs = Generator("numpy", 1, client=source), np.random.default_rng(1)
    for count in itertools.islice(itertools.cycle([1, 2, 3]), 100):
        assert same(ours.tensor("normal", count), theirs.standard_normal(count))


def test_generator_starts_where_told_and_a_refusal_does_not_move_it(source):
    theirs = random.Random(5)
    theirs.random()
    ours = Generator("python", 5, after=[{"op": "uniform", "shape": 1}], client=source)
    for _ in range(3):
        with pytest.raises(SeedbedError):
            ours.tensor("uniform", -2)
        assert ours.tensor("uniform", ()) == theirs.random()
    with pytest.raises(TypeError, match="seed belongs to the generator"):
        ours.tensor("uniform", 1, seed=2)
    with pytest.raises(TypeError, match="engine comes first"):
        Generator(42, client=source)
    with pytest.raises(TypeError, match="dtype belongs to a draw"):
        Generator("torch", 0, dtype="float64", client=source)


@pytest.mark.parametrize(
    ("count", "dtype", "bounds"),
    [
        (1, "float32", {}),
        (5000, "bfloat16", {}),
        (3001, "float64", {"low": 0, "high": 1}),
    ],
)
def test_a_cards_generator_goes_on_after_every_round_of_a_truncated_normal(
    source, count, dtype, bounds
):
    card = {"multiprocessors": 3, "threads": 512}
    ours = Generator("torch-cuda", 3, device=card, offset=8, client=source)
    theirs = cuda_reference.Generator(3, card, offset=8)
    for cut in {}, {"slice": ":1"}:
        got = ours.tensor("truncated_normal", count, dtype=dtype, **bounds, **cut)
        assert same(
            got, theirs.truncated_normal(count, dtype, np.arange(count), **bounds)[: got.size]
        )
        expected = theirs.uniform(4, "float32", np.arange(4))
        assert same(copy.copy(ours).tensor("uniform", 4), expected)
        assert same(ours.tensor("uniform", 4), expected)


def test_rounds_are_counted_over_several_steps(source):
    ours, rounds = (Generator("torch-cuda", 3, device="A100", client=source) for _ in range(2))
    expected = rounds.tensor("normal", 800_000)
    while (outside := abs(expected) > 2).any():
        expected = np.where(outside, rounds.tensor("normal", 800_000), expected)
    assert same(ours.tensor("truncated_normal", 800_000), expected)
    assert same(ours.tensor("uniform", 4), rounds.tensor("uniform", 4))


def test_counting_those_rounds_is_within_the_limit_on_replays(source):
    generator = Generator("torch-cuda", 3, device="A100", client=source)
    with pytest.raises(SeedbedError, match="max-replay-draws"):
        generator.tensor("truncated_normal", 2**50, slice=0)
    assert generator.tensor("truncated_normal", 2**50, std=0.02, slice=":1").size == 1


def test_tensorflow_generator_counts_the_calls_without_a_seed(source):
    generator = Generator("tf", 3, client=source)
    for call in range(3):
        expected = source.tensor("normal", 4, engine="tf", seed=3, key_path=[{"unseeded_op": call}])
        assert same(generator.tensor("normal", 4), expected)
        generator = copy.copy(generator)


@pytest.mark.parametrize("ten", ["010", "0xA", "1e1", 10.0])
def test_a_generator_counts_on_from_any_spelling_of_a_number(source, ten):
    generator = Generator("philox", seed2=ten, client=source)
    generator.tensor("normal", 4)
    assert same(generator.tensor("normal", 4), source.tensor("normal", 4, seed2=11))


def test_philox_generator_takes_stream_after_stream(source):
    generator = Generator("philox", 3, client=source)
    for stream in range(3):
        assert same(generator.tensor("normal", 4), source.tensor("normal", 4, seed=3, seed2=stream))
