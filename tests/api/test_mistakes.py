"""Requests that would give other than was meant, and their near neighbours that do not."""

import itertools
import json

import pytest
from bundle_files import fetch, header_of, raw_tensors
from harness import Server

NORMAL = "op=normal&shape=2"
INTEGERS = "engine=numpy&op=randint&high=9&shape=2"
BEYOND = NORMAL + ',2&patches={"value":0,"where":{"beyond":{"op":"randint","high":2,"shape":2,%s}}}'
DROPOUT = NORMAL + '&engine=torch&after={"op":"dropout_mask","shape":3}'
ON_CARD = NORMAL + '&engine=torch-cuda&after=[{"op":"%s","shape":3},{"op":"normal","shape":3}]'
HUGE_AND_EMPTY = f"op=normal&shape={2**40},{2**40},0"
TWO = {"a": {"shape": 4}, "b": {"shape": 6}}


# The mistake, the field and words of its refusal, and the spelling to use.
@pytest.mark.parametrize(
    ("mistaken", "field", "words", "plain"),
    [
        ("op=normal&shape=1,000,000", "shape", "thousands", "op=normal&shape=1,0,0"),
        ("op=normal&shape=[1,024]", "shape", "thousands", "op=normal&shape=1,100,0"),
        ("op=normal&shape=", "shape", "[] for a scalar", "op=normal&shape=[]"),
        (
            f'{NORMAL}&engine=torch&after={{"op":"normal","shape":"2,048"}}',
            "after[0].shape",
            "thousands",
            f'{NORMAL}&engine=torch&after={{"op":"normal","shape":"2048"}}',
        ),
        (f"{DROPOUT}&version=1.13", "version", "dropout_mask", f"{DROPOUT}&version=2.0"),
        (ON_CARD % "truncated_normal", "after", "get_offset", ON_CARD % "normal"),
        (f"{NORMAL}&dtype=f8E4M3", "dtype", "float8_e4m3fn", f"{NORMAL}&dtype=F8_E4M3"),
        (f"{NORMAL}&cast=f8E4M3", "cast", "MLIR", f"{NORMAL}&cast=f8E4M3FN"),
        ("op=bits&shape=2&dtype=f4", "dtype", "ambiguous", "op=bits&shape=2&dtype=F4"),
        (f"{INTEGERS}&dtype=i8", "dtype", "int64 in NumPy", f"{INTEGERS}&dtype=int8"),
        (f"{INTEGERS}&cast=u8", "cast", "uint64 in NumPy", f"{INTEGERS}&cast=U8"),
        (
            f'{INTEGERS}&like={{"shape":2,"dtype":"i8"}}',
            "like.dtype",
            "int8",
            "op=randint&high=9&shape=2&dtype=i8",
        ),
        (
            f'{INTEGERS}&after={{"op":"randint","high":9,"shape":1,"dtype":"u8"}}',
            "after[0].dtype",
            "uint8",
            INTEGERS,
        ),
        (
            BEYOND % '"name":"n","seed2":1',
            "patches[0].where.beyond.name",
            "seed2",
            BEYOND % '"name":"n"',
        ),
        (f"{NORMAL}&seed2=4&name=w", "name", "seed2", f"{NORMAL}&name=w"),
        *[
            (f"{NORMAL}&engine=torch&name=w&format={without}", "name", "another seed", plain)
            for without, plain in [
                ("raw", f"{NORMAL}&engine=torch&name=w&format=onnx"),
                ("npy", f"{NORMAL}&engine=torch&name=w&format=safetensors"),
            ]
        ],
        *[
            (f"{HUGE_AND_EMPTY}&format={name}", "shape", "loaders", HUGE_AND_EMPTY)
            for name in ("npy", "safetensors", "onnx")
        ],
    ],
)
def test_a_refusal_names_the_cause(server, mistaken, field, words, plain):
    for route in ("tensor", "infer"):
        answer = server.get(f"/v1/{route}?{mistaken}")
        assert (answer.status, answer.json()["field"]) == (422, field)
        assert words in answer.json()["detail"]
        assert server.get(f"/v1/{route}?{plain}").status == 200


@pytest.mark.parametrize("number", ["-0", "12345678901234567890"])
@pytest.mark.parametrize(
    ("route", "fields"),
    [
        ("tensor", '"name":%s'),
        ("bundle", '"engine":"torch","draws":[{"name":%s}]'),
        ("bundle", '"rules":[{"match":%s,"optional":true}],"tensors":{"w":{}}'),
        ("bundle", '"tensors":{"__metadata__":{"step":%s}}'),
    ],
)
def test_a_number_is_no_string(server, route, fields, number):
    def status(value):
        body = '{"op":"normal","shape":2,' + fields % value + "}"
        return server.request("POST", f"/v1/{route}", body.encode()).status

    assert (status(number), status(json.dumps(number))) == (422, 200)


def sliced(*slices, **top):
    tensors = {name: {"slice": text} for name, text in zip("abc", slices, strict=False)}
    return {"engine": "torch", "shape": [4, 4], "tensors": tensors, **top}


@pytest.mark.parametrize(
    ("change", "field", "words"),
    [
        ({"rules": [{"match": "*norm.weight", "seed": 1}]}, "rules[0]", '"optional": true'),
        ({"rules": [{"match": "*"}, {"match": "c"}]}, "rules[1]", '"c" fits no tensor'),
        ({"rules": [{"when": {"rank": 3}, "optional": False}]}, "rules[0]", '"rank": 3'),
        ({"rules": [{"match": "a", "optional": 2}]}, "rules[0].optional", "true or false"),
        ({"dtype": "bf16", "tensors": {"w": {"dtype": "F32", "shape": 1}}}, "dtype", "as cast"),
        ({"op": "bits", "cast": "bf16"}, "cast", "in a rule"),
        ({"cast": "bf16", "rules": [{"match": "*", "cast": "f16"}]}, "cast", "there are none"),
        ({"tensors": {"w": {"shape": [2**40, 2**40, 0]}}}, "tensors.w.shape", "loaders"),
        ({"engine": "torch"}, "tensors.b", '"a" and "b" would be the same noise'),
        ({"engine": "jax"}, "tensors.b", "its own seed"),
        ({"engine": "numpy", "rules": [{"match": "*", "seed": 5}]}, "tensors.b", "in draws"),
        ({"engine": "torch", "rules": [{"match": "a", "op": "uniform"}]}, "tensors.b", "same"),
        (
            {"engine": "torch", "rules": [{"match": "a", "engine": "torch-2.6"}]},
            "tensors.b",
            "same",
        ),
        (sliced(":3", "2:"), "tensors.b", "same noise"),
        (sliced("1", ":,1"), "tensors.b", "same noise"),
        (sliced("0", "3", "1:,3"), "tensors.c", '"b" and "c"'),
        (sliced("0", "1", rules=[{"match": "b", "transpose": [1, 0]}]), "tensors.b", "same"),
        (sliced("0", "1", rules=[{"match": "a", "dtype": "f64"}]), "tensors.b", "same"),
        (sliced("1", "0", rules=[{"match": "b", "shape": [2, 8]}]), "tensors.b", "same"),
    ],
    ids=str,
)
def test_a_mistaken_bundle_is_refused(server, change, field, words):
    problem = server.refusal("/v1/bundle", **{"op": "normal", "tensors": TWO, **change})
    assert problem["field"] == field
    assert words in problem["detail"]


@pytest.mark.parametrize(
    "change",
    [
        {"dtype": "bf16", "rules": [{"match": "a", "dtype": "f32"}]},
        {"rules": [{"match": "c", "optional": True}]},
        {"rules": [{"match": "*"}, {"match": "a"}]},
        {"engine": "torch", "tensors": {"a": {"shape": 0}, "b": {"shape": 3}}},
        {"engine": "torch", "rules": [{"match": "a", "seed": 1}]},
        {"engine": "torch", "rules": [{"match": "a", "after": [{"op": "normal", "shape": 6}]}]},
        {"engine": "torch", "shape": 4, "tensors": {"a": {"offset": 0}, "tied": {"offset": 0}}},
        {"engine": "torch", "shape": 4, "tensors": {"a": {"seed": 0}, "tied": {"seed": 0}}},
        {"engine": "jax", "rules": [{"match": "a", "key_path": [{"fold_in": 1}]}]},
        {"engine": "tensorflow", "seed": 1, "seed2": 1, "rules": [{"match": "a", "seed2": 2}]},
        sliced("0", "2:", "1"),
        sliced(":,:2", ":2,2:", "2:,2:"),
        sliced("0", "1", transpose=[1, 0]),
    ],
    ids=str,
)
def test_a_bundle_that_means_what_it_says_is_accepted(server, change):
    request = {"op": "normal", "tensors": TWO, **change}
    assert set(header_of(fetch(server, request).body)) == set(request["tensors"])


def test_two_slices_are_refused_just_where_they_share_an_element(server):
    spans = [(0, 1), (0, 2), (1, 3), (2, 3)]
    for a, b in itertools.combinations(itertools.product(spans, spans), 2):
        texts = [",".join(f"{start}:{end}" for start, end in box) for box in (a, b)]
        shared = set(itertools.product(*(range(*span) for span in a)))
        shared &= set(itertools.product(*(range(*span) for span in b)))
        answer = server.post("/v1/bundle", sliced(*texts, op="uniform", shape=[3, 3]))
        assert answer.status == (422 if shared else 200), texts


def test_rows_may_be_many_but_columns_have_a_limit(server):
    top = {"engine": "jax", "op": "uniform", "shape": [1100, 1100]}
    rows = {str(i): {"slice": f"{i},:1"} for i in range(1100)}
    assert len(header_of(fetch(server, {**top, "tensors": rows}).body)) == 1100
    columns = {str(i): {"slice": f":2,{i}"} for i in range(1100)}
    assert "interleave" in server.refusal("/v1/bundle", **top, tensors=columns)["detail"]


def test_a_header_with_float4_is_a_bundle(server):
    request = {"op": "bits", "tensors": {"w": {"dtype": "float4", "shape": [2, 4]}}}
    file = fetch(server, request).body
    assert header_of(file)["w"]["dtype"] == "F4"
    again = fetch(server, {"op": "bits", "tensors": header_of(file)}).body
    assert raw_tensors(again) == raw_tensors(file)


@pytest.mark.plain_build
def test_a_header_that_safetensors_would_not_load_is_refused():
    tensors = {f"{i}{'w' * 1_000_000}": {} for i in range(100)}
    with Server("--max-json-body-bytes", "128MiB") as server:
        problem = server.refusal("/v1/bundle", op="bits", shape=1, tensors=tensors)
    assert "over 100 MB" in problem["detail"]


@pytest.mark.parametrize("shape", ["0x10", "[2, 0X10]"])
def test_0x_in_a_shape_has_two_readings(server, shape):
    assert "16 or 0,10" in server.refusal(op="normal", shape=shape)["detail"]


def test_a_call_that_is_not_offered_is_blamed_before_its_arguments(server):
    problem = server.get("/v1/tensor?op=normalvariate&spread=5&shape=3&engine=python").json()
    assert problem["field"] == "op"
    assert "does not offer" in problem["detail"]
