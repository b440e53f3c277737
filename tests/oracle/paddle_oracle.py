"""PaddlePaddle on the CPU. The Python that is reported is the Python that ran."""

import math
import random
from typing import Any

import float32_attrs as pick
import paddle
from cast_cases import cast_draw, edge_draw, patched
from oracles import Request
from step_cases import stepped

ENGINES = ("paddle",)
WIDE = ["float32", "float64"]
CASTS = ["float32", "float16", "bfloat16", "float8_e4m3fn", "float8_e5m2"]
DTYPES = {
    "uniform": [*WIDE, "float16", "bfloat16"],
    "normal": [*WIDE, "float16", "bfloat16"],
    "standard_normal": [*WIDE, "float16", "bfloat16"],
    "truncated_normal": [*WIDE, "bfloat16"],
    "log_normal": [*WIDE, "float16"],
    "bernoulli": WIDE,
    "randint": ["int32", "int64"],
}
CALLS = {
    "uniform": "paddle.uniform({shape}, '{dtype}', min={low}, max={high})",
    "normal": "paddle.set_default_dtype('{dtype}'); y = paddle.normal({mean}, {std}, {shape})",
    "standard_normal": "paddle.standard_normal({shape}, '{dtype}')",
    "truncated_normal": "y = paddle.empty({shape}, '{dtype}'); "
    "paddle.nn.initializer.TruncatedNormal({mean}, {std}, {low}, {high})(y)",
    "log_normal": "paddle.set_default_dtype('{dtype}'); "
    "y = paddle.log_normal({mean}, {std}, {shape})",
    "bernoulli": "paddle.bernoulli(paddle.empty({shape}, '{dtype}'), {p})",
    "randint": "paddle.randint({low}, {high}, {shape}, '{dtype}')",
}


def probability(rng: random.Random) -> float:
    return rng.choices([rng.random(), 0.0, 1.0, 1e-3], weights=[7, 1, 1, 1])[0]


def integer_bounds(rng: random.Random) -> dict[str, int]:
    size = rng.choice([1, 10, 2**31, 2**32 - 1, rng.randint(1, 2 ** rng.randint(1, 32) - 1)])
    low = rng.randint(-(2**31), 2**31 - 1 - size)
    return {"low": low, "high": low + size}


def random_draw(rng: random.Random, shape: list[int]) -> Request:
    truncation = pick.truncation(rng)
    truncation["std"] *= rng.choice([1, 1, 1, -1])
    attrs = {
        "uniform": pick.bounds(rng),
        "normal": {"mean": pick.real(rng), "std": pick.spread(rng)},
        "standard_normal": {},
        "truncated_normal": truncation,
        "log_normal": {"mean": pick.real(rng), "std": rng.choice([pick.spread(rng), 2, 40, 400])},
        "bernoulli": {"p": probability(rng)},
        "randint": integer_bounds(rng),
    }
    op = rng.choice(list(DTYPES))
    return {"op": op, "shape": shape, "dtype": rng.choice(DTYPES[op]), "attrs": attrs[op]}


def random_request(engine: str, rng: random.Random) -> Request:
    casts = rng.random() < 0.1
    draw = cast_draw(rng, CASTS, "int64") if casts else random_draw(rng, pick.shape(rng))
    if rng.random() < 0.1:
        draw = edge_draw(rng, WIDE, [*CASTS, "float64", "bool"])
    request = {"engine": engine, **draw, "seed": pick.seed(rng, 64)}
    if rng.random() < 0.2:
        request["offset"] = rng.choice([1, 311, 312, 5000, 2**23 + rng.randint(-400, 10**6)])
    if request["op"] == "bernoulli" and rng.random() < 0.5:
        del request["shape"], request["attrs"]
        rows, columns = rng.randint(1, 6), rng.choice([1, 7, 13, 211])
        data = [[round(probability(rng), 4) for _ in range(columns)] for _ in range(rows)]
        request["x"] = {"dtype": request["dtype"], "data": data}
    if rng.random() < 0.4:
        request["after"] = [
            {**random_draw(rng, pick.shape(rng)), "repeat": rng.choice([1, 1, 2, 5])}
            for _ in range(rng.randint(1, 3))
        ]
    return request


def statements(draw: Request) -> str:
    """Python that leaves the draw in y."""
    if "x" in draw:
        return f"y = paddle.bernoulli(paddle.to_tensor(x, '{draw['x']['dtype']}'))"
    call = CALLS[draw["op"]].format(**draw, **draw.get("attrs", {}))
    return call if "y = " in call else f"y = {call}"


def run(request: Request) -> tuple[bytes, str]:
    lines = [f"paddle.seed({request['seed']})"]
    if "offset" in request:
        lines.append(f"paddle.rand([{request['offset']}], 'float32')")
    for draw in request.get("after", []):
        lines.append(f"for _ in range({draw.get('repeat', 1)}): {statements(draw)}")
    lines.append(statements(request))
    if "then" in request:
        lines.append(f"y = {stepped('y', request)}")
    if "patches" in request:
        lines.append("y = paddle.to_tensor(patched(y.numpy(), request))")
    if "cast" in request:
        lines.append(f"y = y.astype({request['cast']!r})")
    code = "\n".join(lines)
    names: dict[str, Any] = {"paddle": paddle, "inf": math.inf}
    names |= {"patched": patched, "request": request}
    if "x" in request:
        names["x"] = request["x"]["data"]
    paddle.set_device("cpu")
    exec(code, names)
    return names["y"].numpy().tobytes(), code


def source(request: Request) -> str:
    ops = [draw["op"] for draw in [request, *request.get("after", [])]]
    return pick.described(f"paddle {paddle.__version__}", any("normal" in op for op in ops))
