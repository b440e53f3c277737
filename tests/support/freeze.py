"""Adds the requests that frozen.jsonl lacks, with today's bytes and ETags: `make freeze`.

A line that is there is never rewritten.
"""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

import stream_cases
from harness import ROOT, Server, json_lines

FROZEN = ROOT / "tests" / "stream" / "frozen.jsonl"
OWN_FIELDS: dict[str, dict[str, Any]] = {"webui-nv": {"op": "normal"}, "tensorflow": {"seed2": 0}}


def outcome(server: Server, request: dict[str, Any]) -> dict[str, Any]:
    route = "/v1/bundle" if request.keys() & {"tensors", "draws"} else "/v1/tensor"
    answer = server.post(route, request)
    assert answer.status == 200, (request, answer.body)
    digest = hashlib.sha256(answer.body).hexdigest()
    return {"request": request, "etag": answer.headers["ETag"], "sha256": digest}


def requests(server: Server) -> Iterator[dict[str, Any]]:
    """The stream's cases, then one request for each other thing that shapes a file or an ETag."""
    yield from stream_cases.requests()
    yield from stream_cases.under_ars()
    base = {"op": "log_normal", "shape": [3, 40, 5], "seed": 1, "attrs": {"std": 20}}
    for name in server.get("/v1/ops").json()["formats"]:
        yield {**base, "format": name, "slice": "1:,7"}
        yield {**base, "format": name, "dtype": "float64", "name": 'é "w"\\\n'}
        if name == "gguf":  # which takes none of the next three
            continue
        yield {"op": "bernoulli", "x": [[0.1, 0.9], [1, 0]], "dtype": "bool", "format": name}
        yield {"op": "bits", "shape": [], "dtype": "uint64", "format": name}
        yield {"op": "bits", "shape": [2, 0], "format": name}
    yield {"op": "normal", "shape": [2**30, 2**30], "slice": "-3:,-5:"}
    yield {"op": "permutation", "shape": [2**60], "slice": "-99:"}
    yield {
        "op": "normal",
        "rules": [{"match": "*.b", "op": "constant", "attrs": {"value": 1}, "dtype": "int8"}],
        "tensors": {"a.b": {"shape": 3}, "w": {"shape": [2, 2]}, "__metadata__": {"k": "é\t"}},
    }
    yield {"op": "codes", "dtype": "q4_0", "shape": [4, 96], "slice": "1:,32:", "format": "gguf"}
    yield {
        "format": "gguf",
        "op": "normal",
        "cast": "float16",
        "metadata": {
            "z": ["é", ""],
            "general.alignment": {"u32": 64},
            "a": {"f32": [0.1, "nan"]},
            "tokenizer.ggml.tokens": {"vocabulary": 300},
        },
        "tensors": {
            "q": {"op": "codes", "shape": [3, 32]},
            "w": {"shape": [3, 5]},
            "v": {"shape": 3},
            "x.bias": {"shape": [2, 3]},
        },
    }
    unit = {"op": "uniform", "shape": [33], "seed": 42}
    for engine in server.get("/v1/engines").json()["engines"]:
        own = {**unit, "engine": engine["name"], **OWN_FIELDS.get(engine["name"], {})}
        yield own
        if engine["after"]:
            earlier = {"op": "randint", "shape": [2, 3], "attrs": {"high": 9}, "repeat": 2}
            if engine["name"] in ("webui-nv", "tensorflow"):
                earlier = {"op": own["op"], "shape": [2, 3], "repeat": 2}
            yield {**own, "after": [earlier]}
    yield {**unit, "engine": "jax", "key_path": [{"split": [3, 1]}, {"fold_in": 7}]}
    bounded = {**unit, "attrs": {"low": 0, "high": 1}}
    yield {**bounded, "engine": "mindspore", "key_path": [{"initializer": 2}]}
    truncated = {**unit, "op": "truncated_normal", "attrs": {"std": 0.3}}
    yield {**truncated, "engine": "tensorflow", "seed2": 0}
    yield {**unit, "engine": "numpy", "seed": [1, str(2**100)], "key_path": [{"spawn": 3}]}
    yield {**unit, "engine": "python", "seed": str(-(2**70))}
    yield {**unit, "engine": "tensorflow", "key_path": [{"unseeded_op": 1}]}
    yield {**unit, "engine": "torch", "offset": 10**12, "cast": "bfloat16"}
    yield {**unit, "engine": "torch-cuda", "offset": 8, "device": "H100 SXM"}
    sampled = {"op": "multinomial", "x": [[1, 2, 3], [4, 0, 1]]}
    yield {"engine": "torch-cuda", **sampled}
    yield {
        **unit,
        "engine": "torch",
        "after": [{**sampled, "attrs": {"samples": 2, "replacement": True}}],
    }
    draws = [{"name": "b", "shape": 5}, {"shape": 3, "repeat": 2}, {"name": "a", "shape": [2, 2]}]
    yield {"engine": "torch", "op": "uniform", "cast": "float16", "draws": draws}
    yield {**unit, "engine": "jax-0.4", "op": "normal", "shape": [20001]}
    yield {**unit, "engine": "jax-0.4", "shape": [2001], "cast": "float8_e4m3fn"}


def missing(server: Server) -> list[dict[str, Any]]:
    known = [line["request"] for line in json_lines(FROZEN)]
    return [request for request in requests(server) if request not in known]


if __name__ == "__main__":
    with Server() as running:
        lines = [json.dumps(outcome(running, request)) + "\n" for request in missing(running)]
    with FROZEN.open("a") as file:
        file.writelines(lines)
