"""Bytes as torch tensors on the CPU, in the memory that they were made in."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from .._answer import RawTensor
from .._arrays import as_array, numpy_dtype
from .._recorder.interception import ORDINARY

# torch cannot compute with 4-bit integers, so they come as bytes of the same value.
WIDENED = {"int4": np.int8, "uint4": np.uint8}


def flat_address(tensor: Any) -> int:
    """Where the tensor's values lie in C order, in the CPU's memory; or 0 if they do not."""
    if type(tensor) not in ORDINARY or not tensor.is_cpu or not torch._C._has_storage(tensor):
        return 0
    if tensor.is_nested or not tensor.is_contiguous() or tensor.is_neg() or tensor.is_conj():
        return 0
    # FSDP frees the storage of a tensor that keeps its shape.
    return tensor.data_ptr() if tensor.untyped_storage().nbytes() else 0


def as_tensor(raw: RawTensor) -> Any:
    shape, dtype, data = raw
    if dtype in WIDENED:
        return torch.from_numpy(as_array(raw).astype(WIDENED[dtype]))
    if dtype == "float4_e2m1fn":
        return as_tensor((torch_layout(shape, dtype)[0], f"{dtype}_x2", data))
    if dtype.startswith(("bfloat", "float8", "float4")):  # which from_numpy does not take
        kind = getattr(torch, dtype)
        return torch.from_numpy(np.ndarray(shape, f"i{kind.itemsize}", data)).view(kind)
    return torch.from_numpy(np.ndarray(shape, numpy_dtype(dtype), data))


def torch_layout(shape: Sequence[int], dtype: str) -> tuple[tuple[int, ...], Any]:
    """The shape and dtype that as_tensor gives."""
    if dtype != "float4_e2m1fn":
        return tuple(shape), getattr(
            torch, np.dtype(WIDENED[dtype]).name if dtype in WIDENED else dtype
        )
    if not shape or shape[-1] % 2:
        raise ValueError(f"torch holds {dtype} in pairs, so the last dimension must be even")
    return (*shape[:-1], shape[-1] // 2), torch.float4_e2m1fn_x2
