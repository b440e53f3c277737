"""The real TensorFlow, on the CPU in eager mode."""

import platform
import random
from typing import Any

import flushing_cases as cases
import numpy as np
import tensorflow as tf
from cast_cases import cast_draw, edge_draw, patched
from oracles import Request
from sequences import integer_bounds
from step_cases import stepped

ENGINES = ("tensorflow", "tensorflow-stateless", "tensorflow-generator")

CASTS = ["float32", "float16", "bfloat16", "float8_e4m3fn", "float8_e5m2"]
SPREAD = "mean={mean}, stddev={std}"
CALLS = {
    "uniform": "uniform({shape}, minval={low}, maxval={high}",
    "randint": "uniform({shape}, minval={low}, maxval={high}",
    "normal": "normal({shape}, " + SPREAD,
    "truncated_normal": "truncated_normal({shape}, " + SPREAD,
}


def random_draw(rng: random.Random, like: Request | None = None) -> Request:
    op = like["op"] if like else rng.choice(list(CALLS))
    dtypes = ("int32", "int64") if op == "randint" else cases.FLOATS
    dtype = like["dtype"] if like else rng.choice(dtypes)
    draw: Request = {"op": op, "shape": cases.shape(rng), "dtype": dtype}
    if op == "randint":
        wide = integer_bounds(dtype, rng, highest=2**63 - 1)
        return {**draw, "attrs": wide if dtype == "int64" else cases.int32_bounds(rng)}
    names = ("low", "high") if op == "uniform" else ("mean", "std")
    return {**draw, "attrs": dict(zip(names, cases.real_pair(rng, dtype), strict=True))}


def earlier_calls(rng: random.Random, last: Request) -> Request:
    """Half of them are of the last call's op and dtype."""
    after = [
        {**random_draw(rng, rng.choice([last, None])), "repeat": rng.choice([1, 1, 3])}
        for _ in range(rng.choice([0, 0, 1, 2, 6]))
    ]
    return {"after": after} if after else {}


def generator_seed(rng: random.Random) -> int:
    """Some make the counter carry from one of its words into the next."""
    carrying = 2 ** rng.choice([32, 64, 96, 128]) - rng.choice([1, 100, 300_000])
    wide = rng.getrandbits(rng.choice([64, 192, 256]))
    return rng.choice([cases.seed(rng), cases.seed(rng), carrying, wide, -wide, -(2**128)])


def random_request(engine: str, rng: random.Random) -> Request:
    draw = cast_draw(rng, CASTS, "int32") if rng.random() < 0.15 else random_draw(rng)
    if rng.random() < 0.1:
        draw = edge_draw(rng, cases.FLOATS, [*CASTS, "float64", "complex64", "bool"])
    request: Request = {"engine": engine, **draw}
    seed, seed2 = cases.seed(rng), cases.seed(rng)
    if engine == "tensorflow-generator":
        if rng.random() < 0.2:
            request["offset"] = rng.getrandbits(rng.choice([4, 40, 55]))
        return {**request, "seed": generator_seed(rng), **earlier_calls(rng, draw)}
    if engine == "tensorflow-stateless":
        return request | rng.choice([{"seed": seed, "seed2": seed2}, {"seed": [seed, seed2]}])
    if rng.random() < 0.2:
        return {**request, "seed": seed, "key_path": [{"unseeded_op": rng.choice([0, 1, 2, 20])}]}
    if draw["op"] == "uniform" and abs(draw["attrs"]["high"]) > 1e-4 and rng.random() < 0.5:
        del draw["attrs"]["low"]
    seeds = rng.choice([{"seed": seed, "seed2": seed2}, {"seed": seed}, {"seed2": seed2}])
    return {**request, **seeds, **earlier_calls(rng, draw)}


def literal(value: float) -> str:
    """TensorFlow caches Python scalars by equality, so it can take a bare -0.0 for 0.0."""
    return "np.array(-0.0)" if repr(value) == "-0.0" else repr(value)


def seeding(request: Request) -> tuple[list[str], str]:
    """The statements that seed, and a form for the calls after them."""
    seed = request.get("seed")
    if request["engine"] == "tensorflow-generator":
        skip = [f"generator.skip({request['offset']})"] if "offset" in request else []
        return [f"generator = tf.random.Generator.from_seed({seed})", *skip], "generator.{})"
    if request["engine"] == "tensorflow-stateless":
        pair = seed if isinstance(seed, list) else [seed, request["seed2"]]
        return [], f"tf.random.stateless_{{}}, seed=tf.constant({pair}, tf.int64))"
    lines = [f"tf.random.set_seed({seed})"]
    if "key_path" not in request:
        return lines, f"tf.random.{{}}, seed={request.get('seed2')})"
    earlier = request["key_path"][0]["unseeded_op"]
    return [*lines, f"for _ in range({earlier}): tf.random.normal([1])"], "tf.random.{})"


def call_of(draw: Request) -> str:
    attrs = {"low": "0"} | {name: literal(value) for name, value in draw["attrs"].items()}
    return CALLS[draw["op"]].format(shape=draw["shape"], **attrs) + f", dtype=tf.{draw['dtype']}"


def run(request: Request) -> tuple[bytes, str]:
    lines, form = seeding(request)
    for draw in request.get("after", []):
        lines.append(f"for _ in range({draw.get('repeat', 1)}): {form.format(call_of(draw))}")
    call = stepped(form.format(call_of(request)), request)
    if "patches" in request:
        call = f"tf.constant(patched(np.array({call}), request))"
    if "cast" in request:
        call = f"tf.cast({call}, {request['cast']!r})"
    code = "\n".join([*lines, f"y = {call}"])
    names: dict[str, Any] = {"tf": tf, "np": np, "patched": patched, "request": request}
    exec(code, names)
    return names["y"].numpy().tobytes(), code


def source(request: Request) -> str:
    uses_libm = request["dtype"] == "float64" and request["op"] != "uniform"
    libc = f", {' '.join(platform.libc_ver())}" if uses_libm else ""
    return f"tensorflow {tf.__version__} x86-64 AVX2{libc}"
