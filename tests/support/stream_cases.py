"""Requests that reach every op, dtype and branch of the philox stream."""

from collections.abc import Iterator
from typing import Any

from reference.blocks import BLOCKS

FLOATS = ["float32", "float64", "float16", "bfloat16", "float8_e4m3fn", "float8_e5m2"]
SIGNED = ["int8", "int16", "int32", "int64"]
UNSIGNED = ["uint8", "uint16", "uint32", "uint64"]
ALL_DTYPES = [*FLOATS, *SIGNED, *UNSIGNED, "bool"]
SMALL_FLOATS = ["float8_e4m3fnuz", "float8_e5m2fnuz", "float4_e2m1fn"]
E8M0 = "float8_e8m0fnu"
NIBBLES = ["int4", "uint4"]
COMPLEX = ["complex64", "complex128"]
EVERY_DTYPE = [*ALL_DTYPES, *SMALL_FLOATS, E8M0, *NIBBLES, *COMPLEX]

Draw = tuple[str, str, int | list[int], dict[str, Any]]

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
    return (0, 2**bits) if dtype.startswith("u") else (-(2 ** (bits - 1)), 2 ** (bits - 1))


def draws() -> Iterator[Draw]:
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


def draws_in_more_dtypes() -> Iterator[Draw]:
    for dtype in [*SMALL_FLOATS, *COMPLEX]:
        for op, variants in REAL_ATTRS.items():
            yield from ((op, dtype, 1203, attrs) for attrs in variants[:2])
    for dtype in [*SMALL_FLOATS, *COMPLEX, *NIBBLES]:
        yield "bernoulli", dtype, 1203, {"p": 0.3}
    for dtype in [*FLOATS, *SMALL_FLOATS, *COMPLEX, *NIBBLES]:
        yield "randint", dtype, 1203, {"low": 0 if dtype == "uint4" else -4, "high": 5}
    yield "randint", "float64", 1203, {"low": -(2**53), "high": str(2**53 + 1)}
    for dtype in [*FLOATS, *SMALL_FLOATS, *NIBBLES]:
        yield "permutation", dtype, [9, 3], {"n": 5}
    yield from (("bits", d, 1203, {}) for d in EVERY_DTYPE if d not in [*UNSIGNED, "bool"])
    yield from (("constant", dtype, 7, {"value": "max"}) for dtype in [*NIBBLES, E8M0])


def draws_of_test_inputs() -> Iterator[Draw]:
    for dtype in [*FLOATS, *SMALL_FLOATS, *COMPLEX]:
        yield "exponential", dtype, 1203, {"rate": 3}
        yield "floats", dtype, 1203, {}
        yield "floats", dtype, 1203, {"low": -0.7, "high": "min_normal", "signed": True}
        yield "iota", dtype, 1203, {"start": -7.3, "step": 0.41}
    yield from (("exponential", "float32", 1203, {"scale": scale}) for scale in (49, 1e39))
    yield from (("floats", E8M0, 1203, attrs) for attrs in ({}, {"low": 0.3, "high": 5}))
    yield "floats", "float8_e5m2", 1203, {"low": "-inf", "high": -0.0}
    for dtype in EVERY_DTYPE:
        yield "choice", dtype, 1203, {"values": "special"}
        yield "iota", dtype, 1203, {"as_bits": True, "start": 1, "step": -3, "each": 2}
    yield "choice", "int16", 1203, {"values": [5, -9, "max", 0], "weights": [1, 0, 7, 2]}
    for value in ("nan", "-inf", "-max", "min_normal", "min_subnormal", "eps", "bits:0x7fa00000"):
        yield "constant", "float32", 3, {"value": value}
    yield "iota", "int64", 2503, {"start": 2**40, "step": -7, "each": 300}
    yield "iota", "int8", 2503, {"start": -128, "step": 5, "period": 52}
    yield "iota", "float16", 2503, {"values": [0.1, "nan", -3, 4], "each": 7, "period": 3}
    for shape, n in (([40, 8], 256), ([3, 1024], 1024), ([2, 3, 700], 900), ([9, 130], 10**12)):
        yield "permutation", "int64", shape, {"n": n}
    for dtype in [*SIGNED, *UNSIGNED, *NIBBLES]:
        yield "offsets", dtype, 6, {"total": str(min(whole_range(dtype)[1], 2**63) - 1)}
    yield "offsets", "int32", 1203, {"total": 50_000, "shortest": 1, "longest": 256}
    yield "offsets", "int32", 1, {"total": 0}


def results() -> Iterator[dict[str, Any]]:
    """Each field that works on a drawn tensor."""
    base = {"op": "normal", "shape": [3, 40, 40], "dtype": "float32", "seed": 9}
    lengths = {"op": "randint", "shape": [3], "dtype": "int32", "attrs": {"high": 41}}
    wheres: list[dict[str, Any]] = [
        {"p": 0.02},
        {"p": 0.5, "block": [16, 3]},
        {"band": ["-inf", 0], "not": True},
        {"n_of_m": [2, 4]},
        {"n_of_m": [9, 20], "band": [-9, 4], "p": 0.9},
        {"beyond": [0, 17, 40], "axis": 1},
        {"beyond": lengths},
        {"slice": "1:,5,3:-2"},
    ]
    patches = [{"where": where, "op": "uniform"} for where in wheres]
    yield from ({**base, "patches": [patch]} for patch in patches)
    yield {**base, "dtype": "complex64", "patches": patches, "symmetric": True}
    yield {**base, "patches": [{"where": wheres[0], "value": "-inf"}], "cast": "float8_e4m3fn"}
    yield {**base, "dtype": "float4_e2m1fn", "transpose": [2, 0, 1], "slice": "1:4,:,3:10"}
    for cast in ("float16", "bfloat16", "float32", "bool", "complex64"):
        yield {**base, "dtype": "float64", "cast": cast}


def masks_and_samples() -> Iterator[dict[str, Any]]:
    for k, dtype in enumerate(name for name in EVERY_DTYPE if name != E8M0):
        attrs = {"p": (0.1, 0.5, 0.9, 0, 1)[k % 5]}
        yield {"op": "dropout_mask", "shape": [1203], "dtype": dtype, "attrs": attrs, "seed": k}
    extremes = [[5e-324, 0, 1e-323, 5e-324], [1.7e308, 1e-300, 1.7e308, 0], [0, 0, 1, 0]]
    for x, rows, counts in (
        ([k % 7 for k in range(601)], [], (1, 40, 601)),
        ([[1, 2, 3], [4, 0, 1], [0.1, 0.1, 0.1]], [3], (1, 3)),
        ({"dtype": "float64", "data": extremes}, [3], (4,)),
    ):
        for attrs in ({"samples": n, "replacement": r} for n in counts for r in (False, True)):
            sampled = {"op": "multinomial", "x": x, "dtype": "int64", "attrs": attrs, "seed": 3}
            yield {**sampled, "shape": [*rows, attrs["samples"]]}


def is_refused(dtype: str, attrs: dict[str, Any]) -> bool:
    """Only the types of a byte or less saturate a value that lies beyond them."""
    narrow = ("float32", "float16", "bfloat16", "complex64")
    return attrs.get("value") == -1e300 and dtype in narrow


def blocks() -> Iterator[dict[str, Any]]:
    for k, name in enumerate(BLOCKS):
        for std in (0.007 + k / 1000, 3):
            yield {
                "op": "codes",
                "shape": [3, 4096],
                "dtype": name,
                "attrs": {"std": std},
                "seed": k,
            }


def requests() -> list[dict[str, Any]]:
    seedings: list[dict[str, Any]] = [
        {},
        {"seed": 42},
        {"seed": -1, "seed2": str(2**63 + 5)},
        {"seed": 2**40 + 1, "name": "layer.0.weight"},
        {"seed": 7, "seed2": 0},
    ]
    # A case's seeds follow from its place, so a new one goes at the end.
    every = [*draws(), *draws_in_more_dtypes(), *draws_of_test_inputs()]
    plain = [
        {"op": op, "shape": [shape] if isinstance(shape, int) else shape, "dtype": dtype}
        | {"attrs": attrs, **seedings[k % len(seedings)]}
        for k, (op, dtype, shape, attrs) in enumerate(every)
        if not is_refused(dtype, attrs)
    ]
    return [*plain, *results(), *masks_and_samples(), *blocks()]


def under_ars() -> list[dict[str, Any]]:
    """The first case of each op, in each width of words that it reads and with each later step."""
    cases: dict[tuple[object, ...], dict[str, Any]] = {}
    for request in requests():
        steps = frozenset(request.keys() & {"patches", "slice", "x"})
        kind = request["op"], request["dtype"].endswith("64"), steps
        cases.setdefault(kind, {**request, "engine": "ars"})
    return list(cases.values())
