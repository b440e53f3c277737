"""What must hold for each row of fields.def and each attribute of ops.def, new ones included."""

import json
import re

import pytest
from harness import ROOT, request_fields

FIELDS = request_fields()
SQUARE = {"op": "normal", "shape": [4, 4]}
TORCH = {**SQUARE, "engine": "torch"}
# For each field, a request and a value that changes its bytes.
FIELD_CHANGES = {
    "op": (SQUARE, "uniform"),
    "shape": (SQUARE, [4, 5]),
    "like": ({"op": "normal", "like": {"shape": [2]}}, {"shape": [3]}),
    "x": ({"op": "bernoulli", "x": [0, 1]}, [1, 0]),
    "dtype": (SQUARE, "float64"),
    "seed": (SQUARE, 1),
    "seed2": (SQUARE, 1),
    "attrs": (SQUARE, {"std": 2}),
    "engine": (SQUARE, "jax"),
    "version": ({**TORCH, "dtype": "float16"}, "2.9.1+cu128"),
    "name": (SQUARE, "w"),
    "slice": (SQUARE, "1:"),
    "format": (SQUARE, "npy"),
    "after": (TORCH, SQUARE),
    "key_path": ({**SQUARE, "engine": "jax"}, [{"fold_in": 1}]),
    "offset": (TORCH, 7),
    "spare": ({**TORCH, "shape": 3}, 0.5),
    "device": (
        {**SQUARE, "shape": 9999, "engine": "torch-cuda", "device": "A100"},
        {"multiprocessors": 1, "threads": 256},
    ),
    "then": (SQUARE, {"mul": 0.1}),
    "patches": (SQUARE, {"where": {"slice": "0"}, "value": 0}),
    "cast": (SQUARE, "float16"),
    "symmetric": (SQUARE, True),
    "transpose": (SQUARE, [1, 0]),
}
# What an op needs before any one attribute can be changed.
OP_NEEDS = {
    "bernoulli": {"p": 0.5},
    "bernoulli_scalar": {"engine": "torch", "p": 0.5},
    "choice": {"values": [1, 2]},
    "choices": {"engine": "python", "values": [1, 2]},
    "sample": {"engine": "python", "values": list(range(64))},
    "constant": {"value": 1},
    "dropout_mask": {"engine": "torch"},
    "iota": {"dtype": "float32"},
    "multinomial": {"engine": "torch", "x": [1] * 64, "samples": 40, "shape": None},
    "offsets": {"total": 640},
    "randint": {"high": 9},
    "truncated_normal_erfinv": {"engine": "torch"},
}
ATTR_CHANGES = {
    **dict.fromkeys(["mean", "std", "scale", "rate", "p"], 0.25),
    **dict.fromkeys(["start", "step", "each", "period", "samples", "value", "shortest"], 3),
    **dict.fromkeys(["strided", "signed", "as_bits", "replacement"], True),
    **{"low": -1, "high": 7, "n": 99, "total": 99, "longest": 12},
    **{"values": [3, 4], "weights": [1, 9], "replace": False},
}
POPULATION_NEEDS = {
    ("choice", "n"): {"engine": "numpy", "values": None, "n": 64},
    ("choice", "replace"): {"engine": "numpy", "values": None, "n": 64},
    ("choices", "n"): {"values": None, "n": 64},
    ("sample", "n"): {"values": None, "n": 64},
    ("sample", "values"): {"shape": 2},
}
ATTR_NEEDS = {"strided": {"engine": "torch"}, "signed": {"low": 1, "high": 2}}


def check_the_url_tells_them_apart(server, *requests):
    answers = [server.post("/v1/tensor", request) for request in requests]
    assert [answer.status for answer in answers] == [200, 200], requests
    first, second = answers
    assert first.body != second.body, requests
    assert first.headers["ETag"] != second.headers["ETag"], requests
    for answer in answers:
        again = server.get(answer.headers["Content-Location"])
        assert (again.body, again.headers["ETag"]) == (answer.body, answer.headers["ETag"])


@pytest.mark.parametrize("field", FIELDS)
def test_a_field_is_in_the_canonical_url(server, field):
    request, value = FIELD_CHANGES[field]
    check_the_url_tells_them_apart(server, request, {**request, field: value})


def test_each_attribute_is_in_the_canonical_url(server):
    for op in server.get("/v1/ops").json()["ops"]:
        for name in (attr["name"] for attr in op["attrs"]):
            needs = {"shape": 64, **OP_NEEDS.get(op["name"], {}), **ATTR_NEEDS.get(name, {})}
            needs |= POPULATION_NEEDS.get((op["name"], name), {})
            request = {key: value for key, value in needs.items() if value is not None}
            request["op"] = op["name"]
            check_the_url_tells_them_apart(server, request, {**request, name: ATTR_CHANGES[name]})


def test_no_name_is_both_a_field_and_an_attribute(server):
    """An attribute may stand beside the fields, and the canonical URL always puts it there."""

    def spelling(name):
        return re.sub(r"[^a-z0-9]", "", name.lower())

    attrs = [attr for op in server.get("/v1/ops").json()["ops"] for attr in op["attrs"]]
    taken = {spelling(name) for attr in attrs for name in [attr["name"], *attr["aliases"]]}
    assert not taken & set(map(spelling, [*FIELDS, "size"]))
    # A refusal lists the fields of the object in which an unknown one stands.
    for target, request in [
        ("/v1/tensor", {"after": {"?": 0}}),
        ("/v1/tensor", {"patches": {"?": 0}}),
        ("/v1/bundle", {"?": 0}),
        ("/v1/bundle", {"tensors": {"w": {"shape": 1}}, "rules": [{"?": 0}]}),
        ("/v1/bundle", {"tensors": {"w": {"?": 0}}}),
        ("/v1/bundle", {"engine": "torch", "draws": [{"?": 0}]}),
    ]:
        detail = server.refusal(target, op="normal", **request)["detail"]
        listed = re.search(r"Allowed: (.*), and the op's attributes", detail)
        assert listed, detail
        assert not taken & set(map(spelling, listed[1].split(", "))), json.dumps(request)


def test_the_kernels_are_compared_with_every_field_and_attribute(server):
    variants = (ROOT / "tests/kernels/variants.h").read_text()
    for op in server.get("/v1/ops").json()["ops"]:
        for attr in op["attrs"]:
            assert re.search(rf'(NUMBERS?|NAMED)\("{attr["name"]}"', variants), attr["name"]
    set_by_digest, not_in_kernels = {"engine", "dtype", "seed"}, {"like", "name", "format"}
    for field in set(FIELDS) - set_by_digest - not_in_kernels:
        assert re.search(rf"\.{field} =|COUNTED\(\s*{field},", variants), field
