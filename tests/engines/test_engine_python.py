"""The python engine, beside the random module that runs these tests."""

import random

import pytest


def drawn(server, **request):
    return server.tensor(**{"engine": "python", "seed": 42, **request}).ravel().tolist()


@pytest.mark.parametrize("seed", [0, -1, 2**32, 2**64 - 1, -(2**63), 2**64, -(2**256) + 1])
def test_every_integer_seeds_as_in_python(server, seed):
    python = random.Random(seed)
    assert drawn(server, op="uniform", shape=3, seed=str(seed)) == [python.random() for _ in "abc"]


def test_a_negative_seed_has_another_etag_than_its_twos_complement(server):
    def etag(seed):
        request = {"engine": "python", "op": "uniform", "shape": 1, "seed": seed}
        return server.post("/v1/infer", request).json()["etag"]

    assert etag(-1) != etag(str(2**64 - 1))


@pytest.mark.parametrize("size", [1, 2, 6, 2**31, 2**32 - 1, 2**32, 2**40 + 1, 2**64 - 1, 2**64])
def test_randrange_and_the_words_that_it_leaves(server, size):
    python = random.Random(42)
    draw = {"op": "randint", "shape": 1100, "dtype": "uint64", "attrs": {"high": str(size)}}
    assert drawn(server, **draw) == [python.randrange(size) for _ in range(1100)]
    assert drawn(server, op="uniform", shape=1, after=[draw]) == [python.random()]


def test_shuffle_and_choice(server):
    python, order = random.Random(42), list(range(3000))
    python.shuffle(order)
    shuffle = {"op": "permutation", "shape": 3000}
    assert drawn(server, **shuffle) == order
    (index,) = drawn(server, op="randint", shape=1, attrs={"high": 3000}, after=[shuffle])
    assert order[index] == python.choice(order)


@pytest.mark.parametrize("earlier", [0, 1, 2, 1025])
@pytest.mark.parametrize("start", [0, 1, 2, 2049])
def test_gauss_keeps_its_second_value_through_other_draws_and_slices(server, earlier, start):
    python = random.Random(42)
    for _ in range(earlier):
        python.gauss()
    python.random()
    expected = [python.gauss(1, 3) for _ in range(4001)][start:]
    after = [{"op": "normal", "shape": earlier}, {"op": "uniform", "shape": 1}]
    request = {"op": "normal", "shape": 4001, "attrs": {"mean": 1, "std": 3}, "after": after}
    assert drawn(server, **request, slice=f"{start}:") == expected


@pytest.mark.parametrize(
    ("change", "field", "reason"),
    [
        ({"attrs": {"std": "inf"}}, "attrs.std", "finite"),
        ({"op": "uniform", "attrs": {"low": -1e308, "high": 1e308}}, "attrs.high", "high - low"),
        ({"dtype": "float32"}, "dtype", "float64"),
        ({"seed": [1, 2]}, "seed", "list"),
        ({"seed": str(2**256)}, "seed", "256"),
    ],
)
def test_refusals(server, change, field, reason):
    problem = server.refusal(**{"engine": "python", "op": "normal", "shape": [3], **change})
    assert problem["field"] == field
    assert reason in problem["detail"]
