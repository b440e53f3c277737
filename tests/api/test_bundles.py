"""POST /v1/bundle."""

import ctypes
import itertools
import json
import re

import numpy as np
import pytest
import safetensors
import safetensors.numpy
from bundle_files import fetch, header_of, raw_tensors
from harness import ROOT, Server
from wire import peak_mib

BUNDLE = {
    "seed": 7,
    "op": "normal",
    "attrs": {"std": 0.02},
    "dtype": "float16",
    "rules": [
        {"match": "*norm.weight", "op": "constant", "attrs": {"value": 1}},
        {"match": "*.weight", "dtype": "float32"},
        {"match": "layer.[0-4].?", "op": "uniform", "seed": 8},
    ],
    "tensors": {
        "embed.weight": {"shape": [30, 41]},
        "norm.weight": {"shape": [5]},
        "own.norm.weight": {"shape": [5], "op": "uniform", "dtype": "float64"},
        "layer.3.b": {"shape": [3]},
        "layer.5.b": {"shape": [4, 4], "slice": "1:3", "seed2": 9},
        "mask": {"op": "bernoulli", "x": [0.2, 0.8, 0.5], "dtype": "uint8"},
        "empty": {"shape": [0]},
        'é"\\\n': {"shape": []},
    },
}
NORMAL = {"seed": 7, "op": "normal", "attrs": {"std": 0.02}, "dtype": "float16"}
INHERITED = {
    "embed.weight": {**NORMAL, "dtype": "float32"},
    "norm.weight": {**NORMAL, "op": "constant", "attrs": {"value": 1}},
    "own.norm.weight": {"seed": 7},
    "layer.3.b": {"seed": 8, "op": "uniform", "dtype": "float16"},
    "mask": {"seed": 7},
}


def test_each_tensor_equals_its_single_request(server):
    loaded = safetensors.numpy.load(fetch(server, BUNDLE).body)
    assert set(loaded) == set(BUNDLE["tensors"])
    for name, own in BUNDLE["tensors"].items():
        request = {**INHERITED.get(name, NORMAL), **own, "name": name, "format": "safetensors"}
        single = safetensors.numpy.load(server.post("/v1/tensor", request).body)[name]
        assert loaded[name].dtype == single.dtype
        assert np.array_equal(loaded[name], single), name


def test_tensors_stand_widest_first_then_by_name(server):
    header = header_of(fetch(server, BUNDLE).body)
    assert sorted(header, key=lambda name: header[name]["data_offsets"]) == [
        *("own.norm.weight", "embed.weight"),
        *("empty", "layer.3.b", "layer.5.b", "norm.weight", 'é"\\\n'),
        "mask",
    ]


def test_the_etag_follows_the_file_not_the_spelling(server):
    def etag(metadata, tensors):
        request = {**BUNDLE, "tensors": {"__metadata__": metadata, **tensors}}
        return fetch(server, request).headers["ETag"]

    tensors = BUNDLE["tensors"]
    usual = etag({"a": "1", "b": "2"}, tensors)
    assert usual == etag({"b": "2", "a": "1"}, dict(reversed(tensors.items())))
    assert usual != etag({"a": "1", "b": "3"}, tensors)
    assert usual != etag({"a": "1", "b": "2"}, {**tensors, "layer.3.b": {"shape": 3, "seed": 1}})
    assert server.post("/v1/bundle", BUNDLE, {"If-None-Match": usual}).status == 200
    current = {"If-None-Match": fetch(server, BUNDLE).headers["ETag"]}
    assert server.post("/v1/bundle", BUNDLE, current).status == 304


def test_ranges_cross_the_header_and_the_tensors(server):
    file = fetch(server, BUNDLE).body
    parts = [
        server.post("/v1/bundle", BUNDLE, {"Range": f"bytes={first}-{first + 36}"}).body
        for first in range(0, len(file), 37)
    ]
    assert b"".join(parts) == file


def test_the_header_of_a_real_file_is_a_request(server):
    arrays = {"w": np.zeros((3, 2), "f4"), "b": np.zeros(3, "f2"), "steps": np.zeros((), "i8")}
    real = header_of(safetensors.numpy.save(arrays, {"format": "pt", "note": '"é"'}))
    rules = [{"match": "steps", "op": "constant", "attrs": {"value": 12}}]
    file = fetch(server, {"op": "normal", "rules": rules, "tensors": real}).body
    assert header_of(file) == real
    assert safetensors.numpy.load(file)["steps"] == 12


def test_no_tensors_make_a_valid_file(server):
    assert safetensors.numpy.load(fetch(server, {"tensors": {}}).body) == {}


ON_ANY_ENGINE = {
    "own": {"op": "normal", "shape": [5, 7]},
    "torch": {"engine": "torch", "op": "normal", "shape": [700], "offset": 5, "cast": "float16"},
    "numpy": {
        "engine": "numpy",
        "seed": [1, 2],
        "op": "permutation",
        "shape": 30,
        "after": [{"op": "normal", "shape": 3}],
    },
    "jax": {"engine": "jax", "op": "uniform", "shape": [3, 3], "key_path": [{"fold_in": 2}]},
    "tensorflow": {"engine": "tensorflow", "op": "normal", "shape": 9, "seed2": 4, "slice": "2:"},
    "mask": {
        "op": "constant",
        "value": 0,
        "size": "4x6",
        "patches": [{"where": {"band": ["-inf", 0], "not": True}, "value": "-inf"}],
        "transpose": [1, 0],
    },
    "spd": {"op": "uniform", "shape": [5, 5], "symmetric": True, "dtype": "complex64"},
    "packed": {"op": "floats", "shape": [3, 6], "dtype": "float4_e2m1fn"},
}


@pytest.mark.parametrize("level", ["tensor", "rule"])
def test_every_engine_and_field_equals_its_single_request(server, level):
    request = {"seed": 3, "tensors": ON_ANY_ENGINE}
    if level == "rule":
        request["rules"] = [{"match": name, **fields} for name, fields in ON_ANY_ENGINE.items()]
        request["tensors"] = {name: {} for name in ON_ANY_ENGINE}
    answer = fetch(server, request)
    engines = {"philox", "torch", "numpy", "jax", "tensorflow"}
    assert set(answer.headers["Seedbed-Engine"].split(", ")) == engines
    for name, data in raw_tensors(answer.body).items():
        single = {"seed": 3, **ON_ANY_ENGINE[name], "name": name, "format": "safetensors"}
        assert raw_tensors(server.post("/v1/tensor", single).body) == {name: data}
    for first in range(0, len(answer.body), 97):
        part = server.post("/v1/bundle", request, {"Range": f"bytes={first}-{first + 400}"})
        assert part.body == answer.body[first : first + 401]


def test_a_rule_for_each_tensor_equals_fields_of_its_own(server):
    rules = [{"match": f"t{i}", "seed": i} for i in range(2000)]
    tensors = {f"t{i}": {} for i in range(2000)}
    file = fetch(server, {"op": "bits", "shape": 2, "rules": rules, "tensors": tensors}).body
    own = {f"t{i}": {"seed": i} for i in range(2000)}
    assert file == fetch(server, {"op": "bits", "shape": 2, "tensors": own}).body


@pytest.mark.parametrize(
    ("glob", "cause"),
    [
        ("w[0-9", "never closed"),
        ("w[]", "never closed"),
        ("w[a-", "never closed"),
        ("w\\", "escapes nothing"),
        ("[9-0]", "backwards"),
        ("[[:digit:]]", "such as [0-9]"),
        ("[é]", "outside ASCII"),
    ],
)
def test_a_malformed_glob_is_refused(server, glob, cause):
    rules = [{"match": glob, "op": "ones", "optional": True}]
    problem = server.refusal("/v1/bundle", op="zeros", shape=1, rules=rules, tensors={"w": {}})
    assert problem["field"] == "rules[0].match"
    assert cause in problem["detail"]


@pytest.mark.parametrize(
    "glob",
    ["[]a]*", "*[!]-]", "[a-]?", "*a*a", "\\[*\\]", "[\\]b]*[^a]", "*", "a**", "?*?", "[[]*"],
)
def test_a_glob_matches_as_in_the_c_library(server, glob):
    endings = (letters for n in (1, 2, 3) for letters in itertools.product("ab[]-", repeat=n))
    names = ["".join(letters) for letters in endings]
    rules = [{"match": glob, "op": "ones", "optional": True}]
    request = {"op": "zeros", "shape": 1, "rules": rules, "tensors": {name: {} for name in names}}
    found = raw_tensors(fetch(server, request).body)
    fnmatch = ctypes.CDLL(None).fnmatch
    expected = {name for name in names if fnmatch(glob.encode(), name.encode(), 0) == 0}
    assert {name for name, data in found.items() if any(data)} == expected


def test_only_the_bodys_limit_bounds_a_string(server):
    note = "x" * (5 * 2**20)
    file = fetch(server, {"tensors": {"__metadata__": {"note": note}}}).body
    assert note.encode() in file


def test_a_top_level_cast_applies_to_the_float_tensors(server):
    tensors = {
        "w": {"dtype": "F32"},
        "half": {"dtype": "F16"},
        "ids": {"op": "randint", "high": 9},
        "own": {"cast": "float64"},
    }
    file = fetch(server, {"op": "normal", "shape": 8, "cast": "bf16", "tensors": tensors}).body
    dtypes = {name: entry["dtype"] for name, entry in header_of(file).items()}
    assert dtypes == {"w": "BF16", "half": "BF16", "ids": "I64", "own": "F64"}
    single = {"op": "normal", "shape": 8, "dtype": "f16", "cast": "bf16", "name": "half"}
    assert raw_tensors(file)["half"] == server.post("/v1/tensor", single).body


CANDIDATES = {
    "a.weight": {"shape": [2]},
    "b.weight": {"shape": [2, 2], "dtype": "BF16", "slice": "0"},
    "like": {"like": {"shape": [2, 2, 2], "dtype": "uint8"}},
    "steps": {"shape": [], "dtype": "I64"},
    "flag": {"shape": [2], "dtype": "bool"},
}


@pytest.mark.parametrize(
    ("selector", "taken"),
    [
        ({"when": {"dtype": "float"}}, {"a.weight", "b.weight"}),
        ({"when": {"dtype": "integer"}}, {"like", "steps"}),
        ({"when": {"dtype": ["torch.bfloat16", "bool"]}}, {"b.weight", "flag"}),
        ({"when": {"rank": 1}}, {"a.weight", "flag"}),
        ({"when": {"rank": [0, 3]}}, {"like", "steps"}),
        ({"when": {"rank": 1, "dtype": "float32"}}, {"a.weight"}),
        ({"when": {"rank": 2}, "match": "*.weight"}, {"b.weight"}),
        ({"match": "[!a]*[a-z]t"}, {"b.weight"}),
        ({"match": "*l?*"}, {"like", "flag"}),
        ({"match": "a\\.weight"}, {"a.weight"}),
    ],
)
def test_which_tensors_a_rule_takes(server, selector, taken):
    rules = [{**selector, "op": "constant", "value": 1}]
    request = {"op": "constant", "value": 0, "rules": rules, "tensors": CANDIDATES}
    found = raw_tensors(fetch(server, request).body)
    assert {name for name, data in found.items() if any(data)} == taken


@pytest.mark.parametrize(
    ("dtype", "stored", "shape"),
    [
        ("float8_e4m3fnuz", "F8_E4M3FNUZ", [3, 4]),
        ("float8_e5m2fnuz", "F8_E5M2FNUZ", [3, 4]),
        ("float8_e8m0fnu", "F8_E8M0", [3, 4]),
        ("float4_e2m1fn", "F4", [3, 4]),
        ("int4", "U8", [3, 2]),
        ("uint4", "U8", [3, 2]),
        ("complex64", "C64", [3, 4]),
    ],
)
def test_safetensors_reads_the_new_dtypes(server, dtype, stored, shape):
    fields = {"op": "bits", "shape": [3, 4], "dtype": dtype}
    file = fetch(server, {"tensors": {"w": fields}}).body
    [(_, loaded)] = safetensors.deserialize(file)
    assert (loaded["dtype"], loaded["shape"]) == (stored, shape)
    assert loaded["data"] == server.post("/v1/tensor", {**fields, "name": "w"}).body
    assert file == server.post("/v1/tensor", {**fields, "name": "w", "format": "safetensors"}).body


def test_indexed_holds_what_safetensors_cannot(server):
    tensors = {
        "wide": {"dtype": "complex128", "shape": [2, 3]},
        "plain": {"dtype": "bfloat16", "shape": []},
        "odd": {"dtype": "int4", "shape": [3, 3]},
    }
    file = fetch(server, {"op": "bits", "format": "indexed", "tensors": tensors}).body
    for name, entry in header_of(file).items():
        assert entry == {**tensors[name], "data_offsets": entry["data_offsets"]}
        request = {"op": "bits", "name": name, **tensors[name]}
        assert raw_tensors(file)[name] == server.post("/v1/tensor", request).body
        alone = fetch(server, {"op": "bits", "format": "indexed", "tensors": {name: tensors[name]}})
        assert alone.body == server.post("/v1/tensor", {**request, "format": "indexed"}).body
    assert list(header_of(file)) == list(tensors)


def test_the_format_may_stand_in_the_query(server):
    assert server.post("/v1/bundle?format=safetensors", BUNDLE).body == fetch(server, BUNDLE).body
    assert "safetensors or gguf" in server.refusal("/v1/bundle?format=npy", **BUNDLE)["detail"]
    assert "would be ignored" in server.refusal("/v1/bundle?seed=1", **BUNDLE)["detail"]


@pytest.mark.parametrize(
    ("change", "field", "words"),
    [
        ({"seed2": 1}, "seed2", "shared seed2"),
        ({"rules": [{"match": "*", "seed2": 1}]}, "rules[0].seed2", "shared seed2"),
        ({"rules": [{"op": "uniform"}]}, "rules[0].match", "glob"),
        ({"rules": [{"match": "z", "attrs": {"std": 1}}]}, "rules[0].attrs", "need an op"),
        (
            {"rules": [{"match": "z", "op": "normal", "attrs": {"sdt": 1}}]},
            "rules[0].attrs.sdt",
            "std",
        ),
        ({"engine": "troch"}, "engine", 'did you mean "torch"'),
        ({"rules": [{"match": "z", "cast": "f3"}]}, "rules[0].cast", "unknown dtype"),
        (
            {"rules": [{"when": {"dtype": "real"}}]},
            "rules[0].when.dtype",
            '"float", "integer" and "block"',
        ),
        ({"rules": [{"when": {"rank": -1}}]}, "rules[0].when.rank", "[0, 32]"),
        ({"rules": [{"when": {"shape": 1}}]}, "rules[0].when.shape", "dtype, rank"),
        ({"rules": [{"when": "float"}]}, "rules[0].when", "such as"),
        ({"tensors": {"weight_map": {"w": "a.safetensors"}}}, "tensors.weight_map", "imitate"),
        (
            {"tensors": {"ids": {"dtype": "I64", "shape": [1], "data_offsets": [0, 8]}}},
            "tensors.ids.dtype",
            "seedbed imitate",
        ),
        ({"dtype": "complex128"}, "tensors.w.format", "safetensors cannot carry complex128"),
        ({"dtype": "float4_e2m1fn"}, "tensors.w.shape", "must be even"),
        ({"op": "bits", "dtype": "int4"}, "tensors.w.shape", "must be even"),
        ({"format": "npy"}, "format", "safetensors"),
        ({"tensor": {}}, "tensor", 'did you mean "tensors"'),
        ({"tensors": [1]}, "tensors", "an object"),
        ({"tensors": {"w": {}}}, "tensors.w.shape", "tensors.w: "),
        ({"tensors": {"w": {"shape": [-1]}}}, "tensors.w.shape", "not fully known"),
        ({"tensors": {"w": {"shape": 1, "attrs": {"std": 1}}}}, "tensors.w.attrs", "need an op"),
        ({"tensors": {"w": {"shape": 1, "name": "v"}}}, "tensors.w.name", "unknown field"),
        ({"tensors": {"__metadata__": {"a": 1}}}, "tensors.__metadata__", "strings"),
        ({"tensors": {str(i): {"shape": [2**60]} for i in range(32)}}, "tensors", str(2**40)),
        ({"rules": [{"match": "*a" * 2**19}] * 2, "tensors": {"a" * 2**20: {}}}, "rules", "2^40"),
        ({"rules": [{"match": "a" * (2**20 + 1)}], "tensors": {}}, "rules[0].match", "1 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_their_place(server, change, field, words):
    request = {"op": "normal", "tensors": {"w": {"shape": 1}}, **change}
    problem = server.refusal("/v1/bundle", **request)
    assert problem["field"] == field
    assert words in problem["detail"]


@pytest.mark.plain_build
@pytest.mark.long
def test_seven_billion_parameters_stream_in_little_memory():
    layer = {"qkv": [12288, 4096], "out": [4096, 4096], "up": [22016, 4096], "down": [4096, 11008]}
    tensors = {f"{i}.{name}": {"shape": shape} for i in range(35) for name, shape in layer.items()}
    request = {"op": "normal", "dtype": "bfloat16", "tensors": tensors}
    with Server("--threads", "2") as running:
        connection = running.connect()
        connection.request("POST", "/v1/bundle", json.dumps(request))
        response, buffer, received = connection.getresponse(), bytearray(1 << 20), 0
        while size := response.readinto(buffer):
            received += size
        connection.close()
        peak = peak_mib(running)
    assert received == int(response.headers["Content-Length"]) > 2 * 7 * 10**9
    assert peak < 64


def test_the_manuals_requests_are_accepted(server):
    page = (ROOT / "docs" / "bundles.md").read_text()
    requests = re.findall(r"```json\n(.*?)```", page, re.S) + re.findall(r"-d '(.*?)'", page, re.S)
    assert len(requests) == 3
    for request in requests:
        assert header_of(fetch(server, json.loads(request)).body)
