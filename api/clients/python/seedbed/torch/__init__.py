"""seedbed's tensors as torch tensors on the CPU, in the memory that they were made in."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from .. import _generator
from .._answer import RawTensor
from .._arrays import as_array, numpy_dtype
from .._client import Client
from .._default import default_source
from .._recorder.hooks import record
from .._recorder.recording import Manifest, Recording
from .._request import array_request

__all__ = ["Generator", "Manifest", "Recording", "bundle", "record", "tensor"]

# torch cannot compute with 4-bit integers, so they come as bytes of the same value.
WIDENED = {"int4": np.int8, "uint4": np.uint8}


def as_tensor(raw: RawTensor) -> Any:
    shape, dtype, data = raw
    if dtype in WIDENED:
        return torch.from_numpy(as_array(raw).astype(WIDENED[dtype]))
    if dtype == "float4_e2m1fn":
        if not shape or shape[-1] % 2:
            raise ValueError(f"torch holds {dtype} in pairs, so the last dimension must be even")
        return as_tensor(((*shape[:-1], shape[-1] // 2), f"{dtype}_x2", data))
    if dtype.startswith(("bfloat", "float8", "float4")):  # which from_numpy does not take
        kind = getattr(torch, dtype)
        return torch.from_numpy(np.ndarray(shape, f"i{kind.itemsize}", data)).view(kind)
    return torch.from_numpy(np.ndarray(shape, numpy_dtype(dtype), data))


def tensor(op: str, shape: Any = None, *, client: Client | None = None, **keywords: Any) -> Any:
    """As seedbed.tensor, or as the method of `client`."""
    request = array_request({"op": op, "shape": shape, **keywords})
    return as_tensor((client or default_source())._tensor(request))


def bundle(request: Mapping[str, Any], *, client: Client | None = None) -> dict[str, Any]:
    """A bundle's tensors by name, as `load_state_dict` takes them."""
    tensors = (client or default_source())._bundle(request)
    return {name: as_tensor(raw) for name, raw in tensors.items()}


class Generator(_generator.Generator):
    """As seedbed.Generator."""

    def tensor(self, op: str, shape: Any = None, **keywords: Any) -> Any:
        return as_tensor(self._draw({"op": op, "shape": shape, **keywords}))
