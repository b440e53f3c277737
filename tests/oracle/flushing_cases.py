"""Random parts of a request for JAX and TensorFlow, which both flush subnormals to zero."""

import math
import random

FLOATS = ("float32", "float64", "float16", "bfloat16")

# Binary exponents: of the smallest subnormal, the smallest normal, and the largest value.
EXPONENTS = {
    "float32": (-149, -126, 127),
    "float64": (-1074, -1022, 1023),
    "float16": (-24, -14, 15),
    "bfloat16": (-133, -126, 127),
}


def shape(rng: random.Random) -> list[int]:
    """One of a few shapes, since JAX compiles anew for each."""
    return list(
        rng.choice([[], [0, 3], [1], [3], [17], [1025], [1025], [7, 11, 13], [4099], [3, 50001]])
    )


def seed(rng: random.Random) -> int:
    edges = [0, 1, 42, -1, 2**31 - 1, 2**31, 2**32 - 2, 2**32, 2**63 - 1, -(2**63), 1 - 2**31]
    return rng.choice([rng.choice(edges), rng.randrange(2**32), rng.randrange(-(2**63), 2**63)])


def real_pair(rng: random.Random, dtype: str) -> tuple[float, float]:
    """Two values in either order, whose difference is finite in the dtype."""
    subnormal, normal, largest = EXPONENTS[dtype]
    least, most = rng.choice(
        [
            (-6, 4),
            (-6, 4),
            (subnormal - 1, normal + 4),
            (normal, normal + 12),
            (largest - 4, largest - 1),
        ]
    )

    def value() -> float:
        if rng.random() < 0.2:
            return rng.choice([0.0, -0.0, 1.0, -1.0, 2.0**normal, -(2.0**normal)])
        return math.ldexp(rng.uniform(-0.99, 0.99), rng.randint(least, most))

    return value(), value()


def int32_bounds(rng: random.Random) -> dict[str, int]:
    span = rng.choice(
        [rng.choice([1, 65535, 65536, 65537, 2**32 - 1]), int(2 ** rng.uniform(0, 32))]
    )
    low = rng.randint(-(2**31), 2**31 - 1 - span)
    return {"low": low, "high": low + span}
