"""The mindspore engine, beyond its recorded vectors."""

import numpy as np
import pytest
from engine_parts import assert_parts_match_whole

MS = {"engine": "mindspore"}
INITIALIZERS = ["uniform", "normal", "truncated_normal"]


def symmetric(square):
    return {"low": -(square**0.5), "high": square**0.5}


# From MindSpore's EmbeddingExt docstring and its test_variancescaling, all after set_seed(0).
@pytest.mark.parametrize(
    ("index", "op", "attrs", "printed"),
    [
        (
            0,
            "normal",
            {"std": 1},
            "-0.49091062 -0.42302188 -1.4807187 0.6712398 0.5407775 1.0317237",
        ),
        (0, "uniform", symmetric(1), "0.49535394 -0.03666719 0.23151064 -0.08424897 0.39260703"),
        (1, "normal", {"std": 0.5**0.5}, "1.2710124 1.2299923e-3 -1.1589712 1.1465757 -0.22482322"),
        (2, "uniform", symmetric(2), "1.2023407 -0.9182362 0.20436235 0.8581208 1.0288558"),
        (3, "uniform", symmetric(3.6), "1.2470493 -1.0861205 -1.1339132 -0.07604776 -1.8196303"),
    ],
)
def test_published_values(server, index, op, attrs, printed):
    expected = np.array(printed.split(), np.float32)
    path = [{"initializer": index}]
    values = server.tensor(**MS, op=op, shape=[len(expected)], attrs=attrs, key_path=path)
    np.testing.assert_allclose(values, expected, rtol=0, atol=1e-8)


@pytest.mark.parametrize("op", [*INITIALIZERS, "standard_normal", "random_normal"])
def test_parts_match_the_whole(isa_server, op):
    assert_parts_match_whole(isa_server, **MS, op=op, seed=42)


@pytest.mark.parametrize("op", INITIALIZERS)
@pytest.mark.parametrize(("seed", "index"), [(0, 0), (42, 312), (2**32 - 1, 99_999)])
def test_an_initializer_takes_its_seed_from_numpy(server, op, seed, index):
    key = int(np.random.RandomState(seed).randint(1, 2**63, index + 1, np.int64)[-1])
    attrs = symmetric(1) if op == "uniform" else {"std": 0.01}
    request = {**MS, "op": op, "shape": [9], "attrs": attrs}
    derived = server.tensor(**request, seed=seed, key_path=[{"initializer": index}])
    assert derived.tobytes() == server.tensor(**request, seed=key).tobytes()


@pytest.mark.parametrize("first", [2**34 - 3, 2**50 + 1])
def test_uniform_reaches_distant_words(isa_server, first):
    request = {"shape": [2**51], "seed": 7, "slice": f"{first}:{first + 9}"}
    words = isa_server.tensor(**request, op="bits", seed2=7)
    values = isa_server.tensor(**request, **MS, op="uniform")
    assert values.tobytes() == (words / 2**32).astype(np.float32).tobytes()


@pytest.mark.parametrize(("mean", "scale"), [(0, 1), (0, 0.3), (5, 1), (5, 0.3), (0, 0)])
def test_random_normal_multiplies_and_then_adds(server, mean, scale):
    request = {**MS, "shape": [101], "seed": 10}
    expected = server.tensor(**request, op="standard_normal", seed2=10) * np.float32(scale)
    if mean:
        expected += np.float32(mean)
    values = server.tensor(**request, op="random_normal", attrs={"mean": mean, "scale": scale})
    assert values.tobytes() == expected.tobytes()


FIRST = [{"initializer": 0}]


@pytest.mark.parametrize(
    ("fields", "field", "words"),
    [
        ({"op": "LogNormalReverse"}, "op", "cannot be seeded"),
        ({"op": "StandardNormal"}, "seed", "seeds 0, 0"),
        ({"op": "random_normal"}, "seed", "seeds 0, 0"),
        ({"op": "standard_normal", "seed": -1}, "seed", "2^63 - 1"),
        ({"op": "standard_normal", "seed2": str(2**63)}, "seed2", "2^63 - 1"),
        ({"op": "standard_normal", "seed": 1, "key_path": FIRST}, "key_path", "mindspore"),
        ({"op": "random_normal", "seed": 1, "attrs": {"scale": "inf"}}, "attrs.scale", "finite"),
        ({"op": "random_normal", "seed": 1, "attrs": {"scale": 1e-39}}, "attrs.scale", "1e-27"),
        ({"op": "random_normal", "seed": 1, "attrs": {"mean": -1e-30}}, "attrs.mean", "1e-27"),
        ({"op": "normal", "seed2": 1}, "seed2", "mindspore"),
        ({"op": "normal", "dtype": "float64"}, "dtype", "float32"),
        ({"op": "normal", "attrs": {"mean": 1e39}}, "attrs.mean", "finite"),
        ({"op": "normal", "attrs": {"std": -1}, "key_path": FIRST}, "attrs.std", "at least 0"),
        ({"op": "truncated_normal", "attrs": {"sigma": 1e-50}}, "attrs.std", "above 0"),
        ({"op": "uniform", "attrs": {"high": "inf"}}, "attrs.high", "finite"),
        ({"op": "Normal", "key_path": FIRST}, "attrs.std", "std=0.01"),
        ({"op": "TruncatedNormal", "key_path": FIRST}, "attrs.std", "std=0.01"),
        ({"op": "Uniform", "key_path": FIRST}, "attrs.low", "low=-0.07 and high=0.07"),
        ({"op": "uniform", "attrs": {"low": -1}, "key_path": FIRST}, "attrs.high", "0.07"),
        ({"op": "uniform", "seed": 2**32, "key_path": FIRST}, "seed", "4294967295"),
        ({"op": "uniform", "key_path": [{"initializer": 100_000}]}, "key_path", "limit of 100000"),
        ({"op": "uniform", "key_path": FIRST * 2}, "key_path", "one step"),
        ({"op": "uniform", "key_path": [{"fold_in": 1}]}, "key_path", "one step"),
        ({"op": "uniform", "key_path": [{"spawn": 1}]}, "key_path", "one step"),
        ({"op": "uniform", "key_path": [{"unseeded_op": 1}]}, "key_path", "one step"),
    ],
)
def test_refusals(server, fields, field, words):
    problem = server.refusal(**MS, shape=[4], **fields)
    assert problem["field"] == field
    assert words in problem["detail"]
