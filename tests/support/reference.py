"""The philox stream in NumPy, from docs/stream.md alone. It shares no code with the server."""

import hashlib
import math
import re
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from harness import numpy_dtype
from numpy.typing import NDArray

Array = NDArray[Any]
Request = dict[str, Any]

PAGE = Path(__file__).resolve().parents[2] / "docs" / "stream.md"
LOW_32 = np.uint64(0xFFFFFFFF)
DEFAULTS = {
    "uniform": {"low": 0, "high": 1},
    "log_normal": {"mean": 1, "std": 2},
    "truncated_normal": {"low": -2, "high": 2},
    "randint": {"low": 0},
}
hexf = float.fromhex


def read_coefficients() -> dict[str, list[float]]:
    block = PAGE.read_text().split("```coefficients\n")[1].split("```")[0]
    names_and_lists = re.split(r"(\w+):", block)[1:]
    return {
        name: [hexf(word) for word in words.split()]
        for name, words in zip(names_and_lists[::2], names_and_lists[1::2], strict=True)
    }


COEFFICIENTS = read_coefficients()


def philox(key: int, stream: int, blocks: Array) -> Array:
    """One row of four words per block number."""
    c0, c1 = blocks & LOW_32, blocks >> 32
    c2, c3 = np.full_like(blocks, stream % 2**32), np.full_like(blocks, stream >> 32)
    k0, k1 = key % 2**32, key >> 32
    for _ in range(10):
        p, q = c0 * 0xD2511F53, c2 * 0xCD9E8D57
        c0, c1, c2, c3 = (q >> 32) ^ c1 ^ k0, q & LOW_32, (p >> 32) ^ c3 ^ k1, p & LOW_32
        k0, k1 = (k0 + 0x9E3779B9) % 2**32, (k1 + 0xBB67AE85) % 2**32
    return np.stack([c0, c1, c2, c3], axis=-1)


class Words:
    def __init__(self, request: Request) -> None:
        self.seed = int(request.get("seed", 0)) % 2**64
        if "seed2" in request:
            self.seed2 = int(request["seed2"]) % 2**64
        elif "name" in request:
            digest = hashlib.sha256(request["name"].encode()).digest()
            self.seed2 = int.from_bytes(digest[:8], "little")
        else:
            self.seed2 = self.seed if request["op"] == "random_normal" else 0

    def __call__(self, plane: int, index: Array) -> Array:
        blocks = philox(self.seed, self.seed2, (index >> 2) + (plane << 60))
        return np.asarray(blocks[np.arange(len(index)), index & 3])

    def joined(self, planes: int, index: Array) -> Array:
        """W0 W1 ... as one Python integer per element."""
        total = np.zeros(len(index), object)
        for plane in range(planes):
            total = total * 2**32 + self(plane, index).astype(object)
        return total


def horner(x: Array, name: str) -> Array:
    terms = COEFFICIENTS.get(name) or COEFFICIENTS[f"{name}_f{x.itemsize * 8}"]
    total = np.full_like(x, terms[-1])
    for term in reversed(terms[:-1]):
        total = total * x + term
    return total


def log(x: Array) -> Array:
    c = hexf("0x1.6a09e6p-1" if x.dtype == np.float32 else "0x1.6a09e667f3bcdp-1")
    m, e = np.frexp(x)
    f = np.where(m < c, 2 * m, m) - 1
    s = f / (2 + f)
    exponent = (e - (m < c)).astype(x.dtype)
    return np.asarray(exponent * math.log(2) + (f - s * (f - s * s * horner(s * s, "log"))))


def expm1(r: Array) -> Array:
    return np.asarray(r + r * r * horner(r, "exp"))


def exp(x: Array) -> Array:
    if x.dtype == np.float32:
        x, constants = x.clip(-104, 89), "0x1.715476p+0 0x1.62e4p-1 0x1.7f7d1cp-20"
    else:
        x = x.clip(-746, 710)
        constants = "0x1.71547652b82fep+0 0x1.62e42feep-1 0x1.a39ef35793c76p-33"
    log2e, hi, lo = map(hexf, constants.split())
    k = np.rint(x * log2e)
    return np.asarray(np.ldexp(1 + expm1(x - k * hi - k * lo), k.astype(int)))


def ratio(x: Array, name: str) -> Array:
    return np.asarray(horner(x, f"{name}_top") / horner(x, f"{name}_bottom"))


def central(q: Array) -> Array:
    r, name = 0.180625 - q * q, f"central_f{q.itemsize * 8}"
    return np.asarray(q * horner(r, f"{name}_top") / horner(r, f"{name}_bottom"))


def tail(p: Array) -> Array:
    r = np.sqrt(-log(p))
    return np.where(r <= 5, ratio(r - 1.6, "near_tail"), ratio(r - 5, "far_tail"))


def gauss(x: float) -> tuple[float, float, float]:
    """inner, outer, excess"""
    d = float(exp(np.array([-0.5 * (x * x)]))[0]) * hexf("0x1.9884533d43651p-2")
    if x < 1.5:
        t = 1.0
        for n in range(49, 2, -2):
            t = 1 + t * (x * x) / n
        inner = d * (x * t)
        return inner, 0.5 - inner, d / (0.5 - inner) - x
    excess = 0.0
    for n in range(200, 0, -1):
        excess = n / (x + excess)
    return 0.5 - d / (x + excess), d / (x + excess), excess


def working_type(dtype: np.dtype[Any], offset: float, scale: float) -> Any:
    fits = np.isfinite(np.array([offset, scale]).astype(np.float32)).all()
    return np.float32 if fits and dtype != np.float64 else np.float64


def uniform(words: Words, i: Array, dtype: np.dtype[Any], low: float, high: float) -> Array:
    if working_type(dtype, low, high - low) is np.float32:
        u = (words(0, i) >> 8).astype(np.float32) * 2**-24
        return np.asarray(u * np.float32(high - low) + np.float32(low))
    u = words(0, i) * 2.0**-32 + (words(1, i) >> 11) * 2.0**-53
    if math.isinf(high - low):
        return np.asarray((u * (high / 2 - low / 2) + low / 2) * 2)
    return np.asarray(u * (high - low) + low)


def standard_normal(words: Words, i: Array, working: Any) -> Array:
    even = i - i % 2
    t = words(0, even + 1).astype(np.int64)
    a = (t + 2**29) % 2**30 - 2**29
    if working is np.float32:
        u = (words(0, even) >> 1 | 1).astype(np.float32) * 2**-31
        x = (4 * a).astype(np.float32) * hexf("0x1.921fb6p-32")
    else:
        u = words(0, even) * 2.0**-32 + (words(1, even) + 0.5) * 2.0**-64
        x = (a * 2.0**22 + (words(1, even + 1) >> 10) + 0.5) * hexf("0x1.921fb54442d18p-52")
    r = np.sqrt(-2 * log(u))
    r = np.where(t >> 30 & 1, -r, r)
    sine = x + x * (x * x) * horner(x * x, "sin")
    cosine = 1 + x * x * horner(x * x, "cos")
    return np.asarray(r * np.where(i % 2 == t >> 31, cosine, sine))


def truncated_normal(
    u: Array, low: float, high: float, mean: float, std: float, working: Any
) -> Array:
    def standardised(p: float, q: float) -> float:
        return (p / 2 - q / 2) / std * 2 if math.isinf(p - q) else (p - q) / std

    w = standardised(high, low)
    if high <= mean:
        a, b, s, near = standardised(mean, high), standardised(mean, low), -std, high
    else:
        a, b, s, near = standardised(low, mean), standardised(high, mean), std, low
    if a > 32 or (a > 0 and w < 2**-20):
        a = min(a, 2.0**1000)
        e = gauss(a)[2]
        h = a + e
        k, g = e / h, min(h * w, 64)
        y = np.array([-(g + 0.5 * k * (g * g))])
        t = u * (-expm1(y) if y[0] > -0.25 else 1 - exp(y))
        rest = 1 - t
        big_e = (t - (1 - rest)) / rest - log(rest)
        return np.asarray(2 * big_e / (1 + np.sqrt(1 + 2 * k * big_e)) * (s / h) + near)
    (n_inner, n_outer, _), (f_inner, f_outer, _) = gauss(abs(a)), gauss(b)
    centre, below = (-n_inner, n_outer) if a < 0 else (n_inner, 1 - n_outer)
    m = n_outer - f_outer if a > 1 else f_inner - centre
    q = centre + u * m
    if working is np.float32 and m >= 0.25:
        signed_words = (u * 2**32 - 0.5 - 2**31).astype(np.float32)
        q = signed_words * np.float32(m * 2**-32) + np.float32(centre + m / 2)
    outer = np.where(q < 0, -tail(below + u * m), tail(f_outer + (1 - u) * m)).astype(q.dtype)
    return np.asarray(np.where(abs(q) <= 0.425, central(q), outer) * s + mean)


def permutation(words: Words, i: Array, n: int) -> Array:
    if n <= 1024:
        order = np.arange(n)
        for k, fraction in enumerate(words.joined(2, np.arange(n, dtype=np.uint64))):
            j = fraction * (k + 1) >> 64
            order[k], order[j] = order[j], order[k]
        return np.asarray(order[i])
    high_bits = (n - 1).bit_length() // 2
    low_bits = (n - 1).bit_length() - high_bits
    blocks = np.array([(m << 60) + n - 1 for m in (2, 3, 4)], np.uint64)
    keys = philox(words.seed, words.seed2, blocks).ravel()

    def mix(x: Array, key: Any, bits: int) -> Array:
        t = (x ^ key) * 0xD2511F53 & LOW_32
        return np.asarray(((t ^ t >> 15) * 0xCD9E8D57 & LOW_32) >> 32 - bits)

    values, unsettled = i.copy(), np.ones(len(i), bool)
    while unsettled.any():
        high, low = np.divmod(values[unsettled], 2**low_bits)
        for r in range(0, 12, 2):
            high = (high + mix(low, keys[r], high_bits)) % 2**high_bits
            low = (low + mix(high, keys[r + 1], low_bits)) % 2**low_bits
        values[unsettled] = high * 2**low_bits + low
        unsettled = values >= n
    return values


def least_at_or_above(dtype: np.dtype[Any], bound: float) -> float:
    largest = float(ml_dtypes.finfo(dtype).max)  # type: ignore[no-untyped-call]
    value = np.array([max(-largest, min(bound, largest))]).astype(dtype)
    if float(value[0]) < bound:
        value = np.nextafter(value, np.array([largest]).astype(dtype))
    return float(value[0]) + 0.0


def hold_and_round(v: Array, dtype: np.dtype[Any], low: float, high: float) -> Array:
    least, most = least_at_or_above(dtype, low), 0.0 - least_at_or_above(dtype, -high)
    v = np.where(v < least, least, np.where(v > most, most, v))
    return v if dtype == np.float64 else v.astype(np.float32).astype(dtype)


def real_values(op: str, words: Words, i: Array, dtype: np.dtype[Any], attrs: Request) -> Array:
    low, high = float(attrs.get("low", "-inf")), float(attrs.get("high", "inf"))
    mean, std = float(attrs.get("mean", 0)), float(attrs.get("std", 1))
    std = float(attrs.get("scale", std))
    if op == "constant":
        v = np.full(len(i), float(attrs["value"]))
    elif op == "uniform":
        v, high = uniform(words, i, dtype, low, high), math.nextafter(high, -math.inf)
    elif op == "truncated_normal":
        if dtype == np.float64:
            u = (words(0, i) * 2**20 + (words(1, i) >> 12) + 0.5) * 2.0**-52
        else:
            u = (words(0, i) + 0.5) * 2.0**-32
            mean, std = (
                float(np.float32(p)) if 0 < abs(np.float32(p)) < math.inf else p
                for p in (mean, std)
            )
        v = truncated_normal(u, low, high, mean, std, working_type(dtype, mean, std))
    else:
        working = working_type(dtype, mean, std)
        v = standard_normal(words, i, working) * working(std)
        if op != "random_normal" or mean != 0:
            v = v + working(mean)
        if op == "log_normal":
            v, low = exp(v), math.ulp(0)
    return hold_and_round(v, dtype, low, high)


def elements(request: Request, indices: Any) -> Array:
    """The elements at these flat indices. The request spells out `op`, `shape` and `dtype`."""
    op, dtype, words = request["op"], numpy_dtype(request["dtype"]), Words(request)
    attrs = {**DEFAULTS.get(op, {}), **request.get("attrs", {})}
    i = np.asarray(indices, np.uint64)
    if op == "bits":
        offsets: Array = (
            i[:, None] * dtype.itemsize + np.arange(dtype.itemsize, dtype=np.uint64)
        ).ravel()
        stream: Array = words(0, offsets >> 2) >> offsets % 4 * 8
        return stream.astype(np.uint8).view(dtype)
    if op == "bernoulli":
        p = np.broadcast_to(attrs["p"], i.shape)
        thresholds = np.array([math.floor(float(each) * 2**64) for each in p], object)
        return np.asarray(words.joined(2, i) < thresholds).astype(dtype)
    if op == "randint":
        low, span = int(attrs["low"]), int(attrs["high"]) - int(attrs["low"])
        planes = 2 if span <= 2**32 else 3
        return np.asarray(low + (words.joined(planes, i) * span >> 32 * planes)).astype(dtype)
    if op == "permutation":
        return permutation(words, i, request["shape"][0]).astype(dtype)
    if op == "constant" and dtype.kind in "iub":
        return np.full(len(i), int(attrs["value"]), dtype)
    with np.errstate(all="ignore"):
        return real_values(op, words, i, dtype, attrs)


def tensor(request: Request) -> Array:
    shape = request["shape"]
    return elements(request, np.arange(math.prod(shape))).reshape(shape)
