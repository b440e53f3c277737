"""Bytes as NumPy arrays."""

import functools
import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._answer import Bytes, RawTensor

FOUR_BIT = frozenset({"float4_e2m1fn", "int4", "uint4"})


@functools.cache
def numpy_dtype(name: str) -> np.dtype[Any]:
    if name in np.sctypeDict:
        return np.dtype(name)
    import ml_dtypes  # only here, so that `make gpu-test` needs no more than PyTorch brings

    if not hasattr(ml_dtypes, name):
        raise TypeError(f"{name} needs a later ml_dtypes than {ml_dtypes.__version__}")
    return np.dtype(getattr(ml_dtypes, name, name))


def unpack(data: Bytes) -> NDArray[np.uint8]:
    """ml_dtypes keeps a 4-bit code in each byte."""
    pairs = np.frombuffer(data, np.uint8)
    codes = np.empty(2 * pairs.size, np.uint8)
    np.bitwise_and(pairs, 15, out=codes[0::2])
    np.right_shift(pairs, 4, out=codes[1::2])
    return codes


def as_array(raw: RawTensor) -> NDArray[Any]:
    shape, dtype, data = raw
    return np.ndarray(shape, numpy_dtype(dtype), unpack(data) if dtype in FOUR_BIT else data)


def array_of(tensor: Any) -> NDArray[Any]:
    """A torch tensor's values, in its own memory if that is the CPU's. Tensor.numpy() lacks some
    dtypes, and would forbid resizing the tensor from then on."""
    import torch

    same_size = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}
    name = str(tensor.dtype).removeprefix("torch.")
    plain = tensor.detach().cpu().resolve_conj().resolve_neg()
    bits = np.from_dlpack(plain.view(same_size.get(plain.element_size(), plain.dtype)))
    if name.endswith("_x2"):
        shape = *bits.shape[:-1], 2 * bits.shape[-1]
        return as_array((shape, name.removesuffix("_x2"), bytearray(bits.tobytes())))
    return bits.view(numpy_dtype(name))


def split_indexed(file: Bytes) -> dict[str, RawTensor]:
    """The tensors of a file in the format `indexed`. They share its memory, except any that does
    not lie aligned there."""
    start = 8 + int.from_bytes(file[:8], "little")
    entries = json.loads(bytes(file[8:start]))
    entries.pop("__metadata__", None)
    tensors: dict[str, RawTensor] = {}
    for name, entry in entries.items():
        first, end = (start + offset for offset in entry["data_offsets"])
        data = memoryview(file)[first:end]
        aligned = first % numpy_dtype(entry["dtype"]).itemsize == 0
        tensors[name] = entry["shape"], entry["dtype"], data if aligned else bytearray(data)
    return tensors
