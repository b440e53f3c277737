"""Random shapes, seeds and attributes for the frameworks that hold attributes as float32."""

import math
import platform
import random


def shape(rng: random.Random) -> list[int]:
    return rng.choices(
        [
            [],
            [rng.randrange(3), 0],
            [rng.randint(1, 40)],
            [rng.choice([312, 1024, 2048]) + rng.randint(-2, 2)],
            [rng.randint(1, 24) for _ in range(rng.randint(2, 3))],
            [rng.randint(20_000, 300_000)],
        ],
        weights=[1, 1, 8, 5, 8, 3],
    )[0]


def seed(rng: random.Random, bits: int) -> int:
    edges = [0, 1, 42, 2**24 + 1, 2**31 - 1, 2**31, 2**32 - 1, 2**bits - 1]
    return rng.choice([rng.choice(edges), rng.getrandbits(rng.randint(1, bits))])


def real(rng: random.Random) -> float:
    """Mostly everyday sizes; sometimes a zero, a subnormal or one near float32's largest."""
    return rng.choices(
        [
            round(rng.uniform(-3, 3), 2),
            rng.uniform(-1, 1) * 10 ** rng.randint(-4, 4),
            rng.uniform(-1.5, 1.5) * 10.0 ** rng.randint(-44, 38),
            0.0,
        ],
        weights=[5, 4, 2, 2],
    )[0]


def spread(rng: random.Random) -> float:
    return abs(real(rng)) * rng.choice([1, 1, 1, 1, -1])


def bounds(rng: random.Random) -> dict[str, float]:
    low, high = sorted([real(rng), real(rng)], reverse=rng.random() < 0.1)
    return {"low": low, "high": high}


def truncation(rng: random.Random) -> dict[str, float]:
    """Bounds around the mean, in either tail, infinite or reversed. std is positive."""
    mean, std = real(rng), max(abs(real(rng)), 1e-30)
    reach = rng.choice([2, 2, 6, 40])
    cuts = [mean + std * rng.uniform(-reach, reach) for _ in range(2)]
    low, high = sorted(cuts, reverse=rng.random() < 0.05)
    return {
        "low": -math.inf if rng.random() < 0.15 else low,
        "high": math.inf if rng.random() < 0.15 else high,
        "mean": mean,
        "std": std,
    }


def described(framework: str, uses_libm: bool) -> str:
    return f"{framework} x86-64" + (f", {' '.join(platform.libc_ver())}" if uses_libm else "")
