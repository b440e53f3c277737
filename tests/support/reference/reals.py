"""The real-valued ops, and the elementary functions that they stand on."""

import math
import re
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np

from reference.words import Array, Request, Words

PAGE = Path(__file__).resolve().parents[3] / "docs" / "stream.md"
hexf = float.fromhex


def read_coefficients() -> dict[str, list[float]]:
    block = PAGE.read_text().split("```coefficients\n")[1].split("```")[0]
    names_and_lists = re.split(r"(\w+):", block)[1:]
    return {
        name: [hexf(word) for word in words.split()]
        for name, words in zip(names_and_lists[::2], names_and_lists[1::2], strict=True)
    }


COEFFICIENTS = read_coefficients()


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


def radius_unit(words: Words, i: Array, working: Any) -> Array:
    if working is np.float32:
        return np.asarray((words(0, i) >> 1 | 1).astype(np.float32) * 2**-31)
    return np.asarray(words(0, i) * 2.0**-32 + (words(1, i) + 0.5) * 2.0**-64)


def standard_normal(words: Words, i: Array, working: Any) -> Array:
    even = i - i % 2
    t = words(0, even + 1).astype(np.int64)
    a = (t + 2**29) % 2**30 - 2**29
    if working is np.float32:
        x = (4 * a).astype(np.float32) * hexf("0x1.921fb6p-32")
    else:
        x = (a * 2.0**22 + (words(1, even + 1) >> 10) + 0.5) * hexf("0x1.921fb54442d18p-52")
    r = np.sqrt(-2 * log(radius_unit(words, even, working)))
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
    if op == "exponential":
        scale = float(attrs["scale"]) if "scale" in attrs else 1 / float(attrs.get("rate", 1))
        working = working_type(dtype, 0, scale)
        v, low = log(radius_unit(words, i, working)) * working(-scale), math.ulp(0)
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
