"""What the recorded vectors cannot show of the two JAX engines."""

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
    {"op": "bernoulli", "attrs": {"p": 0.4}},
    {"op": "randint", "attrs": {"low": -7, "high": 1000}},
    {"op": "bits"},
]


def threefry(key, counter):
    """Threefry-2x32-20, from the paper."""
    mask = 2**32 - 1
    schedule = [*key, key[0] ^ key[1] ^ 0x1BD11BDA]
    a, b = (counter >> 32) + key[0], (counter & mask) + key[1]
    for group in range(1, 6):
        for turn in (13, 15, 26, 6) if group % 2 else (17, 29, 16, 24):
            a, b = (a + b) & mask, b & mask
            b = (b << turn & mask | b >> 32 - turn) ^ a
        a, b = a + schedule[group % 3], b + schedule[(group + 1) % 3] + group
    return a & mask, b & mask


def test_the_reference_threefry_gives_the_published_answers():
    assert threefry((0, 0), 0) == (0x6B200159, 0x99BA4EFE)
    assert threefry((0x13198A2E, 0x03707344), 0x243F6A8885A308D3) == (0xC4923A9C, 0x483DF7A0)


@pytest.mark.parametrize("edge", [2**31, 2**32, 2**34, 2**60 - 50])
def test_elements_beyond_what_jax_could_hold(isa_server, edge):
    far = {"engine": "jax", "seed": 42, "shape": [2**60], "slice": f"{edge - 50}:{edge + 50}"}
    words = [threefry((0, 42), i) for i in range(edge - 50, edge + 50)]
    assert isa_server.tensor(op="bits", **far).tolist() == [a ^ b for a, b in words]
    fractions = [((a << 32 | b) >> 12) * 2.0**-52 for a, b in words]
    assert isa_server.tensor(op="uniform", dtype="float64", **far).tolist() == fractions


@pytest.mark.parametrize("draw", DRAWS, ids=str)
def test_slices_and_ranges_are_parts_of_the_whole(isa_server, draw):
    assert_parts_match_whole(isa_server, engine="jax", seed=5, **draw)


@pytest.mark.parametrize("dtype", FLOATS)
def test_slices_and_ranges_in_the_old_layout(isa_server, dtype):
    assert_parts_match_whole(isa_server, engine="jax-0.4", seed=5, op="uniform", dtype=dtype)


@pytest.mark.parametrize("size", [2**32 - 2, 2**32 - 3])
def test_the_old_layout_pairs_the_halves_of_its_largest_tensors(server, size):
    half = (size + 1) // 2
    large = {"engine": "jax-0.4", "op": "bits", "seed": 42, "shape": size}
    last = threefry((0, 42), (half - 1) << 32 | (0 if size % 2 else size - 1))
    middle = server.tensor(**large, slice=f"{half - 1}:{half + 1}")
    assert middle.tolist() == [last[0], threefry((0, 42), half)[1]]
    assert (
        server.tensor(**large, slice="-1") == threefry((0, 42), size - 1 - half << 32 | size - 1)[1]
    )


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_bernoulli_compares_each_of_x_with_the_uniform_draw(isa_server, dtype):
    x = np.random.default_rng(0).random((67, 31)).astype(dtype)
    seeded = {"engine": "jax", "seed": 2**40 + 5}
    expected = isa_server.tensor(op="uniform", shape=x.shape, dtype=dtype, **seeded) < x
    request = {"op": "bernoulli", "x": {"dtype": dtype, "data": x.tolist()}, **seeded}
    np.testing.assert_array_equal(isa_server.tensor(**request), expected, strict=True)
    np.testing.assert_array_equal(isa_server.tensor(**request, slice=":,29:"), expected[:, 29:])


def test_a_permutation_is_stable_sorts_by_the_bits_of_split_keys(server):
    n = 400_003
    order, path, ties = np.arange(n), [], 0
    for _ in range(2):
        keys = server.tensor(engine="jax", op="bits", shape=n, key_path=[*path, {"split": [2, 1]}])
        order = order[np.argsort(keys, kind="stable")]
        path.append({"split": [2, 0]})
        ties += n - len(np.unique(keys))
    assert ties > 0
    request = {"engine": "jax", "op": "permutation", "shape": n}
    np.testing.assert_array_equal(server.tensor(**request), order)
    np.testing.assert_array_equal(server.tensor(**request, slice="-5:"), order[-5:])


def test_defaults_are_those_of_jax(server):
    def inferred(**request):
        return server.inferred(engine="jax", shape=[3], **request)

    assert inferred(op="normal")["dtype"] == "float32"
    assert inferred(op="randint", attrs={"high": 5})["dtype"] == "int32"
    assert inferred(op="permutation")["dtype"] == "int32"
    assert inferred(op="bernoulli", attrs={"p": 0.5})["dtype"] == "bool"
    assert inferred(op="normal", dtype="float64")["libm"]
    assert not inferred(op="uniform", dtype="float64").get("libm")


@pytest.mark.parametrize(
    ("change", "field", "reason"),
    [
        ({"attrs": {"std": 0.02}}, "attrs.std", "take no std"),
        ({"op": "truncated_normal", "attrs": {"mean": 1}}, "attrs.mean", "take no mean"),
        ({"op": "uniform", "attrs": {"low": "-inf"}}, "attrs.low", "finite"),
        ({"op": "uniform", "dtype": "float16", "attrs": {"high": 7e4}}, "attrs.high", "finite"),
        ({"op": "uniform", "attrs": {"low": -3e38, "high": 3e38}}, "attrs.high", "high - low"),
        ({"op": "randint", "attrs": {"high": 2**31}}, "attrs.high", "2147483647"),
        ({"op": "randint", "dtype": "int64", "attrs": {"high": 5}}, "dtype", "int32"),
        ({"op": "log_normal"}, "op", "truncated_normal"),
        ({"op": "permutation", "shape": [2**27 + 1]}, "shape", "134217728"),
        ({"seed2": 1}, "seed2", "seed2"),
        ({"after": [{"op": "normal", "shape": [1]}]}, "after", "after"),
        ({"key_path": [{"fold_in": 1}, {"split": [2, 2]}]}, "key_path[1].split", "2"),
        ({"key_path": [{"fold_in": 2**32}]}, "key_path[0].fold_in", "4294967295"),
        ({"key_path": [{"initializer": 0}]}, "key_path[0].initializer", "split, fold_in and flax"),
        ({"key_path": [{"spawn": 0}]}, "key_path[0].spawn", "split, fold_in and flax"),
        ({"key_path": [{"unseeded_op": 0}]}, "key_path[0].unseeded_op", "split, fold_in and flax"),
        ({"engine": "jax-0.4", "shape": [2**32 - 1], "slice": "0"}, "shape", "4294967294"),
        ({"engine": "jax-0.4", "key_path": [{"split": [2**31, 0]}]}, "key_path[0].split", "parts"),
    ],
)
def test_refusals(server, change, field, reason):
    problem = server.refusal(**{"engine": "jax", "op": "normal", "shape": [3], **change})
    assert problem["field"] == field
    assert reason in problem["detail"]


@pytest.mark.parametrize(
    ("draw", "refused", "taken"),
    [
        ({"op": "normal", "shape": [8]}, "0.7.0", "0.8.2"),
        ({"op": "truncated_normal", "shape": [32, 64]}, "0.8.1", "0.8.2"),
        ({"op": "exponential", "shape": [2]}, "0.5.3", "0.6.0"),
        ({"op": "exponential", "shape": [7], "dtype": "float64"}, "0.6.2", "0.7.0"),
        ({"op": "uniform", "shape": [9], "dtype": "bfloat16", "low": -1e-38}, "0.12.2", "0.12.1"),
    ],
)
def test_what_a_release_leaves_to_its_compiler_is_refused(server, draw, refused, taken):
    problem = server.refusal(engine="jax", version=refused, **draw)
    assert problem["field"] == "version"
    assert "machine" in problem["detail"]
    assert list(server.tensor(engine="jax", version=taken, **draw).shape) == draw["shape"]
