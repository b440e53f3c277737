"""The philox stream in NumPy, from docs/stream.md alone. It shares no code with the server."""

import math

import numpy as np
from harness import numpy_dtype

from reference import blocks, values
from reference.patches import elements, numpy_index
from reference.words import Array, Request, Words, ars, philox

__all__ = ["Words", "arranged", "ars", "cast", "elements", "philox", "tensor"]


@np.errstate(all="ignore")
def cast(array: Array, name: str) -> Array:
    """With one rounding. A NaN's code is left to NumPy."""
    dtype = numpy_dtype(name)
    if dtype == array.dtype:
        return array
    wide = array if array.dtype.kind in "iuc" else array.astype(float)
    if name == "bool" or not values.is_float(dtype) or dtype.itemsize >= 4:
        return wide.astype(dtype)
    info = values.info(dtype)
    exponents = np.maximum(np.frexp(wide.astype(float))[1] - 1, info.minexp)
    spacing = np.ldexp(np.longdouble(1), exponents - info.nmant)
    nearest = (np.rint(wide.astype(np.longdouble) / spacing) * spacing).astype(float)
    if not np.isinf(np.array(math.inf).astype(dtype).astype(float)):
        nearest = nearest.clip(-float(info.max), float(info.max))
    return np.asarray(nearest.astype(dtype))


def arranged(array: Array, request: Request) -> Array:
    """After `symmetric`, `transpose` and `slice`."""
    if request.get("symmetric"):
        row, column = np.indices(array.shape[-2:])
        array = array[..., np.maximum(row, column), np.minimum(row, column)]
        if array.dtype.kind == "c":
            array.imag = np.where(row == column, 0, np.where(row < column, -array.imag, array.imag))
    array = array.transpose(request.get("transpose", range(array.ndim)))
    return np.asarray(array[numpy_index(request.get("slice", ""))])


def tensor(request: Request) -> Array:
    if request["op"] == "codes":
        return blocks.codes(request)
    shape = request["shape"]
    drawn = elements(request, np.arange(math.prod(shape))).reshape(shape)
    return arranged(cast(drawn, request.get("cast") or request["dtype"]), request)
