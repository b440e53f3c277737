"""Sketches of arrays, which the library makes."""

from typing import Any

import numpy as np

from ._answer import refusal_error
from ._arrays import array_of
from ._default import in_process
from ._request import is_torch


def _call(name: str, *arguments: object) -> Any:
    if not in_process():
        raise RuntimeError("sketches are made in process, so they need seedbed-native")
    from seedbed_native import library

    try:
        return getattr(library, name)(*arguments)
    except ValueError as refusal:
        raise refusal_error(refusal) from None


def as_numpy(array: Any) -> Any:
    return array_of(array) if is_torch(array, "Tensor") else np.asarray(array)


def sketch(array: Any) -> str:
    """A line of at most 512 characters, from which sketch_error estimates another array's error."""
    return _text_of(array)


def _text_of(array: Any) -> str:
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
    return compare(_text_of(array), sketch)[0]
