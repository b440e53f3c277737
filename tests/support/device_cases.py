"""Requests that a card's kernels must serve, and a comparison of seedbed_stream.h on them."""

import math
import struct
import subprocess
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from seedbed import SeedbedError
from seedbed._request import array_request

Request = dict[str, Any]

FLOATS = ["float32", "bfloat16", "float16"]
OPS = ["bits", "bernoulli", "randint", "uniform", "normal", "log_normal", "truncated_normal"]
INF = math.inf
BOUNDS = [(-0.1, 0.3), (1, 1.02), (-4, -2), (0, 1e-6), (-1e-39, 2e-38), (-1e5, 1e30)]
MOMENTS = [(0.1, 0.02), (-3, 1.7), (0, 0), (-0.0, 1e-6), (0, 1e-39), (0, 60), (5, 3e38)]
TRUNCATIONS = [
    (-2, 2, 0, 0.02),
    (-INF, INF, 0.1, 1.3),
    (0, INF, 0, 1),
    (-INF, -0.3, 0.1, 3),
    (1, 3, 0, 1),
    (-0.1, 0.1, 0, 1),
    (-9, -6, 0.3, 1.1),
    (4.5, 30, 0, 1),
    (40, 50, 0, 1),
    (-INF, -1, 70, 0.7),
    (0, 1e-7, -1, 1),
    (-1, 1, 0, 1e-50),
]
REAL_ATTRS = {
    "uniform": [dict(zip(("low", "high"), row, strict=True)) for row in BOUNDS],
    "normal": [dict(zip(("mean", "std"), row, strict=True)) for row in MOMENTS],
    "log_normal": [dict(zip(("mean", "std"), row, strict=True)) for row in MOMENTS],
    "truncated_normal": [
        dict(zip(("low", "high", "mean", "std"), row, strict=True)) for row in TRUNCATIONS
    ],
}
RANGES = [
    (0, 1),
    (-5, 10),
    (1, 2**32),
    (-7, 2**32 - 7),
    (0, 2**32 + 1),
    (0, 3 * 2**32),
    (-(3**39), 7**22),
    (-(2**63), 2**63),
]


def raw(source: Any, request: Request) -> bytes:
    return bytes(source._tensor(array_request(request))[2])


def tied_chances(source: Any, place: Request) -> list[float]:
    """Those at which the first element is left to its second word."""
    word = int.from_bytes(raw(source, {"op": "bits", **place})[:4], "little")
    return [(word + part) / 2**32 for part in (2**-20, 1 - 2**-20)]


def draws(source: Any, place: Request) -> Iterator[Request]:
    yield {"op": "bits", "dtype": "uint32"}
    for p in (0, 1, 0.3, 1e-30, *tied_chances(source, place)):
        yield {"op": "bernoulli", "dtype": "uint8", "p": p}
    for low, high in RANGES:
        yield {"op": "randint", "dtype": "int64", "low": low, "high": high}
    for op, choices in REAL_ATTRS.items():
        yield {"op": op, "dtype": "float32"}
        yield from ({"op": op, "dtype": dtype, **attrs} for dtype in FLOATS for attrs in choices)


def packed(draw: Request, seeds: Sequence[int], first: int, quads: int) -> bytes:
    """The stream_case of tests/device/case.h."""
    bounds = [draw.get(name, 0) for name in ("low", "high")]
    return struct.pack(
        "9Q5d",
        OPS.index(draw["op"]),
        FLOATS.index(draw["dtype"]) if draw["dtype"] in FLOATS else 0,
        len(draw) > 2,
        *seeds,
        first,
        quads,
        *(bound % 2**64 if draw["op"] == "randint" else 0 for bound in bounds),
        *bounds,
        *(draw.get(name, 0) for name in ("mean", "std", "p")),
    )


def output_of(program: Sequence[Any], cases: Sequence[bytes]) -> NDArray[np.int64]:
    done = subprocess.run(program, input=b"".join(cases), stdout=subprocess.PIPE, check=True)
    return np.frombuffer(done.stdout, np.int64).reshape(len(cases), -1)


def header_faults(source: Any, program: Sequence[Any], quads: int) -> list[Request]:
    """The draws on which a build of case.h differs from the library. Where that finds no value
    between the bounds, the header must give NaN."""
    seeds, first = (0xF1E2D3C4B5A69788, 0x8123456789ABCDEF), 2**40 - quads // 2
    place: Request = {"seed": seeds[0], "seed2": seeds[1], "shape": 2**50}
    place |= {"slice": f"{4 * first}:{4 * (first + quads)}"}
    cases = list(draws(source, place))
    outputs = output_of(program, [packed(draw, seeds, first, quads) for draw in cases])
    faults = []
    for draw, got in zip(cases, outputs, strict=True):
        is_real = draw["op"] in REAL_ATTRS
        cast = {"cast": "float32"} if is_real and draw["dtype"] != "float32" else {}
        try:
            data = raw(source, draw | place | cast)
            is_right = np.array_equal(
                got, np.frombuffer(data, "uint32" if is_real else draw["dtype"])
            )
        except SeedbedError as refusal:
            is_nan = np.isnan(got.astype(np.uint32).view(np.float32)).all()
            is_right = "holds no value" in refusal.detail and bool(is_nan)
        faults += [] if is_right else [draw]
    return faults
