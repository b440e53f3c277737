"""The real NumPy, for the numpy and numpy-legacy engines."""

import math
import platform
import random
from functools import partial
from typing import Any

import ml_dtypes
import numpy as np
from cast_cases import FRACTION_BITS, cast_draw, edge_draw, patched
from oracles import Request
from population_cases import population_arguments, population_draw
from sequences import earlier_draws, integer_bounds, odd_shape
from step_cases import stepped

ENGINES = ("numpy", "numpy-legacy")

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
CALLS = {
    "uniform": "rng.uniform({low}, {high}, {shape})",
    "normal": "rng.normal({mean}, {std}, {shape})",
    "standard_normal": "rng.standard_normal({shape})",
    "log_normal": "rng.lognormal({mean}, {std}, {shape})",
    "exponential": "rng.exponential({scale}, {shape})",
    "randint": "rng.{integers}({low}, {high}, {shape}, dtype=np.{dtype})",
    "permutation": "rng.permutation({shape[0]})",
    "choice": "rng.choice({a}, {shape}, {replace}, {p})",
}
FLOAT32_CALLS = {
    "uniform": "rng.random({shape}, dtype=np.float32)",
    "normal": "rng.standard_normal({shape}, dtype=np.float32)",
    "standard_normal": "rng.standard_normal({shape}, dtype=np.float32)",
    "exponential": "rng.standard_exponential({shape}, dtype=np.float32)",
}


def attributes(engine: str, op: str, dtype: str, rng: random.Random) -> dict[str, Any]:
    if op == "randint":
        return integer_bounds(dtype, rng)
    if dtype == "float32" or op in ("standard_normal", "permutation"):
        return {}
    if op == "exponential":
        size = rng.choice([1.0, rng.uniform(0.01, 50), rng.uniform(0.01, 50), 1e-300, 1e308])
        return {rng.choice(["rate", "scale"]): size}
    if op == "uniform":
        low = rng.uniform(-300, 300)
        edges = [(low, low), (-8e307, 8e307), (-1e-320, 1e-320), (-0.0, 0.0)]
        edges += [(low, low - 2.5), (0.0, -0.0)] if engine == "numpy-legacy" else []
        low, high = rng.choice([(0.0, 1.0), (low, low + 10 ** rng.uniform(-9, 9)), *edges])
        return {"low": low, "high": high}
    std = rng.choice([1.0, rng.uniform(0.01, 3), rng.choice([0.0, 1e-320, 300.0, 1e308])])
    edges_of_mean = [-0.0, 1e308] + ([math.inf, -math.inf] if std < 1e300 else [])
    return {"mean": rng.choice([0.0, rng.uniform(-5, 5), rng.choice(edges_of_mean)]), "std": std}


def random_draw(engine: str, rng: random.Random, largest: int) -> Request:
    op = rng.choice([*CALLS, "randint", "randint", "choice", "choice"])
    if op == "choice":
        return population_draw(engine, op, rng, is_earlier=largest <= 5000)
    shape = odd_shape(rng, largest)
    if op == "randint":
        dtype = rng.choice([*INTEGERS, "bool", "int64"])
    elif op == "permutation":
        dtype, shape = "int64", [math.prod(shape)]
    elif engine == "numpy" and op in FLOAT32_CALLS:
        dtype = rng.choice(["float32", "float64"])
    else:
        dtype = "float64"
    return {"op": op, "shape": shape, "dtype": dtype, "attrs": attributes(engine, op, dtype, rng)}


def random_seeding(engine: str, rng: random.Random) -> Request:
    widths = [4, 32, 64, 65, 128, 129, 256] if engine == "numpy" else [4, 32]
    numbers = [rng.getrandbits(rng.choice(widths)) for _ in range(rng.choice([1, 2, 3, 9, 250]))]
    seeding: Request = {"seed": numbers if rng.random() < 0.3 else numbers[0]}
    if engine == "numpy" and rng.random() < 0.3:
        children = [rng.choice([0, 1, 7, 1000]) for _ in range(rng.randint(1, 3))]
        seeding["key_path"] = [{"spawn": child} for child in children]
    if rng.random() < 0.2:
        farthest = 2**64 - 1 if engine == "numpy" else 9_000_000
        seeding["offset"] = rng.choice([1, 623, 624, rng.randrange(farthest), farthest])
    return seeding


def random_request(engine: str, rng: random.Random) -> Request:
    draw = partial(random_draw, engine)
    last = cast_draw(rng, list(FRACTION_BITS), "int64") if rng.random() < 0.1 else draw(rng, 300000)
    if rng.random() < 0.1:
        last = edge_draw(rng, ["float64"], [*FRACTION_BITS, "complex64", "bool"])
    return {"engine": engine, **last, **random_seeding(engine, rng), **earlier_draws(rng, draw)}


def seeding_steps(request: Request) -> list[str]:
    seed, offset = request["seed"], request.get("offset")
    if request["engine"] == "numpy-legacy":
        return [f"rng = np.random.RandomState({seed})"] + [f"rng.bytes(4 * {offset})"] * bool(
            offset
        )
    children = "".join(f".spawn({step['spawn'] + 1})[-1]" for step in request.get("key_path", []))
    first = f"rng = np.random.default_rng({seed}){children}"
    return [first] + [f"rng.bit_generator.advance({offset})"] * bool(offset)


def call_of(engine: str, draw: Request) -> str:
    attrs = draw.get("attrs", {})
    if draw["op"] == "choice":
        return CALLS["choice"].format(shape=draw["shape"], **population_arguments(draw))
    return (FLOAT32_CALLS if draw["dtype"] == "float32" else CALLS)[draw["op"]].format(
        integers="integers" if engine == "numpy" else "randint",
        shape=draw["shape"],
        dtype=draw["dtype"],
        **({"scale": f"1 / {attrs['rate']}"} if "rate" in attrs else attrs),
    )


def run(request: Request) -> tuple[bytes, str]:
    engine, steps = request["engine"], seeding_steps(request)
    for draw in request.get("after", []):
        steps.append(f"[{call_of(engine, draw)} for _ in range({draw.get('repeat', 1)})]")
    names: dict[str, Any] = {"np": np, "inf": math.inf, "patched": patched, "request": request}
    exec("; ".join(steps), names)
    call = stepped(call_of(engine, request), request)
    if "patches" in request:
        call = f"patched({call}, request)"
    if "cast" in request:
        call += f".astype({request['cast']!r})"
    with np.errstate(over="ignore"):
        result = np.asarray(eval(call, names), request.get("cast", request["dtype"]))
    return result.tobytes(), "; ".join([*steps, call])


def source(request: Request) -> str:
    text = f"numpy {np.__version__} x86-64"
    if hasattr(ml_dtypes, request.get("cast", "")):
        text += f", ml_dtypes {ml_dtypes.__version__}"
    ops = [draw["op"] for draw in [request, *request.get("after", [])]]
    if any("normal" in op or op == "exponential" for op in ops):
        return f"{text}, {' '.join(platform.libc_ver())}"
    return text
