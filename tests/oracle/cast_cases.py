"""Random requests with a `cast`. Their values stay inside the range of every target."""

import random
from collections.abc import Sequence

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
