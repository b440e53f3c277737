"""Sketches of arrays, which the library makes."""

from typing import Any

import numpy as np

from ._answer import SeedbedError
from ._arrays import numpy_dtype, unpack
from ._default import in_process
from ._request import is_torch, layout


def _call(name: str, *arguments: object) -> Any:
    if not in_process():
        raise RuntimeError("sketches are made in process, so they need seedbed-native")
    from seedbed_native import library

    try:
        return getattr(library, name)(*arguments)
    except ValueError as refusal:
        detail, field = refusal.args
        raise SeedbedError(detail, 422, field or None) from None


def as_numpy(array: Any) -> Any:
    if not is_torch(array, "Tensor"):
        return np.asarray(array)
    import torch

    described = layout(array)
    flat = array.detach().cpu().resolve_conj().resolve_neg().contiguous().reshape(-1)
    data = flat.view(torch.uint8).numpy() if flat.numel() else np.empty(0, np.uint8)
    codes = unpack(data.data) if str(array.dtype).endswith("_x2") else data
    return codes.view(numpy_dtype(described["dtype"])).reshape(described["shape"])


def sketch(array: Any) -> str:
    """A line of at most 512 characters, from which sketch_error estimates another array's error."""
    values = as_numpy(array)
    native = np.ascontiguousarray(values.reshape(-1), values.dtype.newbyteorder("="))
    return str(_call("sketch", native.ctypes.data, values.shape, values.dtype.name))


def compare(found: str, expected: str) -> tuple[float, str | None]:
    """The error, and what must be exact but is not."""
    error, inexact = _call("sketch_error", found, expected)
    return error, inexact


def sketch_error(array: Any, sketch: str) -> float:
    """The estimated norm of the difference, relative to that of the sketched array. It is infinite
    if the shape, an integer, or the places of NaN and infinity differ."""
    return compare(_sketch_of(array), sketch)[0]


_sketch_of = sketch
