"""Random parts of requests for the torch and NumPy engines."""

import random
from collections.abc import Callable

from oracles import Request

# Around a block of normals, a block of MT19937 and a tile.
EDGE_SIZES = [0, 1, 2, 3, 15, 16, 17, 31, 32, 33, 311, 312, 623, 624, 625, 1023, 1024, 1025, 1039]
BUILT_WHOLE = ("permutation", "truncated_normal", "multinomial", "choice", "sample")


def odd_shape(rng: random.Random, largest: int) -> list[int]:
    return rng.choice(
        [
            [rng.choice(EDGE_SIZES)],
            [rng.randint(1, 40)],
            [round(largest ** rng.random())],
            [round(largest ** rng.uniform(0.5, 1))],
            [rng.randint(1, 9) for _ in range(rng.randint(0, 3))],
        ]
    )


def integer_bounds(dtype: str, rng: random.Random, highest: int = 2**64) -> dict[str, int]:
    """Ranges of every width, often at or beside a power of two."""
    bits = 1 if dtype == "bool" else int(dtype.split("int")[1])
    least = -(2 ** (bits - 1)) if dtype.startswith("int") else 0
    whole = min(least + 2**bits, highest) - least
    power = 2 ** rng.choice([rng.randint(0, bits), min(rng.choice([28, 32]), bits), bits])
    size = rng.choice([power, power - 1, power + 1, rng.randint(1, power), rng.randint(1, 100)])
    size = max(1, min(size, whole))
    low = least + rng.choice([0, whole - size, rng.randint(0, whole - size)])
    return {"low": low, "high": low + size}


def earlier_draws(rng: random.Random, draw: Callable[[random.Random, int], Request]) -> Request:
    """An `after` for half of all requests. Some are long enough to make the generator jump."""
    after = []
    for _ in range(rng.choice([0, 0, 0, 1, 2, 5])):
        earlier = draw(rng, 5000)
        if rng.random() < 0.3:
            earlier["repeat"] = rng.randint(2, 7)
        if rng.random() < 0.02 and earlier["op"] not in BUILT_WHOLE:
            earlier |= {"shape": [rng.randint(8_000_000, 9_000_000)], "repeat": rng.randint(1, 2)}
            earlier.get("attrs", {}).pop("strided", None)
        after.append(earlier)
    return {"after": after} if after else {}
