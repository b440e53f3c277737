"""Random requests with a `cast`: near its ties, and at the ends of each type's range."""

import math
import random
from collections.abc import Sequence
from typing import Any

from oracles import Request

FRACTION_BITS = {
    "float32": 23,
    "float16": 10,
    "bfloat16": 7,
    "float8_e4m3fn": 3,
    "float8_e5m2": 2,
    "float8_e4m3fnuz": 3,
    "float8_e5m2fnuz": 2,
}
WIDE = ("float32", "float64")
# Around where a type overflows, and where one has only subnormals or nothing.
LARGE = [248.0, 464.0, 480.0, 61440.0, 65520.0, 65536.0]
TINY = [2.0**-10, 2.0**-17, 2.0**-24, 2.0**-78, 2.0**-85, 2.0**-126, 2.0**-130]


def near_a_tie(rng: random.Random, target: str) -> dict[str, float]:
    """Bounds within which rounding once, and by way of float32, often disagree."""
    bits = FRACTION_BITS[target]
    tie = rng.choice([1, -4, 0.25]) * (1 + (rng.randrange(2**bits) + 0.5) / 2**bits)
    return {"low": tie - abs(tie) * 2**-22, "high": tie + abs(tie) * 2**-22}


def cast_draw(rng: random.Random, targets: Sequence[str], integer: str) -> Request:
    """`integer` is the dtype of the framework's randint."""
    target = rng.choice(targets)
    draws: list[Request] = [
        {"op": "uniform", "dtype": "float64", "attrs": near_a_tie(rng, target)},
        {"op": "normal", "dtype": "float64", "attrs": {"mean": 0.0, "std": 1.0}},
    ]
    if "float8" not in target:
        tie = 2**14 + 8 if target == "float16" else 2**30 + 2 ** (29 - FRACTION_BITS[target])
        bounds = {"low": tie - 200, "high": tie + 200}
        draws.append({"op": "randint", "dtype": integer, "attrs": bounds})
    return {**rng.choice([draws[0], *draws]), "shape": [1025], "cast": target}


def edge_draw(rng: random.Random, sources: Sequence[str], targets: Sequence[str]) -> Request:
    """A uniform that may lie across an edge, with exact edges, infinities and NaN as patches."""
    dtype = rng.choice(sources)
    target = rng.choice([name for name in targets if name != dtype])
    edges = [size for size in LARGE + TINY if dtype != "float16" or 2**-14 < size < 2**15]
    size = rng.choice([1.0, *edges])
    edges += [2.0**-1022, 2.0**-1030, 2.0**128] * (dtype == "float64")
    low, high = rng.choice([(-2 * size, 2 * size), (size * 0.875, size * 1.125)])
    values = [sign * edge for edge in edges for sign in (1, -1)] + [math.inf, -math.inf, -0.0]
    # Which NaN a wider type gets depends on the CPU, and on the element's place.
    values += [math.nan] * 8 * (target.startswith("float8") or target == "bool")
    chosen = rng.sample(values, rng.choice([0, 1, 8]))
    patches = [{"where": {"slice": str(i)}, "value": value} for i, value in enumerate(chosen)]
    draw = {"op": "uniform", "dtype": dtype, "attrs": {"low": low, "high": high}, "shape": [1025]}
    return draw | {"cast": target} | ({"patches": patches} if patches else {})


def patched(drawn: Any, request: Request) -> Any:
    """Writes the patches of an `edge_draw` into an array or a tensor."""
    for patch in request.get("patches", []):
        drawn[int(patch["where"]["slice"])] = float(patch["value"])
    return drawn
