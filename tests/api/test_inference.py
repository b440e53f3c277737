"""The inference rules, through /v1/infer, and that the other routes apply the same ones."""

import pytest

RESULTS = [
    ({"shape": 5}, [5], "float32"),
    ({"shape": 0}, [0], "float32"),
    ({"shape": []}, [], "float32"),
    ({"shape": [2.0, 1e3, "3"]}, [2, 1000, 3], "float32"),
    ({"shape": [5, 5, 0]}, [5, 5, 0], "float32"),
    ({"shape": [1] * 32}, [1] * 32, "float32"),
    ({"shape": {"dtype": "int32", "data": [2, 3]}}, [2, 3], "float32"),
    ({"shape": {"dtype": "I64", "data": 4}}, [4], "float32"),
    ({"shape": {"dtype": "int64", "data": []}}, [], "float32"),
    ({"shape": [2, None, -1]}, [2, -1, -1], "float32"),
    ({"shape": [-2]}, [-2], "float32"),
    ({"shape": {"dtype": "int32", "data": None}}, [-2], "float32"),
    ({"shape": [-1, 8, -1], "slice": "3,2:5,1:4"}, [3, 3], "float32"),
    ({"shape": [-1, 8], "slice": "2:"}, [-1, 8], "float32"),
    ({"shape": [-2], "slice": "2:"}, [-2], "float32"),
    ({"like": {"shape": [2, 3]}}, [2, 3], "float32"),
    ({"like": {"shape": [2, None], "dtype": "float16"}}, [2, -1], "float16"),
    ({"like": {"shape": [2], "dtype": "int8"}, "dtype": "f64"}, [2], "float64"),
    ({"like": {"shape": [2, 3]}, "shape": [2, 3]}, [2, 3], "float32"),
    ({"like": {"shape": [-1, 3]}, "shape": [2, -1]}, [2, 3], "float32"),
    ({"like": {"shape": [-2]}, "shape": [7]}, [7], "float32"),
    ({"op": "random_normal", "like": {"shape": [4], "dtype": "f64"}, "shape": [9]}, [4], "float32"),
    ({"op": "bernoulli", "x": [[0.5], [1]]}, [2, 1], "float32"),
    ({"op": "bernoulli", "x": 0.5}, [], "float32"),
    ({"op": "bernoulli", "x": [[], []]}, [2, 0], "float32"),
    ({"op": "bernoulli", "x": {"dtype": "float64", "data": [0.5]}}, [1], "float64"),
    ({"op": "bernoulli", "x": [0.5], "dtype": "uint8", "shape": [1]}, [1], "uint8"),
    ({"op": "bernoulli", "shape": 3, "attrs": {"p": 0.5}}, [3], "float32"),
    ({"op": "randint", "shape": 3, "attrs": {"high": 5}}, [3], "int64"),
    ({"op": "permutation", "shape": 256, "dtype": "u8"}, [256], "uint8"),
    ({"op": "permutation", "shape": 3}, [3], "int64"),
    ({"op": "bits", "shape": 3}, [3], "uint32"),
    ({"shape": 3, "engine": "numpy"}, [3], "float64"),
    ({"op": "randint", "shape": 3, "engine": "jax", "attrs": {"high": 5}}, [3], "int32"),
]


@pytest.mark.parametrize(("fields", "shape", "dtype"), RESULTS)
def test_inferred(server, fields, shape, dtype):
    request = {"op": "normal", **fields}
    inferred = server.post("/v1/infer", request).json()
    assert (inferred["shape"], inferred["dtype"]) == (shape, dtype)
    if "etag" not in inferred:
        for route in ("/v1/tensor", "/v1/summary"):
            assert "not fully known" in server.refusal(route, **request)["detail"]
        return
    answer = server.post("/v1/tensor", request)
    assert (list(answer.array().shape), answer.array().dtype.name) == (shape, dtype)
    assert (inferred["bytes"], inferred["etag"]) == (len(answer.body), answer.headers["ETag"])
    assert inferred["url"] == answer.headers["Content-Location"]


REFUSALS = [
    ({}, "shape", "required"),
    ({"op": "poisson", "shape": 1}, "op", "truncated_normal"),
    ({"op": "nromal", "shape": 1}, "op", 'did you mean "normal"'),
    ({"shape": -1}, "shape", "got -1"),
    ({"shape": [2, -3]}, "shape", "-3"),
    ({"shape": [-2, 2]}, "shape", "-2"),
    ({"shape": [2.5]}, "shape", "2.5"),
    ({"shape": [True]}, "shape", "true"),
    ({"shape": [[2, 3]]}, "shape", "[2, 3]"),
    ({"shape": "big"}, "shape", '"big"'),
    ({"shape": None}, "shape", "null"),
    ({"shape": [1] * 33}, "shape", "32"),
    ({"shape": [2**30, 2**30, 2], "slice": "0,0"}, "shape", "2^60"),
    ({"shape": {"dtype": "int32", "data": [[2, 3]]}}, "shape", "rank 2"),
    ({"shape": {"dtype": "float32", "data": [2]}}, "shape", "int32 or int64"),
    ({"shape": {"dtype": "uint32", "data": None}}, "shape", "int32 or int64"),
    ({"shape": {"dtype": "int32", "data": [2**31]}}, "shape", "does not fit"),
    ({"shape": {"dtype": "int32"}}, "shape", "data"),
    ({"like": {"shape": [2]}, "shape": [3]}, "shape", "disagrees"),
    ({"like": {"shape": [2]}, "shape": [2, 1]}, "shape", "disagrees"),
    ({"like": {"dtype": "f32"}}, "like.shape", "nothing"),
    ({"like": {"shape": [2], "data": [1, 2]}}, "like.data", "unknown field"),
    ({"like": {"shape": [2], "dtype": "int8"}}, "dtype", "the dtype of like"),
    ({"shape": 1, "dtype": "int32"}, "dtype", "bfloat16"),
    ({"shape": 1, "dtype": "float"}, "dtype", "ambiguous"),
    ({"shape": 1, "dtype": "int"}, "dtype", "ambiguous"),
    ({"shape": 1, "dtype": "f8"}, "dtype", "ambiguous"),
    ({"shape": 1, "dtype": "flaot32"}, "dtype", 'did you mean "float32"'),
    ({"x": [0.5]}, "x", "takes no x"),
    ({"op": "bernoulli", "shape": 1}, "attrs.p", "or the input x"),
    ({"op": "bernoulli", "x": [0.5], "attrs": {"p": 0.5}}, "attrs.p", "not both"),
    ({"op": "bernoulli", "x": [0.5], "like": {"shape": 1}}, "like", "ignored"),
    ({"op": "bernoulli", "x": [0.5], "shape": [2]}, "shape", "disagrees"),
    ({"op": "bernoulli", "x": [[0.5, 0.5], [0.5]]}, "x", "ragged"),
    ({"op": "bernoulli", "x": [[0, 1], [1.5, 0]]}, "x", "x[1,0]"),
    ({"op": "bernoulli", "x": [0, "nan"]}, "x", "x[1]"),
    ({"op": "bernoulli", "x": [0, None]}, "x", "index 1"),
    ({"op": "bernoulli", "x": {"dtype": "float16", "data": [1]}}, "x", "float32 or float64"),
    ({"op": "permutation", "shape": [2, 2], "engine": "jax"}, "shape", "[n]"),
    ({"op": "permutation", "shape": 257, "dtype": "uint8"}, "dtype", "257"),
    ({"op": "bits", "shape": 1, "dtype": "bool"}, "dtype", "uint32"),
    ({"op": "randint", "shape": 1}, "attrs.high", "needs"),
    ({"op": "randint", "shape": 1, "attrs": {"high": 2.5}}, "attrs.high", "whole"),
    ({"op": "randint", "shape": 1, "attrs": {"low": 3, "high": 3}}, "attrs.high", "below"),
    ({"op": "randint", "shape": 1, "dtype": "u8", "attrs": {"high": 257}}, "attrs.high", "256"),
    (
        {"op": "randint", "shape": 1, "dtype": "u8", "attrs": {"min": -1, "max": 2}},
        "attrs.low",
        "-1",
    ),
    ({"op": "constant", "shape": 1}, "attrs.value", "needs"),
    ({"op": "constant", "shape": 1, "dtype": "e4m3", "value": "inf"}, "attrs.value", "has no inf"),
    ({"op": "constant", "shape": 1, "dtype": "bool", "attrs": {"value": 2}}, "attrs.value", "2"),
    ({"op": "uniform", "shape": 1, "attrs": {"low": 1}}, "attrs.high", "below"),
    ({"op": "uniform", "shape": 1, "attrs": {"high": "inf"}}, "attrs.high", "finite"),
    (
        {"op": "uniform", "shape": 1, "dtype": "bf16", "attrs": {"a": 1.001, "b": 1.002}},
        "dtype",
        "no value",
    ),
    ({"op": "truncated_normal", "shape": 1, "attrs": {"std": 0}}, "attrs.std", "above 0"),
    (
        {"op": "truncated_normal", "shape": 1, "dtype": "f16", "attrs": {"a": 7e4, "b": "inf"}},
        "dtype",
        "no value",
    ),
    ({"op": "standard_normal", "shape": 1, "attrs": {"std": 1}}, "attrs.std", "unknown"),
    ({"op": "random_normal", "shape": 1, "attrs": {"low": 1}}, "attrs.low", "scale"),
    ({"shape": 1, "attrs": {"std": 1, "sigma": 1}}, "attrs.std", "twice"),
    ({"shape": 1, "after": []}, "after", "takes no after"),
    ({"shape": 1, "key_path": [{"fold_in": 1}]}, "key_path", "takes no key_path"),
    ({"shape": 1, "engine": "torch", "seed2": 0}, "seed2", "takes no seed2"),
    ({"shape": 1, "engine": "troch"}, "engine", 'did you mean "torch"'),
    ({"shape": 1, "engine": "torch", "after": [{"op": "normal"}]}, "after[0].shape", "required"),
    (
        {"shape": 1, "engine": "torch", "after": [{"op": "normal", "shape": [-1]}]},
        "after[0].shape",
        "known",
    ),
    ({"shape": 1, "engine": "jax", "key_path": [{"split": [2, 2]}]}, "key_path[0].split", "[0, 1]"),
    ({"shape": 1, "dtype": "bf16", "format": "npy"}, "format", "safetensors"),
]


@pytest.mark.parametrize(("fields", "field", "words"), REFUSALS)
def test_refused_alike_by_every_route(server, fields, field, words):
    problems = [
        server.refusal(route, **{"op": "normal", **fields})
        for route in ("/v1/infer", "/v1/tensor", "/v1/summary")
    ]
    assert problems[0] == problems[1] == problems[2]
    assert problems[0]["field"] == field
    assert words in problems[0]["detail"]


@pytest.mark.parametrize(
    ("attrs", "lowered"),
    [
        ({}, ["standard_normal"]),
        ({"scale": 0.3}, ["standard_normal", "mul"]),
        ({"mean": 1.1}, ["standard_normal", "add"]),
        ({"mean": 1.1, "scale": 0.3}, ["standard_normal", "mul", "add"]),
    ],
)
def test_random_normal_is_its_lowering(server, attrs, lowered):
    request = {"op": "random_normal", "shape": [1000], "seed": 9, "attrs": attrs}
    assert server.post("/v1/infer", request).json()["lowered"] == lowered
    noise = server.tensor(op="standard_normal", shape=[1000], seed=9, seed2=9)
    expected = noise * attrs.get("scale", 1) + attrs.get("mean", 0)
    assert server.tensor(**request).tobytes() == expected.tobytes()


def test_ops_lists_attributes_defaults_and_dtypes(server):
    ops = {op["name"]: op for op in server.get("/v1/ops").json()["ops"]}
    assert {a["name"]: a["default"] for a in ops["log_normal"]["attrs"]} == {"mean": 1, "std": 2}
    assert {a["name"]: a["default"] for a in ops["randint"]["attrs"]} == {"low": 0, "high": None}
    assert [a["required"] for a in ops["randint"]["attrs"]] == [False, True]
    assert [a["default"] for a in ops["floats"]["attrs"]] == [None, None, False]
    assert "int4" in ops["bits"]["dtypes"]
    assert "bool" not in ops["bits"]["dtypes"]
    assert (ops["bernoulli_scalar"]["dtypes"], ops["bernoulli_scalar"]["default_dtype"]) == (
        [],
        None,
    )


def test_engines_say_what_they_take_and_how_they_were_checked(server):
    engines = {engine["name"]: engine for engine in server.get("/v1/engines").json()["engines"]}
    probes = {"seed2": 1, "offset": 4, "spare": 1, "device": "cpu", "key_path": [{"fold_in": 1}]}
    for name, engine in engines.items():
        takes = next(row["takes"] for row in engine["ops"] if row["op"] == "normal")
        for field, value in probes.items():
            request = {"engine": name, "op": "normal", "shape": 1, field: value}
            detail = server.post("/v1/infer", request).json().get("detail", "")
            assert (f"takes no {field}" in detail) == (field not in takes), request
        assert ("evidence" in engine["ops"][0]) == (name == "torch-cuda")
    assert engines["numpy"]["seed_forms"] == ["list", "wide"]
    assert {row["evidence"] for row in engines["torch-cuda"]["ops"]} == {"gpu", "source"}
    for row in engines["torch-cuda"]["ops"]:
        assert bool(row["matched_dtypes"]) == (row["evidence"] == "gpu")
