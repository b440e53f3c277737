"""The real NumPy, for the numpy and numpy-legacy engines."""

import math
import platform
import random
from functools import partial
from typing import Any

import numpy as np
from oracles import Request
from sequences import earlier_draws, integer_bounds, odd_shape

ENGINES = ("numpy", "numpy-legacy")

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
CALLS = {
    "uniform": "rng.uniform({low}, {high}, {shape})",
    "normal": "rng.normal({mean}, {std}, {shape})",
    "standard_normal": "rng.standard_normal({shape})",
    "log_normal": "rng.lognormal({mean}, {std}, {shape})",
    "randint": "rng.{integers}({low}, {high}, {shape}, dtype=np.{dtype})",
    "permutation": "rng.permutation({shape[0]})",
}
FLOAT32_CALLS = {
    "uniform": "rng.random({shape}, dtype=np.float32)",
    "normal": "rng.standard_normal({shape}, dtype=np.float32)",
    "standard_normal": "rng.standard_normal({shape}, dtype=np.float32)",
}


def attributes(engine: str, op: str, dtype: str, rng: random.Random) -> dict[str, Any]:
    if op == "randint":
        return integer_bounds(dtype, rng)
    if dtype == "float32" or op in ("standard_normal", "permutation"):
        return {}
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
    op = rng.choice([*CALLS, "randint", "randint"])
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


def random_request(engine: str, rng: random.Random) -> Request:
    draw = partial(random_draw, engine)
    seed = rng.getrandbits(rng.choice([4, 32, 64 if engine == "numpy" else 32]))
    return {"engine": engine, **draw(rng, 300000), "seed": seed, **earlier_draws(rng, draw)}


def call_of(engine: str, draw: Request) -> str:
    return (FLOAT32_CALLS if draw["dtype"] == "float32" else CALLS)[draw["op"]].format(
        integers="integers" if engine == "numpy" else "randint",
        shape=draw["shape"],
        dtype=draw["dtype"],
        **draw.get("attrs", {}),
    )


def run(request: Request) -> tuple[bytes, str]:
    engine = request["engine"]
    kind = "default_rng" if engine == "numpy" else "RandomState"
    steps = [f"rng = np.random.{kind}({request['seed']})"]
    for draw in request.get("after", []):
        steps.append(f"[{call_of(engine, draw)} for _ in range({draw.get('repeat', 1)})]")
    names: dict[str, Any] = {"np": np, "inf": math.inf}
    exec("; ".join(steps), names)
    call = call_of(engine, request)
    return np.asarray(eval(call, names), request["dtype"]).tobytes(), "; ".join([*steps, call])


def source(request: Request) -> str:
    text = f"numpy {np.__version__} x86-64"
    if any("normal" in draw["op"] for draw in [request, *request.get("after", [])]):
        return f"{text}, {' '.join(platform.libc_ver())}"
    return text
