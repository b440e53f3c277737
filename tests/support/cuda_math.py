"""An NVIDIA card's arithmetic in NumPy, step by step and in plain 64-bit integers.

It shares only the function unit's measured tables with the engine. The polynomials are NVIDIA's."""

import ctypes
import re
from typing import Any

import numpy as np
from harness import ROOT
from numpy.typing import NDArray

Array = NDArray[Any]
F32, F64 = np.float32, np.float64

_DEFINITIONS = (ROOT / "core/engines/torch-cuda/function_unit.def").read_text().split("#define")[1:]
SINE, LOG2, EXP2, RECIPROCAL = (
    np.array(re.findall(r"P\((-?\d+), (-?\d+), (-?\d+)\)", text), np.int64) for text in _DEFINITIONS
)

_libm = ctypes.CDLL("libm.so.6")
for _function, _type in (_libm.fmaf, ctypes.c_float), (_libm.fma, ctypes.c_double):
    _function.restype, _function.argtypes = _type, [_type] * 3


def fma(a: Array, b: Any, c: Any) -> Array:
    """In the type of `a`."""
    function = np.frompyfunc(_libm.fmaf if a.dtype == F32 else _libm.fma, 3, 1)
    return np.asarray(function(a, b, c), a.dtype)


def singles(text: str) -> Array:
    return np.array([int(word, 16) for word in text.split()], np.uint32).view(F32)


def doubles(text: str) -> Array:
    return np.array([int(word, 16) for word in text.split()], np.uint64).view(F64)


LN2_32, LOG2_E_32, RADIANS_PER_WORD, TURNS_PER_RADIAN = singles(
    "3F317218 3FB8AA3B 30C90FDB 3E22F983"
)
LN2, LN2_REST, LOG2_E, PI_REST = doubles(
    "3FE62E42FEFA39EF 3C7ABC9E3B39803F 3FF71547652B82FE 3CA1A62633145C07"
)
LOG_32 = singles("BE055027 3E1039F6 BDF8CDCC 3E0F2955 BE2AD8B9 3E4CED0B BE7FFF22 3EAAAA78 BF000000")
LOG_64 = doubles(
    """3EB1380B3AE80F1E 3ED0EE258B7A8B04 3EF3B2669F02676F 3F1745CBA9AB0956 3F3C71C72D1B5154
    3F624924923BE72D 3F8999999999A3C4 3FB5555555555554"""
)
COS_64 = doubles(
    """BDA8FF8320FD8164 3E21EEA7C1EF8528 BE927E4F8E06E6D9 3EFA01A019DDBCE9 BF56C16C16C15D47
    3FA5555555555551 BFE0000000000000 3FF0000000000000"""
)
SIN_64 = doubles(
    """3DE5DB65F9785EBA BE5AE5F12CB0D246 3EC71DE369ACE392 BF2A01A019DB62A1 3F81111111110818
    BFC5555555555554 0"""
)
EXP_64 = doubles(
    """3E5ADE1569CE2BDF 3E928AF3FCA213EA 3EC71DEE62401315 3EFA01997C89EB71 3F2A01A014761F65
    3F56C16C1852B7AF 3F81111111122322 3FA55555555502A1 3FC5555555555511 3FE000000000000B
    3FF0000000000000 3FF0000000000000"""
)


def horner(x: Array, terms: Array) -> Array:
    total = np.full_like(x, terms[0])
    for term in terms[1:]:
        total = fma(total, x, term)
    return total


def chopped(x: Array) -> Array:
    """To float32, toward zero."""
    nearest = x.astype(F32)
    return np.where(np.abs(nearest) > np.abs(x), np.nextafter(nearest, F32(0)), nearest)


def square(d: Array) -> Array:
    bits = np.arange(17)[:, None]
    return np.asarray(((d >> bits & 1) * (d >> 18 - bits)).sum(axis=0) >> 1)


def piece(table: Array, fraction: Array, shift: int, curvature: int = 1) -> Array:
    (c0, c1, c2), d = table[fraction >> 17].T, fraction % 2**17
    return np.asarray((c0 << shift) + c1 * d + curvature * c2 * square(d))


def unit_sine(phase: Array) -> Array:
    quarter, fraction = phase >> 23 & 3, phase % 2**23
    fraction = np.where(quarter % 2, 2**23 - 1 - fraction, fraction)
    size = chopped(piece(SINE, fraction, 11) * 2.0**-37)
    return np.where(quarter >= 2, -size, size)


def unit_log2(x: Array) -> Array:
    exponent, fraction = divmod(x.view(np.uint32).astype(np.int64), 2**23)
    fixed = (piece(LOG2, fraction, 12, 2) + 0x3345 >> 2) + (exponent - 127) * 2**36
    return np.where(fixed < 0, -chopped((-fixed - 1) * 2.0**-36), chopped(fixed * 2.0**-36))


def unit_exp2(y: Array) -> Array:
    fixed = (np.minimum(np.abs(y.astype(F64)), 1000) * 2**23).astype(np.int64)
    fixed = np.where(y < 0, -fixed - (fixed % 2**23 != 0), fixed)
    digits = piece(EXP2, fixed % 2**23, 13) + 0x77E2 >> 15
    power = np.ldexp(digits.astype(F64), (fixed >> 23) - 23).astype(F32)
    return np.where(y < -126, F32(0), np.where(y >= 128, F32(np.inf), power))


def unit_reciprocal(g: Array) -> Array:
    half, exponent = np.frexp(g)
    row, step = divmod(((2 * half - 1) * 2**20).astype(np.int64), 2**13)
    c0, c1, c2 = RECIPROCAL[row].T
    digits = (c0 << 13) + c1 * 8 * step + c2 * square(16 * step) + 0x47E7 >> 18
    return np.asarray(np.ldexp(digits.astype(F64), -20 - exponent))


def unit_32(word: Array) -> Array:
    return fma(word.astype(F32), 2.0**-32, 2.0**-33)


def unit_64(first: Array, second: Array) -> Array:
    return fma((first ^ second << 21).astype(F64), 2.0**-53, 2.0**-54)


def log_32(u: Array) -> Array:
    exponent = u.view(np.int32) - 0x3F2AAAAB >> 23
    x = np.ldexp(u, -exponent) - F32(1)
    return fma(exponent.astype(F32), LN2_32, fma(horner(x, LOG_32) * x, x, x))


def log_64(u: Array) -> Array:
    half, exponent = np.frexp(u)
    small = (2 * half).view(np.int64) >> 32 < 0x3FF6A09F
    m, e = np.where(small, 2 * half, half), exponent.astype(F64) - small
    f, r = m - 1, unit_reciprocal(m + 1)
    miss = fma(-(m + 1), r, 1)
    r = fma(fma(miss, miss, miss), r, r)
    q = fma(f, r, f * r)
    low = fma(q * q * horner(q * q, LOG_64), q, r * fma(-q, f, 2 * (f - q)))
    high = fma(e, LN2, q)
    return np.asarray(high + fma(e, LN2_REST, low - (fma(-e, LN2, high) - q)))


def exp_32(x: Array) -> Array:
    y = x * LOG2_E_32
    return np.where(y < -126, np.square(unit_exp2(y / F32(2))), unit_exp2(y))


def exp_64(x: Array) -> Array:
    bounded = np.clip(x, -745, 745)
    k = fma(bounded, LOG2_E, 1.5 * 2**52) - 1.5 * 2**52
    power = np.ldexp(horner(fma(k, -LN2_REST, fma(k, -LN2, bounded)), EXP_64), k.astype(int))
    return np.where(x <= -745, 0, power)


def normal_32(first: Array, second: Array, lane: Array) -> Array:
    angle = fma(second.astype(F32), RADIANS_PER_WORD, RADIANS_PER_WORD / 2)
    phase = (chopped(angle.astype(F64) * TURNS_PER_RADIAN).astype(F64) * 2**25).astype(np.int64)
    return np.asarray(np.sqrt(-2 * log_32(unit_32(first))) * unit_sine(phase + lane % 2 * 2**23))


def normal_64(words: Array, lane: Array) -> Array:
    half_turns = 2 * unit_64(words[2], words[3])
    quarters = np.rint(2 * half_turns)
    rest = half_turns - quarters / 2
    x = fma(rest, np.pi, rest * PI_REST)
    sine, cosine = fma(horner(x * x, SIN_64), x, x), horner(x * x, COS_64)
    factor = np.choose((quarters.astype(int) + lane) % 4, [sine, cosine, -sine, -cosine])
    radius = np.sqrt(-2 * log_64(unit_64(words[0], words[1])))
    return np.asarray(radius * np.where(factor == 0, 0, factor))
