"""Codes, named values, and the ops that give exact values of a dtype."""

import math
from typing import Any

import ml_dtypes
import numpy as np

from reference.integers import randint
from reference.words import Array, Request, Words

DType = np.dtype[Any]
NAN_CODES = {
    "float64": 0x7FF8 << 48,
    "float32": 0x7FC00000,
    "float16": 0x7E00,
    "bfloat16": 0x7FC0,
    "float8_e4m3fn": 0x7F,
    "float8_e5m2": 0x7E,
    "float8_e4m3fnuz": 0x80,
    "float8_e5m2fnuz": 0x80,
    "float8_e8m0fnu": 0xFF,
}


def is_float(dtype: DType) -> bool:
    return "float" in dtype.name


def info(dtype: DType) -> Any:
    return (ml_dtypes.finfo if is_float(dtype) else ml_dtypes.iinfo)(dtype)


def width(dtype: DType) -> int:
    return 1 if dtype.name == "bool" else int(info(dtype).bits)


def from_codes(codes: Any, dtype: DType) -> Array:
    wrapped = np.asarray(codes, object) % 2 ** width(dtype)
    return np.asarray(wrapped).astype(f"u{dtype.itemsize}").view(dtype)


def codes_of(values: Array) -> Array:
    return values.view(f"u{values.itemsize}")


def rounded(values: Any, dtype: DType) -> Array:
    """To the nearest finite value, by way of float32."""
    held = np.clip(np.asarray(values, float), -float(info(dtype).max), float(info(dtype).max))
    return np.asarray(held if dtype.name == "float64" else held.astype(np.float32).astype(dtype))


def real_of(given: Any, dtype: DType) -> float:
    if not isinstance(given, str):
        return float(given)
    if given.startswith("bits:"):
        return float(from_codes([int(given[5:], 16)], dtype)[0])
    names = {
        "max": "max",
        "min_normal": "smallest_normal",
        "min_subnormal": "smallest_subnormal",
        "eps": "eps",
    }
    bare = given.removeprefix("-")
    magnitude = float(getattr(info(dtype), names[bare]) if bare in names else bare)
    return magnitude if bare == given else -magnitude


def element(given: Any, dtype: DType) -> Array:
    """An array of one."""
    if str(given).startswith("bits:"):
        return from_codes([int(given[5:], 16)], dtype)
    if given == "nan":
        return from_codes([NAN_CODES[dtype.name]], dtype)
    if not is_float(dtype):
        return from_codes([int(info(dtype).max if given == "max" else given)], dtype)
    real = real_of(given, dtype)
    return np.array([real]).astype(dtype) if math.isinf(real) else rounded([real], dtype)


def special(dtype: DType) -> Array:
    if is_float(dtype):
        names = ["0", "inf", "max", "min_normal", "min_subnormal", "1"]
        reals = np.array([real_of(sign + name, dtype) for name in names for sign in ("", "-")])
        back = reals.astype(dtype).astype(float)
        held = reals[(back == reals) & (np.signbit(back) == np.signbit(reals))].astype(dtype)
        codes = [NAN_CODES[dtype.name]] if dtype.name in NAN_CODES else []
        codes += codes_of(held).tolist()
    elif dtype.name == "bool":
        codes = [0, 1]
    else:
        least, most = int(info(dtype).min), int(info(dtype).max)
        codes = [v for v in (0, 1, -1, least, least + 1, most) if v >= least]
    return from_codes(list(dict.fromkeys(codes)), dtype)


def listed(values: Any, dtype: DType) -> Array:
    if values == "special":
        return special(dtype)
    return np.concatenate([element(value, dtype) for value in values])


def bits(words: Words, i: Array, dtype: DType) -> Array:
    if width(dtype) == 4:
        return from_codes(words(0, i >> 3) >> i % 8 * 4, dtype)
    offsets = (i[:, None] * dtype.itemsize + np.arange(dtype.itemsize, dtype=np.uint64)).ravel()
    stream: Array = words(0, offsets >> 2) >> offsets % 4 * 8
    return stream.astype(np.uint8).view(dtype)


def floats(words: Words, i: Array, dtype: DType, attrs: Request) -> Array:
    is_unsigned, one_zero = dtype.name == "float8_e8m0fnu", dtype.name.endswith("fnuz")
    sign_bit = 0 if is_unsigned else 1 << width(dtype) - 1

    def code(ordinal: int) -> int:
        return ordinal if ordinal >= 0 else sign_bit | ~ordinal + one_zero

    def place(real: float) -> tuple[float, float]:
        return real, 1 if one_zero else math.copysign(1, real)

    def first_ordinal(is_past: Any) -> int:
        """By bisection over every ordinal that is no NaN."""
        last = int(codes_of(np.array([info(dtype).max], dtype))[0])
        last += bool(np.isinf(from_codes([last + 1], dtype).astype(float))[0])
        low, high = 0 if is_unsigned else ~last + one_zero, last + 1
        while low < high:
            middle = (low + high) // 2
            if is_past(place(float(from_codes([code(middle)], dtype)[0]))):
                high = middle
            else:
                low = middle + 1
        return low

    low = place(real_of(attrs.get("low", "-max"), dtype))
    high = place(real_of(attrs.get("high", "max"), dtype))
    ordinals = randint(
        words, i, first_ordinal(lambda v: v >= low), first_ordinal(lambda v: v > high)
    )
    codes = np.array([code(ordinal) for ordinal in ordinals], object)
    if attrs.get("signed"):
        flips = (words(3, i) >> 31 == 1) & ((codes != 0) | (not one_zero))
        codes = np.where(flips, codes ^ sign_bit, codes)
    return from_codes(codes, dtype)


def choice(words: Words, i: Array, dtype: DType, attrs: Request) -> Array:
    values = listed(attrs["values"], dtype)
    sums = np.cumsum(attrs.get("weights", [1] * len(values)))
    picks = randint(words, i, 0, int(sums[-1])).astype(np.int64)
    return np.asarray(values[np.searchsorted(sums, picks, side="right")])


def iota(i: Array, dtype: DType, attrs: Request) -> Array:
    entries = i // int(attrs.get("each", 1))
    if "values" in attrs:
        values = listed(attrs["values"], dtype)
        return np.asarray(values[entries % int(attrs.get("period", len(values)))])
    entries %= int(attrs.get("period", 2**60))
    start, step = attrs.get("start", 0), attrs.get("step", 1)
    if is_float(dtype) and not attrs.get("as_bits"):
        return rounded(entries.astype(float) * float(step) + float(start), dtype)
    return from_codes(entries.astype(object) * int(step) + int(start), dtype)
