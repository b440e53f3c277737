"""The real TensorFlow, on the CPU in eager mode."""

import platform
import random

import flushing_cases as cases
import numpy as np
import tensorflow as tf
from oracles import Request

ENGINES = ("tensorflow", "tensorflow-stateless")

SPREAD = "mean={mean}, stddev={std}"
CALLS = {
    "uniform": "uniform({shape}, minval={low}, maxval={high}",
    "randint": "uniform({shape}, minval={low}, maxval={high}",
    "normal": "normal({shape}, " + SPREAD,
    "truncated_normal": "truncated_normal({shape}, " + SPREAD,
}


def random_request(engine: str, rng: random.Random) -> Request:
    op = rng.choice(list(CALLS))
    dtype = "int32" if op == "randint" else rng.choice(cases.FLOATS)
    request: Request = {"engine": engine, "op": op, "shape": cases.shape(rng), "dtype": dtype}
    request.update(seed=cases.seed(rng), seed2=cases.seed(rng))
    if op == "randint":
        request["attrs"] = cases.int32_bounds(rng)
    else:
        names = ("low", "high") if op == "uniform" else ("mean", "std")
        request["attrs"] = dict(zip(names, cases.real_pair(rng, dtype), strict=True))
    return request


def literal(value: float) -> str:
    """TensorFlow caches Python scalars by equality, so it can take a bare -0.0 for 0.0."""
    return "np.array(-0.0)" if repr(value) == "-0.0" else repr(value)


def run(request: Request) -> tuple[bytes, str]:
    seed, seed2 = request["seed"], request["seed2"]
    attrs = {name: literal(value) for name, value in request["attrs"].items()}
    draw = CALLS[request["op"]].format(shape=request["shape"], **attrs)
    draw += f", dtype=tf.{request['dtype']}"
    if request["engine"] == "tensorflow":
        tf.random.set_seed(seed)
        seeding, call = f"tf.random.set_seed({seed}); ", f"tf.random.{draw}, seed={seed2})"
    else:
        seeding = ""
        call = f"tf.random.stateless_{draw}, seed=tf.constant([{seed}, {seed2}], tf.int64))"
    return eval(call, {"tf": tf, "np": np}).numpy().tobytes(), seeding + call


def source(request: Request) -> str:
    uses_libm = request["dtype"] == "float64" and request["op"] != "uniform"
    libc = f", {' '.join(platform.libc_ver())}" if uses_libm else ""
    return f"tensorflow {tf.__version__} x86-64 AVX2{libc}"
