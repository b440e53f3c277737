"""Frameworks' own words for a request give the plain request's bytes and ETag."""

import json
from urllib.parse import urlencode

import pytest

BASE = {"op": "normal", "shape": [2, 3], "seed": 5}
UNIFORM = {"op": "uniform", "attrs": {"low": -3, "high": 4}}
SCALED = {"attrs": {"mean": 2, "std": 3}}
EARLIER = {"op": "uniform", "shape": 7, "attrs": {"high": 2}}


def ops(plain, *spellings, **more):
    return [({"op": spelling, **more}, {"op": plain, **more}) for spelling in spellings]


def values(field, plain, *spellings, **more):
    return [({field: spelling, **more}, {field: plain, **more}) for spelling in spellings]


SAME = [
    *ops("normal", "randn", "gaussian", "normal_"),
    *ops("normal", "randn", "torch.randn", "torch.nn.init.normal_", engine="torch"),
    *ops("uniform", "rand", "random", "torch.rand", engine="torch"),
    *ops("truncated_normal", "trunc_normal_"),
    *ops("permutation", "randperm", shape=6),
    *ops("randint", "integers", attrs={"high": 9}, engine="numpy"),
    *ops("normal", "randn", "np.random.randn", engine="numpy-legacy"),
    ({"op": "zeros"}, {"op": "constant", "attrs": {"value": 0}}),
    ({"op": "ones"}, {"op": "constant", "attrs": {"value": 1}}),
    *values("dtype", "float32", "torch.float32", "np.float32", "tf.float32", "torch.float", "<f4"),
    *values("dtype", "bfloat16", "jnp.bfloat16", "torch.bfloat16"),
    *values("dtype", "float64", "<class 'numpy.float64'>", "dtype('float64')", "<f8"),
    *values("dtype", "int64", "long", "torch.long", op="permutation", shape=4),
    *values("cast", "float16", "torch.half"),
    *values("engine", "torch", "pytorch", "PyTorch"),
    *values("engine", "tensorflow", "tf", seed2=1),
    *values("engine", "numpy", "np"),
    *values("engine", "onnxruntime", "onnx"),
    *values("shape", [2, 3], "2,3", "2x3", "(2, 3)", "[2, 3]", "torch.Size([2, 3])", " 2 x 3 "),
    *values("shape", [2, 3], "TensorShape([2, 3])"),
    *values("shape", [3], "3", "(3,)"),
    *values("shape", [], "()", "torch.Size([])"),
    *values("transpose", [1, 0], "1,0", "(1, 0)", [-1, -2]),
    *values("symmetric", True, "true", "True", 1, shape=[3, 3]),
    *values("seed", str(2**64 - 1), 2**64 - 1, -1, "0xFFFFFFFFFFFFFFFF"),
    *values("seed", 5, "0" * 70 + "5.0"),
    *values("after", [], {"op": "permutation", "shape": 5, "repeat": 0}, engine="torch"),
    *values("seed", [1, 2**70], f"(1, {2**70})", ["0x1", str(2**70)], engine="numpy"),
    *values("after", [EARLIER], EARLIER, {"op": "rand", "size": "7", "max": 2}, engine="torch"),
    *values("key_path", [{"fold_in": 3}], {"fold_in": 3}, engine="jax"),
    ({"size": [4], "shape": None}, {"shape": [4]}),
    ({"loc": 2, "scale": 3}, SCALED),
    ({"stddev": 3, "attrs": {"mu": 2}}, SCALED),
    ({"attrs": {"mean": 2, "s" + "_" * 61 + "td": 3}}, SCALED),
    *[
        ({"op": "uniform", low: -3, high: 4}, UNIFORM)
        for low, high in [("min", "max"), ("minval", "maxval"), ("from", "to"), ("lower", "upper")]
    ],
    *values("values", [1, -0.0, "nan"], "1,-0,nan", '[1, -0.0, "nan"]', op="choice"),
    ({"cast": "float32", "transpose": [0, 1], "symmetric": False, "patches": []}, {}),
    ({"engine": "torch", "offset": 0, "device": "cpu"}, {"engine": "torch"}),
]


def complete(fields):
    return {key: value for key, value in {**BASE, **fields}.items() if value is not None}


def as_query(request):
    flat = {**request, **request.get("attrs", {})}
    flat.pop("attrs", None)
    return urlencode({k: v if isinstance(v, str) else json.dumps(v) for k, v in flat.items()})


@pytest.mark.parametrize(("spelled", "plain"), SAME, ids=lambda fields: str(fields)[:60])
def test_a_spelling_is_the_plain_request(server, spelled, plain):
    expected = server.post("/v1/tensor", complete(plain))
    assert expected.status == 200, expected.body
    for answer in (
        server.post("/v1/tensor", complete(spelled)),
        server.get(f"/v1/tensor?{as_query(complete(spelled))}"),
    ):
        assert (answer.body, answer.headers["ETag"]) == (expected.body, expected.headers["ETag"])


@pytest.mark.parametrize(
    "fields",
    [
        {"size": [2, 3]},
        {"std": 1, "attrs": {"std": 1}},
        {"std": 1, "sigma": 1},
        {"scale": 1, "attrs": {"stddev": 1}},
        {"op": "zeros", "value": 0},
        {"engine": "torch", "after": [{"op": "normal", "shape": 1, "size": 1}]},
        {"patches": [{"where": {"p": 1}, "value": 0, "attrs": {"value": 0}}]},
    ],
)
def test_two_spellings_of_one_thing_are_refused(server, fields):
    assert "twice" in server.refusal(**complete(fields))["detail"]


@pytest.mark.parametrize(
    ("fields", "field", "words"),
    [
        ({"op": "randn", "engine": "numpy"}, "op", "numpy-legacy"),
        ({"op": "rand", "engine": "numpy"}, "op", "numpy-legacy"),
        ({"min": 0}, "attrs.min", "Allowed: mean, std"),
        ({"dtype": "float8_e4m3b11fnuz"}, "dtype", '". Allowed'),
        ({"dtype": "float8_e4m3"}, "dtype", '". Allowed'),
        ({"seed": "1,000"}, "seed", "whole number"),
        ({"seed": [1, 2]}, "seed", "not a list"),
        ({"seed": 2**256, "engine": "numpy"}, "seed", "256 bits"),
        ({"shape": "1," * 40}, "shape", "rank 40"),
        ({"shape": "2;3"}, "shape", '"2;3"'),
        ({"std": True}, "attrs.std", "got true"),
        ({"std": [1]}, "attrs.std", "a number"),
        ({"symmetric": "yes"}, "symmetric", "true or false"),
        ({"transpose": True}, "transpose", "list of whole numbers"),
        ({"offset": -1, "engine": "torch"}, "offset", "[0, "),
        ({"device": 0, "engine": "torch"}, "device", "a card's name"),
        ({"op": "choice", "values": [0] * 257}, "attrs.values", "limit is 256"),
        ({"attrs": {f"a{i}": 0 for i in range(99)}}, "attrs", "99 attributes"),
    ],
)
def test_a_refusal_names_the_cause(server, fields, field, words):
    problem = server.refusal(**complete(fields))
    assert (problem["field"], words in problem["detail"]) == (field, True), problem


@pytest.mark.parametrize(
    ("patch", "key"),
    [
        ({"value": 0}, "where"),
        ({"where": {"p": 0.5}}, "value"),
        ({"where": {"p": 2}, "value": 0}, "where.p"),
        ({"where": {"p": "half"}, "value": 0}, "where.p"),
        ({"where": {"bnad": [0, 0]}, "value": 0}, "where.bnad"),
        ({"where": {"band": [0]}, "value": 0}, "where.band"),
        ({"where": {"band": [0.5, 1]}, "value": 0}, "where.band"),
        ({"where": {"band": [1, 0]}, "value": 0}, "where.band"),
        ({"where": {"block": [2]}, "value": 0}, "where.block"),
        ({"where": {"n_of_m": [2]}, "value": 0}, "where.n_of_m"),
        ({"where": {"n_of_m": [1, 2]}, "value": 0}, "where.n_of_m"),
        ({"where": {"beyond": 3}, "value": 0}, "where.beyond"),
        ({"where": {"beyond": [1]}, "value": 0}, "where.beyond"),
        (
            {"where": {"beyond": {"op": "randint", "shape": 2}}, "value": 0},
            "where.beyond.attrs.high",
        ),
        ({"where": {"beyond": {"op": "iota", "format": "npy"}}, "value": 0}, "where.beyond.format"),
        ({"where": {"beyond": [1, 2], "axis": 5}, "value": 0}, "where.axis"),
        ({"where": {"slice": "9"}, "value": 0}, "where.slice"),
        ({"where": {"p": 1, "not": "no"}, "value": 0}, "where.not"),
        ({"where": {"p": 1}, "value": "huge"}, "attrs.value"),
        ({"where": {"p": 1}, "op": "nromal"}, "op"),
        ({"where": {"p": 1}, "op": "normal", "seed": 1}, "seed"),
    ],
)
def test_a_refusal_names_the_patch_and_its_key(server, patch, key):
    problem = server.refusal(**BASE, patches=[{"where": {"p": 0.5}, "value": 0}, patch])
    assert problem["field"] == f"patches[1].{key}", problem
    assert problem["detail"].startswith("patches[1]")


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ({"metadata": {"total_size": 8}, "weight_map": {"w": "a.safetensors"}}, "index.json"),
        ({"architectures": ["Tiny"], "model_type": "tiny", "dtype": "float32"}, "config.json"),
        (
            {"__metadata__": {}, "w": {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]}},
            "header of a .safetensors file",
        ),
    ],
)
@pytest.mark.parametrize("route", ["tensor", "bundle"])
def test_a_models_files_point_to_imitate(server, route, file, words):
    detail = server.refusal(f"/v1/{route}", **file)["detail"]
    assert words in detail
    assert "seedbed imitate" in detail
