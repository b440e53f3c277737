"""POST /v1/bundle."""

import json
import struct

import numpy as np
import pytest
import safetensors
import safetensors.numpy
from harness import Server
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


def fetch(server, request):
    answer = server.post("/v1/bundle", request)
    assert answer.status == 200, answer.body
    return answer


def header_of(file):
    [size] = struct.unpack_from("<Q", file)
    assert size % 8 == 0
    return json.loads(file[8 : 8 + size])


def test_each_tensor_equals_its_single_request(server):
    loaded = safetensors.numpy.load(fetch(server, BUNDLE).body)
    assert set(loaded) == set(BUNDLE["tensors"])
    for name, own in BUNDLE["tensors"].items():
        single = server.tensor(**{**INHERITED.get(name, NORMAL), **own, "name": name})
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


def test_twenty_thousand_tiny_tensors(server):
    tensors = {
        f"t{i}": {"dtype": "F32", "shape": [2, 2], "data_offsets": [0, 0]} for i in range(20_000)
    }
    loaded = safetensors.numpy.load(fetch(server, {"op": "normal", "tensors": tensors}).body)
    assert len({array.tobytes() for array in loaded.values()}) == 20_000
    assert np.array_equal(loaded["t19999"], server.tensor(op="normal", shape=[2, 2], name="t19999"))


@pytest.mark.parametrize(
    ("change", "field", "words"),
    [
        ({"seed2": 1}, "seed2", "shared seed2"),
        ({"rules": [{"match": "*", "seed2": 1}]}, "rules[0].seed2", "shared seed2"),
        ({"rules": [{"op": "uniform"}]}, "rules[0].match", "glob"),
        ({"rules": [{"match": "z", "attrs": {"std": 1}}]}, "rules[0].attrs", "op beside"),
        (
            {"rules": [{"match": "z", "op": "normal", "attrs": {"sdt": 1}}]},
            "rules[0].attrs.sdt",
            "std",
        ),
        ({"engine": "torch"}, "engine", "philox"),
        ({"format": "npy"}, "format", "safetensors"),
        ({"tensor": {}}, "tensor", 'did you mean "tensors"'),
        ({"tensors": [1]}, "tensors", "an object"),
        ({"tensors": {"w": {}}}, "tensors.w.shape", "tensors.w: "),
        ({"tensors": {"w": {"shape": [-1]}}}, "tensors.w.shape", "not fully known"),
        ({"tensors": {"w": {"shape": 1, "attrs": {"std": 1}}}}, "tensors.w.attrs", "op beside"),
        ({"tensors": {"w": {"shape": 1, "name": "v"}}}, "tensors.w.name", "unknown field"),
        ({"tensors": {"__metadata__": {"a": 1}}}, "tensors.__metadata__", "strings"),
        ({"tensors": {str(i): {"shape": [2**60]} for i in range(32)}}, "tensors", str(2**40)),
        ({"shape": [1] * 32, "tensors": {str(i): {} for i in range(50_000)}}, "tensors", "48 MiB"),
        ({"rules": [{"match": "*a" * 50_000}], "tensors": {"a" * 50_000: {}}}, "rules", "2^32"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_their_place(server, change, field, words):
    request = {"op": "normal", "tensors": {"w": {"shape": 1}}, **change}
    problem = server.refusal("/v1/bundle", **request)
    assert problem["field"] == field
    assert words in problem["detail"]


@pytest.mark.plain_build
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
