"""What the recorded vectors leave open for the numpy and numpy-legacy engines."""

import numpy as np
import pytest

ENGINES = ["numpy", "numpy-legacy"]
SHARED = [
    {"op": "uniform", "dtype": "float64", "attrs": {"low": -1, "high": 3}},
    {"op": "normal", "dtype": "float64"},
    {"op": "log_normal", "dtype": "float64"},
    {"op": "exponential", "dtype": "float64", "attrs": {"scale": 3}},
    {"op": "randint", "dtype": "bool", "attrs": {"high": 2}},
    {"op": "randint", "dtype": "uint8", "attrs": {"high": 256}},
    {"op": "randint", "dtype": "int8", "attrs": {"low": -90, "high": 41}},
    {"op": "randint", "dtype": "int16", "attrs": {"high": 1024}},
    {"op": "randint", "dtype": "int32", "attrs": {"high": 1000}},
    {"op": "randint", "dtype": "int64", "attrs": {"high": 2**32}},
    {"op": "randint", "dtype": "int64", "attrs": {"high": 2**40}},
    {"op": "randint", "dtype": "int64", "attrs": {"high": 3 * 2**61}},
    {"op": "permutation", "dtype": "int64"},
]
DRAWS = [(engine, draw) for engine in ENGINES for draw in SHARED] + [
    ("numpy", {"op": "uniform", "dtype": "float32"}),
    ("numpy", {"op": "normal", "dtype": "float32"}),
    ("numpy", {"op": "exponential", "dtype": "float32"}),
]
# Leaves Generator with half a word, and RandomState with a spare normal.
ODD_STATE = [{"op": "randint", "shape": 1, "attrs": {"high": 8}}, {"op": "normal", "shape": 1}]

every_draw = pytest.mark.parametrize(
    ("engine", "draw"), DRAWS, ids=[f"{e}-{d['op']}-{d['dtype']}" for e, d in DRAWS]
)


def drawn(server, engine, **request):
    return server.tensor(**{"engine": engine, "seed": 42, **request})


@pytest.mark.parametrize(
    ("engine", "uniform", "normal", "integers", "order"),
    [
        ("numpy", 0.77395605, 0.30471708, [8, 77, 65, 43, 43], [5, 6, 0, 7, 3, 2, 4, 9, 1, 8]),
        (
            "numpy-legacy",
            0.37454012,
            0.49671415,
            [51, 92, 14, 71, 60],
            [8, 1, 5, 0, 7, 2, 9, 4, 3, 6],
        ),
    ],
)
def test_the_numbers_that_seed_42_is_known_for(server, engine, uniform, normal, integers, order):
    assert round(drawn(server, engine, op="uniform", shape=1).item(), 8) == uniform
    assert round(drawn(server, engine, op="normal", shape=1).item(), 8) == normal
    assert drawn(server, engine, op="randint", shape=5, attrs={"high": 100}).tolist() == integers
    assert drawn(server, engine, op="permutation", shape=10).tolist() == order


@every_draw
def test_a_slice_is_that_part_of_the_whole(server, engine, draw):
    request = {**draw, "shape": 5003, "after": ODD_STATE}
    whole = drawn(server, engine, **request)
    for start, stop in [(0, 1), (1, 2), (3, 1500), (1024, 1030), (1025, 5003), (4999, 5003)]:
        part = drawn(server, engine, **request, slice=f"{start}:{stop}")
        assert part.tobytes() == whole[start:stop].tobytes(), (start, stop)


@every_draw
def test_columns_are_those_of_the_whole(server, engine, draw):
    if draw["op"] == "permutation":
        assert server.refusal(engine=engine, **draw, shape=[7, 5])["field"] == "shape"
        return
    for shape in ([70, 5], [7, 2051]):
        whole = drawn(server, engine, **draw, shape=shape)
        part = drawn(server, engine, **draw, shape=shape, slice=":,1:4")
        assert part.tobytes() == whole[:, 1:4].tobytes()


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("op", ["uniform", "normal", "permutation"])
def test_a_range_is_that_part_of_the_body(server, engine, op):
    target = f"/v1/tensor?engine={engine}&op={op}&shape=300007&seed=5"
    whole = server.get(target).body
    for start in (3, 700001, len(whole) - 61):
        answer = server.get(target, {"Range": f"bytes={start}-"})
        assert (answer.status, answer.body) == (206, whole[start:])


@every_draw
def test_repeat_is_the_draw_listed_again(server, engine, draw):
    earlier = {**draw, "shape": [1037]}
    last = {"op": "randint", "shape": 9, "attrs": {"high": 2**30}}
    repeated = drawn(server, engine, **last, after=[{**earlier, "repeat": 3}]).tobytes()
    assert repeated == drawn(server, engine, **last, after=[earlier] * 3).tobytes()
    assert repeated != drawn(server, engine, **last, after=[earlier] * 2).tobytes()


def test_half_a_word_waits_through_whole_words(server):
    single = {"op": "uniform", "dtype": "float32"}
    pair = drawn(server, "numpy", **single, shape=2)
    earlier = [{**single, "shape": 1}, {"op": "uniform", "shape": 2**40}]
    assert drawn(server, "numpy", **single, shape=1, after=earlier)[0] == pair[1]


def test_a_spare_normal_waits_through_other_draws(server):
    pair = drawn(server, "numpy-legacy", op="normal", shape=2)
    earlier = [{"op": "log_normal", "shape": 1}, {"op": "permutation", "shape": 50}]
    assert drawn(server, "numpy-legacy", op="normal", shape=1, after=earlier)[0] == pair[1]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_range_of_one_draws_nothing(server, engine):
    constant = {"op": "randint", "shape": 2000, "attrs": {"low": 7, "high": 8}}
    assert set(drawn(server, engine, **constant).tolist()) == {7}
    later = drawn(server, engine, op="uniform", shape=3, after=[constant])
    assert later.tobytes() == drawn(server, engine, op="uniform", shape=3).tobytes()


def test_a_far_slice_is_where_numpy_advances_to(server):
    far = 10**17 + 1
    expected = np.random.Generator(np.random.PCG64(42).advance(far)).random(5)
    part = drawn(server, "numpy", op="uniform", shape=2**60, slice=f"{far}:{far + 5}")
    assert part.tobytes() == expected.tobytes()


def test_a_legacy_jump_lands_where_replay_does(isa_server):
    expected = np.random.RandomState(42).rand(5_000_001)[-400:]
    part = drawn(isa_server, "numpy-legacy", op="uniform", shape=5_000_001, slice="-400:")
    assert part.tobytes() == expected.tobytes()


@pytest.mark.parametrize("engine", ENGINES)
def test_only_integers_without_rejection_jump(server, engine):
    far = {"op": "randint", "shape": 2**50, "slice": "-9:"}
    assert len(set(drawn(server, engine, **far, attrs={"high": 2**30}).tolist())) == 9
    assert str(2**32) in server.refusal(engine=engine, **far, attrs={"high": 1000})["detail"]


@pytest.mark.parametrize(
    "seed", [2**64, 2**256 - 1, [0], [5, 0], [3, 2**127], [*range(200)]], ids=type
)
@pytest.mark.parametrize("children", [[], [0], [2**40, 3]], ids=str)
def test_wide_listed_and_spawned_seeds(server, seed, children):
    expected = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=children)).random(3)
    path = {"key_path": [{"spawn": child} for child in children]} if children else {}
    assert drawn(server, "numpy", op="uniform", shape=3, seed=seed, **path).tolist() == [*expected]


@pytest.mark.parametrize("seed", [[42], [0, 2**32 - 1], [*range(200)]], ids=len)
def test_a_legacy_list_is_a_key_even_of_one_number(server, seed):
    expected = np.random.RandomState(seed).rand(3)
    assert drawn(server, "numpy-legacy", op="uniform", shape=3, seed=seed).tolist() == [*expected]


def test_an_offset_counts_the_generators_words(server):
    expected = np.random.Generator(np.random.PCG64(42).advance(2**64 - 1)).random(3)
    far = drawn(server, "numpy", op="uniform", shape=3, offset=str(2**64 - 1))
    assert far.tolist() == [*expected]
    sliced = drawn(server, "numpy-legacy", op="uniform", shape=2**50 + 3, slice="-3:")
    assert [*drawn(server, "numpy-legacy", op="uniform", shape=3, offset=2**51)] == [*sliced]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_exponentials_reach_every_layer_of_the_ziggurat(server, dtype):
    expected = np.random.default_rng(42).standard_exponential(1_000_000, dtype)
    values = drawn(server, "numpy", op="exponential", shape=1_000_000, dtype=dtype)
    assert values.tobytes() == expected.tobytes()


@pytest.mark.parametrize("engine", ENGINES)
def test_scale_is_taken_as_given_and_not_through_its_inverse(server, engine):
    assert 1 / (1 / 49) != 49
    numpy = np.random.default_rng if engine == "numpy" else np.random.RandomState
    for attrs, scale in [({"scale": 49}, 49), ({"rate": 49}, 1 / 49)]:
        values = drawn(server, engine, op="exponential", shape=99, attrs=attrs)
        assert values.tobytes() == numpy(42).exponential(scale, 99).tobytes()


def test_only_legacy_takes_bounds_in_reverse(server):
    request = {"op": "uniform", "shape": 50, "attrs": {"low": 2, "high": 1}}
    expected = np.random.RandomState(42).uniform(2, 1, 50)
    assert drawn(server, "numpy-legacy", **request).tobytes() == expected.tobytes()
    assert server.refusal(engine="numpy", **request)["field"] == "attrs.high"


@pytest.mark.parametrize(
    ("engine", "fields", "field", "reason"),
    [
        ("numpy", {"op": "uniform", "attrs": {"low": "-inf"}}, "attrs.low", "finite"),
        (
            "numpy",
            {"op": "uniform", "attrs": {"low": -1e308, "high": 1e308}},
            "attrs.high",
            "finite",
        ),
        (
            "numpy",
            {"op": "uniform", "dtype": "float32", "attrs": {"high": 2}},
            "attrs.high",
            "float64",
        ),
        (
            "numpy",
            {"op": "normal", "dtype": "float32", "attrs": {"std": 2}},
            "attrs.std",
            "float64",
        ),
        ("numpy", {"op": "normal", "attrs": {"std": -1}}, "attrs.std", "at least 0"),
        ("numpy", {"op": "normal", "attrs": {"std": -0.0}}, "attrs.std", "minus sign"),
        ("numpy", {"op": "log_normal", "attrs": {"std": "inf"}}, "attrs.std", "finite"),
        ("numpy", {"op": "normal", "attrs": {"mean": "inf", "std": 1e308}}, "attrs.mean", "finite"),
        ("numpy", {"op": "truncated_normal"}, "op", "log_normal"),
        ("numpy-legacy", {"op": "normal", "dtype": "float32"}, "dtype", "float64"),
        ("numpy-legacy", {"op": "normal", "seed": 2**32}, "seed", "4294967295"),
        ("numpy-legacy", {"op": "normal", "seed": -1}, "seed", "4294967295"),
        ("numpy-legacy", {"op": "normal", "seed": [1, 2**32]}, "seed", "number 1"),
        ("numpy-legacy", {"op": "normal", "seed": [-1]}, "seed", "number 0"),
        ("numpy-legacy", {"op": "normal", "key_path": [{"spawn": 0}]}, "key_path", "key_path"),
        ("numpy", {"op": "normal", "seed": [1, -1]}, "seed", "negative"),
        ("numpy", {"op": "normal", "seed": str(-(2**70))}, "seed", "negative"),
        ("numpy", {"op": "normal", "key_path": [{"fold_in": 0}]}, "key_path[0].fold_in", "spawn"),
        ("numpy", {"op": "exponential", "attrs": {"rate": 1e-310}}, "attrs.rate", "finite"),
        (
            "numpy",
            {"op": "exponential", "dtype": "float32", "attrs": {"scale": 2}},
            "attrs",
            "float64",
        ),
        ("numpy", {"op": "randint", "dtype": "float32", "attrs": {"high": 5}}, "dtype", "int64"),
    ],
)
def test_refusals_give_the_reason(server, engine, fields, field, reason):
    problem = server.refusal(engine=engine, shape=20, **fields)
    assert problem["field"] == field
    assert reason in problem["detail"]
