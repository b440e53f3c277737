"""`make loaders`: each dtype's files, in the programs that they are meant for."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import pytest
import safetensors.torch
import torch
from harness import Server
from onnx import numpy_helper

with Server() as listing:
    DTYPES = listing.get("/v1/ops").json()["dtypes"]
TORCH_NAMES = {"float4_e2m1fn": "float4_e2m1fn_x2", "int4": "uint8", "uint4": "uint8"}


@pytest.fixture(scope="module")
def server() -> Iterator[Server]:
    with Server() as running:
        yield running


def fetch(server: Server, dtype: str, shape: list[int], format_: str) -> bytes:
    op: dict[str, Any] = {"op": "bernoulli", "p": 0.5} if dtype == "bool" else {"op": "bits"}
    request = {**op, "dtype": dtype, "shape": shape, "name": "wé", "format": format_}
    answer = server.post("/v1/tensor", request)
    assert answer.status == 200, answer.body
    return answer.body


def assert_has_the_json_values(server: Server, dtype: str, loaded: Any) -> None:
    """Rounding seedbed's own digits to the loaded type must give the loaded values."""
    data = json.loads(fetch(server, dtype, list(loaded.shape), "json"))["data"]
    if "int" in dtype or dtype == "bool":
        assert loaded.tolist() == data
        return
    with np.errstate(all="ignore"):
        digits = np.array(data, object).astype(float)
        if dtype.startswith("complex"):
            loaded = np.stack([loaded.real, loaded.imag], -1)
        values = loaded.astype(float)
        inner = ~np.isfinite(values) | (abs(values) < abs(values[np.isfinite(values)]).max())
        rounded = digits.astype(loaded.dtype).astype(float)
    assert np.array_equal(rounded[inner], values[inner], equal_nan=True)


@pytest.mark.parametrize("dtype", [row["name"] for row in DTYPES])
def test_onnx(server: Server, dtype: str) -> None:
    for shape in [[], [2, 0], [3, 333]]:
        file = fetch(server, dtype, shape, "onnx")
        proto = onnx.load_tensor_from_string(file)
        loaded = numpy_helper.to_array(proto)
        assert (proto.name, loaded.dtype.name, list(loaded.shape)) == ("wé", dtype, shape)
        assert numpy_helper.from_array(loaded, "wé").SerializeToString() == file
    onnx.checker.check_tensor(proto)
    assert_has_the_json_values(server, dtype, loaded)


@pytest.mark.parametrize("dtype", [r["name"] for r in DTYPES if "safetensors" in r["formats"]])
def test_torch(server: Server, dtype: str, tmp_path: Path) -> None:
    path = tmp_path / "w.safetensors"
    path.write_bytes(fetch(server, dtype, [3, 334], "safetensors"))
    loaded = safetensors.torch.load_file(path)["wé"]
    assert loaded.dtype == getattr(torch, TORCH_NAMES.get(dtype, dtype))
    assert list(loaded.shape) == [3, 167 if dtype in TORCH_NAMES else 334]
    assert loaded.view(torch.uint8).numpy().tobytes() == fetch(server, dtype, [3, 334], "raw")
    if loaded.is_floating_point() and dtype not in TORCH_NAMES:
        proto = onnx.load_tensor_from_string(fetch(server, dtype, [3, 334], "onnx"))
        with np.errstate(invalid="ignore"):
            expected = numpy_helper.to_array(proto).astype(float)
        assert np.array_equal(loaded.double().numpy(), expected, equal_nan=True)
