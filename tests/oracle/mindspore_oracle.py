"""MindSpore on the CPU. The Python that is reported is the Python that ran."""

import math
import random
from typing import Any

import float32_attrs as pick
import mindspore as ms
import numpy as np
from mindspore.common import initializer as init
from oracles import Request
from step_cases import stepped

ENGINES = ("mindspore",)
FILLS = {
    "uniform": "_random_uniform({seed}, y, {low}, {high})",
    "normal": "_random_normal({seed}, y, {mean}, {std})",
    "truncated_normal": "_truncated_normal({seed}, y, {low}, {high}, {mean}, {std})",
}
CLASSES = {
    "uniform": "Uniform({high})",
    "normal": "Normal({std}, {mean})",
    "truncated_normal": "TruncatedNormal({std}, {mean}, {low}, {high})",
}


def after_set_seed(request: Request, rng: random.Random) -> Request:
    """The classes take only symmetric bounds, no negative sigma and no empty shape."""
    attrs = request["attrs"]
    if request["op"] == "uniform":
        attrs["low"] = -attrs["high"]
    else:
        attrs["std"] = abs(attrs["std"])
    return {
        **request,
        "shape": [max(size, 1) for size in request["shape"]],
        "seed": pick.seed(rng, 32),
        "key_path": [{"initializer": rng.choice([0, 1, rng.randrange(20), rng.randrange(700)])}],
    }


def clear_of_subnormals(value: float) -> float:
    """Mul and Add flush subnormals on some threads and keep them on others."""
    return value if abs(value) >= 1e-27 else 0.0


def random_request(engine: str, rng: random.Random) -> Request:
    attrs = {
        "uniform": pick.bounds(rng),
        "normal": {"mean": pick.real(rng), "std": pick.spread(rng)},
        "truncated_normal": pick.truncation(rng),
        "standard_normal": {},
        "random_normal": {
            "mean": clear_of_subnormals(pick.real(rng)),
            "scale": clear_of_subnormals(rng.choice([1.0, pick.spread(rng)])),
        },
    }
    op = rng.choice(list(attrs))
    shape = pick.shape(rng)
    request = {"engine": engine, "op": op, "shape": shape, "dtype": "float32", "attrs": attrs[op]}
    if op in FILLS:
        if rng.random() < 0.4:
            return after_set_seed(request, rng)
        return {**request, "seed": pick.seed(rng, 64)}
    if rng.random() < 0.6:
        return {**request, "seed": pick.seed(rng, 63), "seed2": pick.seed(rng, 63) or 1}
    return {**request, "seed": pick.seed(rng, 63) or 1}


def initializer_lines(request: Request) -> list[str]:
    op, shape, attrs = request["op"], request["shape"], request["attrs"]
    if "key_path" not in request:
        fill = FILLS[op].format(seed=request["seed"], **attrs)
        return [f"y = np.empty({shape}, np.float32)", f"ms._c_expression.{fill}"]
    assert op != "uniform" or attrs["low"] == -attrs["high"]
    earlier = request["key_path"][0]["initializer"]
    return [
        f"ms.set_seed({request['seed']})",
        f"for _ in range({earlier}): init.initializer('normal', [3]).init_data()",
        f"y = init.initializer(init.{CLASSES[op].format(**attrs)}, {shape}).init_data().asnumpy()",
    ]


def operator_lines(request: Request) -> list[str]:
    seed, attrs = request["seed"], request.get("attrs", {})
    seed2 = request.get("seed2", seed if request["op"] == "random_normal" else 0)
    lines = [f"y = ms.ops.StandardNormal({seed}, {seed2})({tuple(request['shape'])})"]
    for node, value, neutral in [
        ("mul", attrs.get("scale", 1), 1),
        ("add", attrs.get("mean", 0), 0),
    ]:
        if np.float32(value) != neutral:
            lines.append(f"y = ms.ops.{node}(y, ms.Tensor({float(value)}, ms.float32))")
    return [*lines, "y = y.asnumpy()"]


def run(request: Request) -> tuple[bytes, str]:
    code = "\n".join((initializer_lines if request["op"] in FILLS else operator_lines)(request))
    if "then" in request:
        code += f"\ny = {stepped('ms.Tensor(y)', request)}.asnumpy()"
    names: dict[str, Any] = {"ms": ms, "np": np, "init": init, "inf": math.inf}
    exec(code, names)
    return names["y"].tobytes(), code


def source(request: Request) -> str:
    return pick.described(f"mindspore {ms.__version__}", request["op"] != "uniform")
