"""The real JAX, on the CPU. jax04_oracle.py runs the same under JAX 0.4."""

import math
import platform
import random
from typing import Any

import flushing_cases as cases
import jax
import numpy as np
from cast_cases import FRACTION_BITS, WIDE, cast_draw, edge_draw, patched
from oracles import Request
from population_cases import population_arguments, population_draw
from step_cases import stepped

jax.config.update("jax_platforms", "cpu")

ENGINES = ("jax",)

# A float32 bound that gives NaNs. Releases end their erf at 5.29 or at 5.42.
ERF_PASSES_ONE = 5.234513759613037

ARGUMENTS = {
    "uniform": "{shape}, {dtype!r}, {low!r}, {high!r}",
    "normal": "{shape}, {dtype!r}",
    "truncated_normal": "{low!r}, {high!r}, {shape}, {dtype!r}",
    "bernoulli": "{p}, {shape}",
    "randint": "{shape}, {low}, {high}, {dtype!r}",
    "permutation": "{shape[0]}",
    "bits": "{shape}, {dtype!r}",
    "exponential": "{shape}, {dtype!r}",
    "gumbel": "{shape}, {dtype!r}",
    "choice": "{a}, {shape}, {replace}, {p}",
    "categorical": "{p}, shape={shape}",
}


def random_step(rng: random.Random) -> dict[str, Any]:
    if rng.random() < 0.5:
        parts = rng.choice([1, 2, 3, 1000])
        return {"split": [parts, rng.randrange(parts)]}
    return {"fold_in": rng.choice([0, 1, 2**32 - 1, rng.randrange(2**32)])}


def random_bounds(rng: random.Random, dtype: str) -> tuple[float, float]:
    if rng.random() < 0.4:
        return cases.real_pair(rng, dtype)

    def bound() -> float:
        erf_near_one = rng.choice([rng.uniform(5.22, 5.45), ERF_PASSES_ONE])
        size = rng.choice([rng.uniform(0, 3), rng.uniform(0, 9), erf_near_one, 0.0, math.inf])
        return rng.choice([size, -size])

    low, high = sorted([bound(), bound()])
    return low, high


def random_chance(rng: random.Random) -> float:
    return rng.choice([rng.random(), rng.random() ** 8, rng.choice([0.0, 1.0, 0.5, 1e-40])])


def categorical_draw(rng: random.Random) -> Request:
    rows, length = rng.choice([[], [], [1], [3], [1, 2], [2, 3]]), rng.choice([1, 3, 50, 1031])
    count = math.prod(rows) * length
    logits = [rng.choice([-math.inf, 0.0, round(rng.gauss(0, 2), 3)]) for _ in range(count)]
    data = np.reshape(logits, [*rows, length]).tolist()
    shape = rng.choice([[], [40], [2, 99]]) + (rows if rows[:1] != [1] else [5, *rows[1:]])
    return {"shape": shape, "dtype": "int32", "x": {"dtype": rng.choice(WIDE), "data": data}}


def random_request(engine: str, rng: random.Random) -> Request:
    if rng.random() < 0.1:
        draw = cast_draw(rng, list(FRACTION_BITS), "int32")
        return {"engine": engine, **draw, "seed": cases.seed(rng)}
    if rng.random() < 0.1:
        draw = edge_draw(rng, cases.FLOATS, [*FRACTION_BITS, "float64", "complex64", "bool"])
        return {"engine": engine, **draw, "seed": rng.getrandbits(31)}
    op = rng.choice([*ARGUMENTS, "uniform", "normal", "truncated_normal", "choice", "choice"])
    dtype = rng.choice(cases.FLOATS)
    request: Request = {"engine": engine, "op": op, "shape": cases.shape(rng), "dtype": dtype}
    request["seed"] = cases.seed(rng)
    if op in ("normal", "exponential", "gumbel") and rng.random() < 0.5:
        request["shape"] = [20011]  # releases differ in one value of thousands
    if op in ("uniform", "truncated_normal"):
        low, high = (cases.real_pair if op == "uniform" else random_bounds)(rng, dtype)
        request["attrs"] = {"low": low, "high": high}
    elif op == "bernoulli" and rng.random() < 0.5:
        request.update(dtype="bool", attrs={"p": random_chance(rng)})
    elif op == "bernoulli":
        data = [random_chance(rng) for _ in range(rng.choice([1, 7, 67]))]
        x = {"dtype": rng.choice(["float32", "float64"]), "data": data}
        request.update(dtype="bool", shape=[len(data)], x=x)
    elif op == "randint":
        request.update(dtype="int32", attrs=cases.int32_bounds(rng))
    elif op == "permutation":
        request.update(dtype="int32", shape=[rng.choice([0, 1, 2, 17, 1625, 1626, 200003])])
    elif op == "bits":
        request["dtype"] = "uint32"
    elif op == "choice":
        request |= population_draw(
            "jax", op, rng, adds_in_any_order=jax.__version_info__ < (0, 5, 3)
        )
    elif op == "categorical":
        request |= categorical_draw(rng)
    if rng.random() < 0.1:
        request["seed"] = [rng.getrandbits(32), rng.choice([0, rng.getrandbits(32)])]
    if rng.random() < 0.5:
        request["key_path"] = [random_step(rng) for _ in range(rng.randint(1, 4))]
    return request


def run(request: Request) -> tuple[bytes, str]:
    key = f"jax.random.key({request['seed']})"
    if isinstance(request["seed"], list):
        key = f"jax.random.wrap_key_data(np.array({request['seed']}, 'uint32'))"
    for step in request.get("key_path", []):
        if "split" in step:
            key = f"jax.random.split({key}, {step['split'][0]})[{step['split'][1]}]"
        else:
            key = f"jax.random.fold_in({key}, {step['fold_in']})"
    fields = {**request, **request.get("attrs", {})}
    if x := request.get("x"):
        fields["p"] = f"np.array({x['data']}, {x['dtype']!r})"
    if request["op"] == "choice":
        fields |= population_arguments(request)
    call = f"jax.random.{request['op']}({key}, {ARGUMENTS[request['op']].format(**fields)})"
    call = stepped(call, request)
    if "patches" in request:
        call = f"jax.numpy.asarray(patched(np.array({call}), request))"
    if "cast" in request:
        call += f".astype({request['cast']!r})"
    wide = "float64" in (
        (x if x and request["op"] == "bernoulli" else request)["dtype"],
        request.get("cast"),
    )
    jax.config.update("jax_enable_x64", wide)
    names = {"jax": jax, "np": np, "inf": math.inf, "patched": patched, "request": request}
    result = np.asarray(eval(call, names))
    assert result.dtype.name == request.get("cast", request["dtype"])
    return result.tobytes(), call + " # jax_enable_x64" * wide


def source(request: Request) -> str:
    uses_libm = request["dtype"] == "float64" and request["op"] != "uniform"
    libc = f", {' '.join(platform.libc_ver())}" if uses_libm else ""
    return f"jax {jax.__version__} x86-64 AVX2{libc}"
