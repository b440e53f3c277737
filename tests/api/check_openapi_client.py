"""`make openapi-client`: openapi-python-client makes every call, and the calls work."""

import hashlib
import importlib
import io
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import safetensors.numpy
from harness import Server

MASK = [{"where": {"band": ["-inf", 0], "not": True}, "value": "-inf"}]
PLAIN = {"op": "normal", "seed": 4, "cast": "float64"}
REQUEST = {**PLAIN, "shape": [3, 3], "attrs": {"std": 2}, "patches": MASK}
LOOSE = {**PLAIN, "size": [3, 3], "std": 2, "patches": MASK}
QUERY = {**PLAIN, "shape": "3,3", "std": 2, "patches": json.dumps(MASK)}
LENGTHS = {"op": "randint", "high": 3, "shape": 3, "cast": "int32"}
BUNDLES = [
    {
        "cast": "bf16",
        "rules": [{"when": {"rank": [1]}, "op": "ones", "cast": "f16"}],
        "tensors": {
            "w": {**REQUEST, "patches": [{"where": {"beyond": LENGTHS}, "value": 0}]},
            "vector": {"shape": 2},
            "matrix": {"op": "normal", "shape": [2, 2]},
        },
    },
    {"engine": "torch", "draws": [{"op": "rand", "shape": 2}, {"name": "w", "cast": "f16"}]},
]


def test_a_generated_client(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    with Server() as server:
        (tmp_path / "openapi.json").write_bytes(server.get("/openapi.json").body)
        (tmp_path / "config.json").write_text('{"post_hooks": []}')
        command = """-m openapi_python_client generate --path openapi.json --config config.json
        --meta none --output-path generated --fail-on-warning"""
        subprocess.run([sys.executable, *command.split()], cwd=tmp_path, check=True)
        monkeypatch.syspath_prepend(tmp_path)
        models, types = (importlib.import_module(f"generated.{it}") for it in ("models", "types"))
        client = importlib.import_module("generated").Client(server.url)

        def call(operation: str, **arguments: Any) -> Any:
            module = importlib.import_module(f"generated.api.default.{operation}")
            return module.sync_detailed(client=client, **arguments).parsed

        built = models.TensorRequest(op="normal", seed=4, shape=[3, 3], attrs=models.Attrs(std=2))
        built.patches, built["cast"] = [models.Patch.from_dict(MASK[0])], "float64"
        raw = server.post("/v1/tensor", REQUEST)
        for method, fields in [
            ("get", QUERY),
            ("post", {"body": built}),
            ("post", {"body": models.TensorRequest.from_dict(REQUEST)}),
            ("post", {"body": models.TensorRequest.from_dict(LOOSE)}),
        ]:
            assert call(f"{method}_tensor", **fields).payload.read() == raw.body
            assert call(f"{method}_infer", **fields).etag == raw.headers["ETag"]
            summary = call(f"{method}_summary", **fields)
            assert (summary.sha256, summary.non_finite) == (hashlib.sha256(raw.body).hexdigest(), 3)

        file = io.BytesIO()
        np.save(file, np.array([0, 1], "f4"))
        upload = types.File(io.BytesIO(file.getvalue()))
        mask = call("post_tensor", op="bernoulli", body=upload).payload.read()
        assert np.frombuffer(mask, "f4").tolist() == [0, 1]

        bundle = models.BundleRequest.from_dict({"tensors": {"w": REQUEST}})
        loaded = safetensors.numpy.load(call("post_bundle", body=bundle).payload.read())
        assert loaded["w"].tobytes() == server.post("/v1/tensor", {**REQUEST, "name": "w"}).body

        examples = json.loads((tmp_path / "openapi.json").read_text())["components"]["examples"]
        for example in (it["value"] for it in examples.values()):
            assert models.TensorRequest.from_dict(example).to_dict() == example
        for request in BUNDLES:
            assert models.BundleRequest.from_dict(request).to_dict() == request

        slip = models.TensorRequest.from_dict({**PLAIN, "shape": 1, "attrs": {"sdt": 2}})
        assert call("post_infer", body=slip).field == "attrs.sdt"
        position = call("get_position", op="uniform", engine="torch", shape="3")
        assert position.offset == "3"
        assert call("get_ops").to_dict() == server.get("/v1/ops").json()
        assert call("get_engines").to_dict() == server.get("/v1/engines").json()
        assert call("get_infer", op="normal").field == "shape"
