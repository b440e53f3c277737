"""A framework's call gives that call's numbers, or is refused. `make oracle` makes every call."""

import importlib
import json
import random
from pathlib import Path

import numpy as np
import pytest


def values(server, **fields):
    return server.tensor(**fields).tolist()


@pytest.mark.parametrize("op", ["randint", "random.randint", "random.Random.randint"])
def test_pythons_randint_includes_b(server, op):
    python = random.Random(42)
    python.randint(0, 7)
    fields = {"engine": "python", "seed": 42, "op": op}
    drawn = values(
        server, **fields, shape=60, a=1, b=6, after={"op": op, "shape": 1, "a": 0, "b": 7}
    )
    assert drawn == [python.randint(1, 6) for _ in range(60)]
    assert values(server, **fields, shape=1, dtype="uint64", a=2**64 - 1, b=2**64 - 1) == [
        2**64 - 1
    ]


@pytest.mark.parametrize("given", [{}, {"mean": 3}, {"sigma": 3}])
@pytest.mark.parametrize(
    ("engine", "seeded"),
    [("numpy", np.random.default_rng), ("numpy-legacy", np.random.RandomState)],
)
def test_numpys_lognormal_has_numpys_defaults(server, engine, seeded, given):
    drawn = values(server, engine=engine, seed=42, op="log_normal", shape=9, **given)
    assert drawn == pytest.approx(seeded(42).lognormal(size=9, **given), rel=1e-14)


@pytest.mark.parametrize(
    ("engine", "spelled", "plain"),
    [
        ("python", "randint&a=1&b=6", "randint&low=1&high=7"),
        ("python", "random.randrange&start=1&stop=6", "randint&low=1&high=6"),
        ("numpy", "lognormal", "log_normal&mean=0&std=1"),
        ("numpy", "log_normal_", "log_normal"),
        ("torch", "log_normal_", "log_normal&mean=1&std=2"),
        ("torch", "torch.Tensor.bernoulli_", "bernoulli_scalar&p=0.5"),
        ("torch-cuda", "torch.nn.init.uniform_&b=3", "uniform&low=0&high=3"),
        ("jax", "jax.random.bernoulli", "bernoulli&p=0.5"),
        ("jax", "randn", "normal"),
        ("paddle", "paddle.uniform&max=3", "uniform&low=0&high=3"),
        ("tensorflow-stateless", "tf.random.stateless_normal", "normal"),
        ("philox", "np.ones", "ones&dtype=float64"),
        ("philox", "np.ones&dtype=int8", "ones&dtype=int8"),
        ("philox", "torch.zeros", "zeros"),
    ],
)
def test_a_call_is_its_plain_request(server, engine, spelled, plain):
    answer, expected = (
        server.get(f"/v1/tensor?engine={engine}&seed=3&shape=20&op={op}") for op in (spelled, plain)
    )
    assert expected.status == 200, expected.body
    assert (answer.body, answer.headers["ETag"]) == (expected.body, expected.headers["ETag"])


REFUSED = [
    ("philox", {"op": "torch.randn"}, "give engine torch"),
    ("jax", {"op": "torch.randn"}, "use op normal"),
    ("webui-nv", {"op": "torch.randn"}, "give engine torch"),
    ("numpy", {"op": "np.random.normal"}, "give engine numpy-legacy"),
    ("numpy", {"op": "np.random.default_rng(7).normal"}, "op normal"),
    ("numpy-legacy", {"op": "integers", "high": 9}, "give engine numpy,"),
    ("tensorflow-stateless", {"op": "tf.random.normal"}, "give engine tensorflow,"),
    ("tensorflow", {"op": "tf.random.Generator.normal"}, "give engine tensorflow-generator"),
    ("tensorflow", {"op": "stateless_normal"}, "give engine tensorflow-stateless"),
    ("tensorflow", {"op": "tf.keras.initializers.TruncatedNormal"}, "op truncated_normal"),
    ("jax", {"op": "jax.nn.initializers.normal"}, "op normal"),
    ("paddle", {"op": "paddle.nn.initializer.Uniform"}, "op uniform"),
    ("torch", {"op": "torch.distributions.LogNormal"}, "op log_normal"),
    ("torch", {"op": "torch.bernoulli", "p": 0.3}, "bernoulli_scalar"),
    ("torch", {"op": "torch.randn", "std": 2}, "op normal does"),
    ("mindspore", {"op": "ms.ops.randn"}, "standard_normal"),
    ("mindspore", {"op": "randn"}, "standard_normal"),
    ("mindspore", {"op": "ms.ops.standard_normal"}, "not among the calls"),
    ("paddle", {"op": "random_", "to": 9}, "paddle.randint"),
    ("python", {"op": "normalvariate"}, "random.gauss"),
    ("python", {"op": "random.randint", "low": 1, "high": 6}, "takes no low"),
    ("python", {"op": "randrange", "a": 1, "b": 6}, "give low and high"),
    ("philox", {"op": "randint", "a": 1, "b": 6}, "give low and high"),
    ("torch", {"op": "randint", "b": 6}, "give low and high"),
    ("python", {"op": "random.choice", "values": [1, 2], "weights": [1, 2]}, "takes no weights"),
    ("philox", {"op": "normal", "low": 0}, "mean, std, and only under PyTorch"),
    ("torch", {"op": "poisson", "lam": 6}, 'unknown op "poisson"'),
]


@pytest.mark.parametrize(("engine", "draw", "words"), REFUSED)
def test_a_refusal_names_the_spelling_to_use(server, engine, draw, words):
    draw = {**draw, "shape": [3]}
    places = [("tensor", draw), ("bundle", {"tensors": {"w": draw}})]
    if engine in ("torch", "numpy", "numpy-legacy", "python", "paddle"):
        places.append(("tensor", {"op": "normal", "shape": 1, "after": [draw]}))
        places.append(("bundle", {"draws": [{**draw, "name": "w"}]}))
    if engine == "philox":
        patch = {"where": {"p": 0.5}, **{k: v for k, v in draw.items() if k != "shape"}}
        places.append(("tensor", {"op": "zeros", "shape": 3, "patches": [patch]}))
    for route, fields in places:
        assert words in server.refusal(f"/v1/{route}", engine=engine, **fields)["detail"], fields


def test_the_oracle_has_a_framework_for_every_listed_call(server, monkeypatch):
    """The names of torch-cuda are those of torch, where they are compared."""
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "oracle")
    oracle = importlib.import_module("own_calls")
    engines = json.loads(server.get("/v1/engines").body)["engines"]
    compared = {
        (call.engine, call.name)
        for engine, framework in oracle.FRAMEWORKS.items()
        for call in oracle.calls_for(engine, framework, engines)
    }
    listed = {
        (engine["name"].removesuffix("-cuda"), f"{module}.{call['function']}")
        for engine in engines
        for call in engine["calls"]
        for module in call["modules"]
    }
    assert ("torch", "torch.randn") in listed
    assert listed == compared
