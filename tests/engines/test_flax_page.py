"""The request of docs/engines/flax.md, against values that `make flax-test` printed."""

import json

from harness import ROOT
from outside import examples
from safetensors.numpy import load


def test_the_bundle_has_the_real_layers(server):
    (request,) = examples("engines/flax.md", "Layers", "json")
    tensors = load(server.post("/v1/bundle", json.loads(request)).body)
    real = json.loads((ROOT / "tests" / "vectors" / "flax" / "layers.json").read_text())
    assert {name: tensor.tolist() for name, tensor in tensors.items()} == real
