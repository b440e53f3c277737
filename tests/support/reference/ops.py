"""Any element of any op, before patches."""

from typing import Any

import numpy as np
from harness import numpy_dtype

from reference import integers, reals, values
from reference.words import Array, Request, Words

DEFAULTS = {
    "uniform": {"low": 0, "high": 1},
    "log_normal": {"mean": 1, "std": 2},
    "truncated_normal": {"low": -2, "high": 2},
    "randint": {"low": 0},
}


def integer_values(request: Request, words: Words, i: Array, attrs: Request) -> Array:
    if request["op"] == "bernoulli":
        return integers.bernoulli(words, i, attrs["p"]).astype(int)
    if request["op"] == "randint":
        return integers.randint(words, i, int(attrs["low"]), int(attrs["high"]))
    k = request["shape"][-1]
    if request["op"] == "permutation":
        return integers.permutation_rows(words, i, k, int(attrs.get("n", k)))
    return integers.offsets(words, i, k - 1, attrs)


@np.errstate(all="ignore")
def elements(request: Request, indices: Any) -> Array:
    """The elements at these flat indices. The request spells out `op`, `shape` and `dtype`."""
    op, dtype, words = request["op"], numpy_dtype(request["dtype"]), Words(request)
    attrs = {**DEFAULTS.get(op, {}), **request.get("attrs", {})}
    i = np.asarray(indices, np.uint64)
    if dtype.kind == "c":
        parts = {**request, "dtype": f"float{dtype.itemsize * 4}"}
        real, imaginary = elements(parts, 2 * i), elements(parts, 2 * i + 1)
        if op == "iota" and not attrs.get("as_bits"):
            real, imaginary = elements(parts, i), np.zeros_like(real)
        elif op in ("constant", "choice"):
            imaginary = np.zeros_like(real)
        elif op != "log_normal" and float(attrs.get("mean", 0)):
            imaginary = elements({**parts, "attrs": {**attrs, "mean": 0}}, 2 * i + 1)
        return np.stack([real, imaginary], axis=-1).ravel().view(dtype)
    match op:
        case "bernoulli" | "randint" | "permutation" | "offsets":
            drawn = integer_values(request, words, i, attrs)
            return (values.rounded if values.is_float(dtype) else values.from_codes)(drawn, dtype)
        case "bits":
            return values.bits(words, i, dtype)
        case "constant":
            return values.element(attrs["value"], dtype).repeat(len(i))
        case "floats":
            return values.floats(words, i, dtype, attrs)
        case "choice":
            return values.choice(words, i, dtype, attrs)
        case "iota":
            return values.iota(i, dtype, attrs)
    return reals.real_values(op, words, i, dtype, attrs)
