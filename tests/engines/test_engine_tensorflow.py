"""What the recorded vectors cannot show of the three TensorFlow engines."""

import random

import numpy as np
import pytest
from engine_parts import assert_parts_match_whole
from seedbed import Client, Generator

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


# What TensorFlow 2.19.1 gives for tf.random.normal([3]).
FIRST_AFTER_42 = [0.32746851444244385, -0.8426257967948914, 0.31943368911743164]
SECOND_AFTER_42 = [0.08422458171844482, -0.8609037399291992, 0.37812304496765137]
SEED_1_ALONE = [-0.8113182187080383, 1.4845987558364868, 0.06532937288284302]
NORMAL = {"engine": "tensorflow", "op": "normal", "shape": 3}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"seed": 42}, FIRST_AFTER_42),
        ({"seed": 42, "after": [EARLIER]}, SECOND_AFTER_42),
        ({"seed": 42, "after": [{"op": "uniform", "shape": 0}]}, SECOND_AFTER_42),
        ({"seed2": 1}, SEED_1_ALONE),
    ],
)
def test_a_seed_that_is_left_out_is_left_out_in_tensorflow(server, fields, expected):
    assert server.tensor(**NORMAL, **fields).tolist() == expected


def test_earlier_calls_without_a_seed_are_only_counted(server):
    def identity(**fields):
        inferred = server.post("/v1/infer", {**NORMAL, "seed": 42, **fields}).json()
        return inferred["url"], inferred["etag"]

    after = [{**EARLIER, "dtype": "float64", "repeat": 3}, {"op": "uniform", "shape": 9}]
    assert identity(after=after) == identity(key_path=[{"unseeded_op": 4}])
    assert identity() == identity(**UNSEEDED) != identity(seed2=0)


def test_draws_follow_the_calls_without_a_seed(server):
    draws = [{"name": "a"}, {"name": "b"}, {"repeat": 5}, {"name": "c"}]
    body = server.post("/v1/bundle", {**NORMAL, "seed": 42, "draws": draws}).body
    eighth = server.tensor(**NORMAL, seed=42, key_path=[{"unseeded_op": 7}]).tolist()
    values = np.frombuffer(body[-36:], np.float32).tolist()
    assert values == FIRST_AFTER_42 + SECOND_AFTER_42 + eighth


def test_a_negative_seed_keeps_its_sign_in_the_url_and_its_etag(server):
    inferred = server.post("/v1/infer", {**NORMAL, "seed": -1, "seed2": -2}).json()
    assert "&seed=-1&seed2=-2&" in inferred["url"]
    assert (inferred["seed"], inferred["seed2"]) == ("-1", "-2")
    assert server.get(inferred["url"]).headers["ETag"] == inferred["etag"]
    assert inferred["etag"] == '"1c5a67c4accb20cbc2c98ea89f2212c3"'


def test_the_default_minval_leaves_a_zero_negative(server):
    request = {"engine": "tf", "op": "uniform", "dtype": "float16", "shape": 9999, "seed": 1}
    for attrs, is_negative in ({"high": -1}, True), ({"low": 0, "high": -1}, False):
        values = server.tensor(**request, attrs=attrs)
        assert set(np.signbit(values[values == 0])) == {is_negative}
    assert "low=0" in server.refusal(**request, attrs={"high": -1e-9})["detail"]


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
        ({"seed2": 0, "after": [{**EARLIER, "shape": [2**60], "repeat": 16}]}, "after", "2^64"),
        ({"after": [{**EARLIER, "repeat": 100_000}]}, "after", "100000"),
        ({"seed": str(2**64 - 1)}, "seed", "write -1"),
        ({"seed2": str(2**63)}, "seed2", "below 2^63"),
        ({"engine": "tensorflow-stateless", "seed": [1, 2**63]}, "seed", "below 2^63"),
        ({"engine": "tensorflow-stateless", "seed": 2**64 - 1}, "seed", "write -1"),
        ({"engine": "tensorflow-stateless", "after": [EARLIER]}, "after", "after"),
        ({"engine": "tensorflow-stateless", "seed": [1, 2, 3]}, "seed", "seed"),
        ({"engine": "tensorflow-generator", "seed2": 1}, "seed2", "seed2"),
    ],
)
def test_refusals_of_seeds(server, change, field, reason):
    problem = server.refusal(**{"engine": "tensorflow", "op": "normal", "shape": [3], **change})
    assert problem["field"] == field
    assert reason in problem["detail"]


@pytest.mark.parametrize("earlier", [[], [{**EARLIER, "repeat": 2}, EARLIER]])
def test_pythons_generator_counts_on_from_after(server, earlier):
    generator = Generator("tf", 42, client=Client(server.url), after=earlier)
    for call in range(3):
        path = [{"unseeded_op": call + (3 if earlier else 0)}]
        expected = server.tensor(**NORMAL, seed=42, key_path=path)
        np.testing.assert_array_equal(generator.tensor("normal", 3), expected)


def test_pythons_generator_has_tensorflows_default_seed(server):
    generator = Generator("tf", seed2=1, client=Client(server.url))
    assert generator.tensor("normal", 3).tolist() == SEED_1_ALONE


def test_a_stored_url_with_a_negative_stateless_seed_still_works(server):
    start = "/v1/tensor?op=normal&shape=4&dtype=float32&engine=tensorflow-stateless&seed="
    pair, stored = server.get(start + "[1,-2]"), server.get(f"{start}1&seed2={2**64 - 2}")
    assert (stored.status, stored.body) == (200, pair.body)
    assert stored.headers["ETag"] == pair.headers["ETag"]
    assert "seed2=-2&" in server.get(start.replace("tensor", "infer", 1) + "[1,-2]").json()["url"]
