"""Reading a POST's body: JSON, a form, and the things that people send by mistake."""

import json

import numpy as np
import pytest
import safetensors.numpy

CLEAN = {"op": "normal", "shape": [2, 3], "seed": 2**64 - 1, "format": "json"}
CHECKPOINT = safetensors.numpy.save({"w": np.zeros(3, "f4")}, {"format": "pt"})


@pytest.mark.parametrize(
    ("query", "body"),
    [
        ("", json.dumps(CLEAN)),
        ("", " " * 100_000 + json.dumps(CLEAN)),
        ("", "op=normal&shape=2,3&seed=-1&format=json"),
        ("?format=json", "op=normal&shape=2%2C3&seed=-1\n"),
        ("?format=json", '{"op":"normal","shape":[2,3],"seed":-1}'),
        ("", '{"\\u006fp":"normal","shape":[2E0,30e-1],"seed":-1,"format":"json"}'),
    ],
    ids=["bare-seed", "large", "form", "form-and-query", "json-and-query", "escapes"],
)
def test_other_ways_to_send_a_request(server, query, body):
    answer = server.post("/v1/tensor" + query, body.encode())
    clean = server.post("/v1/tensor", {**CLEAN, "seed": str(2**64 - 1)})
    assert (answer.status, answer.body) == (200, clean.body)
    assert answer.headers["ETag"] == clean.headers["ETag"]


def test_a_field_in_both_query_and_body_is_refused(server):
    assert "twice" in server.refusal("/v1/tensor?format=npy", **CLEAN)["detail"]


def test_a_seed_of_256_bits_may_be_a_bare_number(server):
    request = {"engine": "numpy", "op": "uniform", "shape": 3, "dtype": "float64"}
    expected = np.random.default_rng(2**255 + 1).random(3)
    assert np.array_equal(server.tensor(**request, seed=2**255 + 1), expected)


def test_names_survive_every_escape(server):
    name = 'é€\U0001f331"\\/\b\f\n\r\t\x7f'
    for ascii_only in (True, False):
        body = json.dumps({"op": "bits", "tensors": {name: {"shape": 1}}}, ensure_ascii=ascii_only)
        assert list(safetensors.numpy.load(server.post("/v1/bundle", body.encode()).body)) == [name]


MANY_KEYS = ",".join(f'"k{i}":0' for i in range(20_000)).encode()


@pytest.mark.parametrize("route", ["/v1/tensor", "/v1/bundle"])
@pytest.mark.parametrize(
    ("body", "words"),
    [
        (CHECKPOINT, "a .safetensors file. `seedbed imitate"),
        (CHECKPOINT + bytes(100_000), "a .safetensors file. `seedbed imitate"),
        (CHECKPOINT[8:-12], "seedbed imitate"),
        (b'{"metadata":{},"weight_map":{"w":"model-00001.safetensors"}}', "seedbed imitate"),
        (b'{"architectures":["BertModel"],"model_type":"bert"}', "seedbed imitate"),
        (b"PK\3\4\0\0", ".pt"),
        (b"model.json", "write @ before"),
        (b"@model.json", "-d @FILE"),
        (b"{op:normal,shape:[2,3]}", "PowerShell"),
        (b'{\\"op\\":\\"normal\\"}', "backslashes"),
        (b'{"shape":(2, 3)}', "square brackets"),
        (b'{"attrs":{"std":.02}}', "0.02, not .02"),
        (b'{"seed":007}', "Write a number as"),
        (b'{"symmetric":True}', "lower case"),
        (b'{"dtype":torch.float32}', "needs double quotes"),
        (b'{"op":"normal" "shape":2}', "expected a comma"),
        (b'{"op":"normal","shape":[2', "cut short"),
        (b'{"op":"normal"}\n{"op":"normal"}', "line 2, column 1"),
        (b'{"name":"C:\\data"}', "unknown escape"),
        (b'{"name":"\\ud800"}', "surrogate"),
        (b'{"name":"\\u0000"}', "NUL"),
        (b"{" + MANY_KEYS + b',"k19000":0}', "duplicate"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_is_named(server, route, body, words):
    answer = server.post(route, body)
    assert answer.status in (400, 422)
    assert words in answer.json()["detail"]
