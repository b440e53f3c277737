"""Random draws from a population, and their Python."""

import math
import random
from typing import Any

from oracles import Request

# Around where NumPy and Python change their method, and where a word is no longer enough.
SIZES = [1, 2, 7, 21, 22, 85, 86, 277, 278, 1626, 10000, 10001, 40000]
HUGE_SIZES = [2**31 - 1, 2**32 - 1, 2**32, 2**32 + 1, 3 * 2**61, 2**63 - 1]


def random_weights(rng: random.Random, n: int) -> list[float]:
    """They sum to 1. Steep ones take NumPy many rounds."""
    power, zeros = rng.choice([0, 1, 1, 12]), rng.choice([0, 0, 0.5])
    weights = [rng.random() ** power * (rng.random() >= zeros) for _ in range(n)]
    weights[rng.randrange(n)] = 1.0
    total = math.fsum(weights)
    return [weight / total for weight in weights]


def population_draw(
    engine: str,
    op: str,
    rng: random.Random,
    is_earlier: bool = False,
    adds_in_any_order: bool = False,
) -> Request:
    replaces = op == "choices" or (op == "choice" and (engine == "python" or rng.random() < 0.4))
    weighs = (op == "choices" or engine != "python") and rng.random() < 0.5
    integer, real = ("int32", "float32") if engine == "jax" else ("int64", "float64")
    n = rng.choice([*SIZES, rng.randint(2, 12), rng.randint(2, 12), rng.randint(1, 256)])
    if not weighs and (replaces or engine in ("numpy", "python")) and rng.random() < 0.2:
        n = HUGE_SIZES[0] if engine == "jax" else rng.choice(HUGE_SIZES)
    if weighs and (adds_in_any_order if replaces else is_earlier):
        n = min(n, 256)
    attrs: dict[str, Any] = {"n": n}
    draw: Request = {"op": op, "dtype": integer, "attrs": attrs}
    if n <= 256 and rng.random() < 0.6:
        draw["dtype"] = rng.choice([integer, real, "int32", "float32"])
        scale = 1 if "int" in draw["dtype"] else 0.1
        draw["attrs"] = attrs = {"values": [rng.randint(-999, 999) * scale for _ in range(n)]}
    most = 3000 if replaces else min(n, 40000)
    if weighs:
        weights = random_weights(rng, n)
        if adds_in_any_order and replaces:
            weights = [math.ceil(weight * 1024) / 1024 for weight in weights]
        most = most if replaces else sum(weight > 1e-37 or engine == "jax" for weight in weights)
        if n > 256 or (not is_earlier and rng.random() < 0.3):
            draw["x"] = {"dtype": rng.choice([real, "float64", "float32"]), "data": weights}
        else:
            attrs["weights"] = weights
    if op == "choice" and not replaces:
        attrs["replace"] = False
    count = min(most, rng.choice([1, 5, 6, 21, 22, 200, 201, most, rng.randint(1, most)]))
    return draw | {"shape": [2, count // 2] if count % 2 == 0 and rng.random() < 0.3 else [count]}


def population_arguments(draw: Request) -> dict[str, Any]:
    """`a` is as NumPy and JAX take it, and the rest as Python does."""
    attrs, x = draw["attrs"], draw.get("x")
    weights = x and f"np.array({x['data']}, {x['dtype']!r})"
    return {
        "a": f"np.array({attrs['values']}, {draw['dtype']!r})" if "values" in attrs else attrs["n"],
        "p": weights or ("weights" in attrs and f"np.array({attrs['weights']})") or None,
        "population": attrs.get("values") or f"range({attrs['n']})",
        "weights": f"array.array({'fd'[x['dtype'] == 'float64']!r}, {x['data']})"
        if x
        else attrs.get("weights"),
        "replace": attrs.get("replace", True),
    }
