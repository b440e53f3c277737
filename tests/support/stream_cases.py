"""Requests that reach every op, dtype and branch of the philox stream."""

from collections.abc import Iterator
from typing import Any

FLOATS = ["float32", "float64", "float16", "bfloat16", "float8_e4m3fn", "float8_e5m2"]
SIGNED = ["int8", "int16", "int32", "int64"]
UNSIGNED = ["uint8", "uint16", "uint32", "uint64"]
ALL_DTYPES = [*FLOATS, *SIGNED, *UNSIGNED, "bool"]

REAL_ATTRS: dict[str, list[dict[str, Any]]] = {
    "uniform": [
        {},
        {"low": -0.7, "high": 2.1},
        {"low": -3, "high": 0},
        {"low": -1e39, "high": 3e38},
        {"low": -1.7e308, "high": 1.7e308},
    ],
    "normal": [
        {},
        {"mean": 0.1, "std": 0.02},
        {"std": 300},
        {"std": 1e-40},
        {"mean": 1e38, "std": 1e39},
    ],
    "standard_normal": [{}],
    "random_normal": [{}, {"scale": 0}, {"mean": -1.1, "scale": 0.3}],
    "log_normal": [{}, {"mean": 0, "std": 60}, {"std": 500}],
    "truncated_normal": [
        {},
        {"low": "-inf", "high": "inf", "mean": 0.1, "std": 1.7},
        {"low": 0, "high": "inf"},
        {"low": 0.5, "high": 1.25},
        {"low": -11, "high": -9},
        {"low": 0, "high": 1, "mean": -50},
        {"low": -4, "high": -2, "mean": 1e8, "std": 1e7},
        {"std": 1e50},
    ],
    "constant": [{"value": 0.1}, {"value": -1e300}],
}


def whole_range(dtype: str) -> tuple[int, int]:
    if dtype == "bool":
        return 0, 2
    bits = int(dtype.removeprefix("u").removeprefix("int"))
    return (0, 2**bits) if dtype in UNSIGNED else (-(2 ** (bits - 1)), 2 ** (bits - 1))


def draws() -> Iterator[tuple[str, str, int, dict[str, Any]]]:
    for op, variants in REAL_ATTRS.items():
        yield from ((op, dtype, 2503, attrs) for dtype in FLOATS for attrs in variants)
    for dtype in ALL_DTYPES:
        yield "bernoulli", dtype, 2503, {"p": 0.3}
    for dtype in [*SIGNED, *UNSIGNED, "bool"]:
        low, high = whole_range(dtype)
        for end in (high, low + (high - low) * 7 // 10):
            yield "randint", dtype, 2503, {"low": str(low), "high": str(end)}
        yield "constant", dtype, 70, {"value": str(high - 1)}
    for high in (1000, 3_000_000_000, 2**32, 2**32 + 1):
        yield "randint", "int64", 2503, {"high": high}
    for dtype in [*SIGNED, *UNSIGNED]:
        yield "permutation", dtype, min(whole_range(dtype)[1], 2503), {}
    yield from (("permutation", "int64", n, {}) for n in (1, 2, 1024, 1025, 4096, 4097))
    yield from (("bits", dtype, 2503, {}) for dtype in UNSIGNED)


def requests() -> list[dict[str, Any]]:
    seedings: list[dict[str, Any]] = [
        {},
        {"seed": 42},
        {"seed": -1, "seed2": str(2**63 + 5)},
        {"seed": 2**40 + 1, "name": "layer.0.weight"},
        {"seed": 7, "seed2": 0},
    ]
    return [
        {"op": op, "shape": [size], "dtype": dtype, "attrs": attrs, **seedings[k % len(seedings)]}
        for k, (op, dtype, size, attrs) in enumerate(draws())
    ]
