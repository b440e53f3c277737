"""The random module of the CPython that runs this file."""

import array
import math
import platform
import random
from typing import Any

from oracles import Request
from population_cases import population_arguments, population_draw
from sequences import earlier_draws, integer_bounds, odd_shape
from step_cases import stepped

ENGINES = ("python",)

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
ARRAY_CODES = {"float64": "d", "float32": "f", **dict(zip(INTEGERS, "bhiqBHIQ", strict=True))}
CALLS = {
    "uniform": "[rng.uniform({low}, {high}) for _ in range({n})]",
    "normal": "[rng.gauss({mean}, {std}) for _ in range({n})]",
    "randint": "[rng.randrange({low}, {high}) for _ in range({n})]",
    "permutation": "(order := list(range({n})), rng.shuffle(order))[0]",
    "choice": "[rng.choice({population}) for _ in range({n})]",
    "choices": "rng.choices({population}, {weights}, k={n})",
    "sample": "rng.sample({population}, {n})",
}
FROM_POPULATION = ("choice", "choices", "sample")


def real(rng: random.Random) -> float:
    return rng.choice([0.0, -0.0, 1.0, rng.uniform(-5, 5), rng.uniform(-5, 5), 1e-320, 8e307])


def random_draw(rng: random.Random, largest: int) -> Request:
    op, shape = rng.choice([*CALLS, "randint"]), odd_shape(rng, largest)
    if op in FROM_POPULATION:
        return population_draw("python", op, rng, is_earlier=largest <= 5000)
    if op == "permutation":
        return {"op": op, "shape": [math.prod(shape)], "dtype": rng.choice(["int32", "int64"])}
    if op == "randint":
        dtype = rng.choice([*INTEGERS, "int64", "uint64"])
        return {"op": op, "shape": shape, "dtype": dtype, "attrs": integer_bounds(dtype, rng)}
    names = ("low", "high") if op == "uniform" else ("mean", "std")
    return {"op": op, "shape": shape, "dtype": "float64", "attrs": {n: real(rng) for n in names}}


def random_request(engine: str, rng: random.Random) -> Request:
    seed = rng.getrandbits(rng.choice([4, 32, 33, 64, 65, 256])) * rng.choice([1, 1, 1, -1])
    draw = random_draw(rng, 30000)
    return {"engine": engine, **draw, "seed": seed, **earlier_draws(rng, random_draw)}


def call_of(draw: Request) -> str:
    attrs = population_arguments(draw) if draw["op"] in FROM_POPULATION else draw.get("attrs", {})
    return CALLS[draw["op"]].format(n=math.prod(draw["shape"]), **attrs)


def run(request: Request) -> tuple[bytes, str]:
    steps = [f"rng = random.Random({request['seed']})"]
    for draw in request.get("after", []):
        steps.append(f"for _ in range({draw.get('repeat', 1)}): {call_of(draw)}")
    code = "\n".join([*steps, f"y = {call_of(request)}"])
    if "then" in request:
        code += f"\ny = [{stepped('v', request)} for v in y]"
    names: dict[str, Any] = {"random": random, "array": array}
    exec(code, names)
    return array.array(ARRAY_CODES[request["dtype"]], names["y"]).tobytes(), code


def source(request: Request) -> str:
    text = f"CPython {platform.python_version()} x86-64"
    if any(draw["op"] == "normal" for draw in [request, *request.get("after", [])]):
        return f"{text}, {' '.join(platform.libc_ver())}"
    return text
