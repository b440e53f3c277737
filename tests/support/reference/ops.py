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


def multinomial(request: Request, attrs: Request) -> Array:
    x = request["x"] if isinstance(request["x"], dict) else {"data": request["x"]}
    rows = np.atleast_2d(np.array(x["data"], x.get("dtype", "float32"))).astype(float)
    samples = attrs.get("samples", 1)

    def noise(op: str, columns: int) -> Array:
        plain = {
            **request,
            **Words(request).substream(8, 0),
            "op": op,
            "dtype": "float64",
            "attrs": {},
        }
        return elements(plain, np.arange(len(rows) * columns)).reshape(-1, columns)

    if attrs.get("replacement"):
        sums = np.cumsum(rows / rows.max(axis=1, keepdims=True), axis=1)
        points = noise("uniform", samples) * sums[:, -1:]
        return np.array([s.searchsorted(p, "right") for s, p in zip(sums, points, strict=True)])
    fractions, exponents = np.frexp(rows)
    quotients, more = np.frexp(fractions / noise("exponential", rows.shape[1]))
    return np.lexsort((-quotients, -(exponents + more), rows == 0))[:, :samples]


def integer_values(request: Request, words: Words, i: Array, attrs: Request) -> Array:
    if request["op"] == "bernoulli":
        return integers.bernoulli(words, i, attrs["p"]).astype(int)
    if request["op"] == "dropout_mask":
        return integers.bernoulli(words, i, 1 - float(attrs.get("p", 0.5))).astype(int)
    if request["op"] == "multinomial":
        return multinomial(request, attrs).ravel()[i]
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
        case "bernoulli" | "dropout_mask" | "multinomial" | "randint" | "permutation" | "offsets":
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
