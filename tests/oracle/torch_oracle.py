"""The real PyTorch, for the torch engine."""

import math
import platform
import random
import warnings
from typing import Any

import torch
from oracles import Request
from sequences import earlier_draws, integer_bounds, odd_shape

ENGINES = ("torch",)

FLOATS = ["float32", "float32", "float64", "float16", "bfloat16"]
SIGNED = ["int8", "int16", "int32", "int64"]
INTEGERS = [*SIGNED, "uint8", "uint16", "uint32", "uint64", "bool"]
DTYPES = {
    "uniform": FLOATS,
    "normal": FLOATS,
    "standard_normal": FLOATS,
    "log_normal": FLOATS,
    "truncated_normal": FLOATS,
    "bernoulli": FLOATS * 2 + INTEGERS,
    "randint": [*INTEGERS, "int32", "int64", "int64"],
    "permutation": [*SIGNED, "uint8", "int64"],
}
CALLS = {
    "uniform": "{empty}.uniform_({low}, {high})",
    "normal": "{empty}.normal_({mean}, {std})",
    "standard_normal": "torch.randn({shape}, dtype={dtype})",
    "log_normal": "{empty}.log_normal_({mean}, {std})",
    "truncated_normal": "torch.nn.init.trunc_normal_({empty}, {mean}, {std}, {low}, {high})",
    "bernoulli": "torch.bernoulli(torch.full({shape}, {p}, dtype={p_dtype})).to({dtype})",
    "randint": "torch.randint({low}, {high}, {shape}, dtype={dtype})",
    "permutation": "torch.randperm({shape[0]}, dtype={dtype})",
}


def interval(dtype: str, rng: random.Random) -> tuple[float, float]:
    largest, least = (info := torch.finfo(getattr(torch, dtype))).max, info.tiny * info.eps
    low = rng.uniform(-300, 300)
    edges = [(low, low), (-1.0, 0.0), (-1.0, -0.0), (-0.0, 0.0), (-4.0, -2.0), (1.0, 2.0)]
    edges += [(0.0, largest), (-largest, 0.0), (-5 * least, 9 * least), (-least, 0.0)]
    edges += [(low, low + abs(low) * info.eps * rng.uniform(0, 4))]
    return rng.choice([(0.0, 1.0), (low, low + 10 ** rng.uniform(-3, 3)), rng.choice(edges)])


def truncation(rng: random.Random) -> dict[str, float]:
    """Both methods, with rounds that PyTorch finishes quickly."""
    std = rng.choice([1.0, 0.02, rng.uniform(0.1, 4)])
    mean = rng.choice([0.0, std * rng.uniform(-3, 3)])
    start = rng.uniform(-3, 3)
    windows = [(-2.0, 2.0), (-math.inf, 0.3), (0.0, math.inf), (start, start), (5.0, 5.5)]
    low, high = rng.choice(windows + [(start, start + rng.uniform(0, 3))] * 6)
    if math.isfinite(high - low) and rng.random() < 0.05:
        return {"low": mean + low * std, "high": mean + high * std, "mean": mean, "std": -std}
    return {"low": mean + low * std, "high": mean + high * std, "mean": mean, "std": std}


def attributes(op: str, dtype: str, rng: random.Random) -> dict[str, Any]:
    if op == "uniform":
        return dict(zip(("low", "high"), interval(dtype, rng), strict=True))
    if op in ("normal", "log_normal"):
        mean = rng.choice([0.0, rng.uniform(-5, 5), rng.choice([-0.0, 1e39, -math.inf, 6e4])])
        edges = [1e-42, 1e-7, 3e38, 300.0] + ([0.0] if op == "normal" else [])
        return {"mean": mean, "std": rng.choice([1.0, rng.uniform(0.01, 3), rng.choice(edges)])}
    if op == "truncated_normal":
        return truncation(rng)
    if op == "bernoulli":
        return {"p": rng.choice([0.0, 1.0, 0.5, 1e-3, rng.random(), rng.random()])}
    if op == "randint":
        return integer_bounds(dtype, rng, highest=2**63 - 1)
    return {}


def random_draw(rng: random.Random, largest: int) -> Request:
    op = rng.choice(list(DTYPES))
    dtype = rng.choice(DTYPES[op])
    shape = odd_shape(rng, min(largest, 20000) if op == "truncated_normal" else largest)
    if op == "permutation":
        shape = [min(math.prod(shape), torch.iinfo(getattr(torch, dtype)).max + 1)]
    return {"op": op, "shape": shape, "dtype": dtype, "attrs": attributes(op, dtype, rng)}


def random_request(engine: str, rng: random.Random) -> Request:
    request = {"engine": engine, **random_draw(rng, 300000)}
    request["seed"] = rng.getrandbits(rng.choice([4, 32, 64]))
    if request["op"] == "bernoulli" and rng.random() < 0.4:
        del request["shape"], request["attrs"]
        data = [rng.choice([0.0, 1.0, rng.random()]) for _ in range(rng.choice([1, 7, 40]))]
        request["x"] = {"dtype": rng.choice(["float32", "float64"]), "data": data}
    return request | earlier_draws(rng, random_draw)


def call_of(draw: Request) -> str:
    dtype = f"torch.{draw['dtype']}"
    if x := draw.get("x"):
        return f"torch.bernoulli(torch.tensor({x['data']}, dtype=torch.{x['dtype']})).to({dtype})"
    return CALLS[draw["op"]].format(
        empty=f"torch.empty({draw['shape']}, dtype={dtype})",
        shape=draw["shape"],
        dtype=dtype,
        p_dtype=dtype if draw["dtype"] in FLOATS else "torch.float32",
        **draw.get("attrs", {}),
    )


def run(request: Request) -> tuple[bytes, str]:
    steps = [f"torch.manual_seed({request['seed']})"]
    for draw in request.get("after", []):
        steps.append(f"[{call_of(draw)} for _ in range({draw.get('repeat', 1)})]")
    steps.append(call_of(request))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "mean is more than 2 std")
        results = [eval(step, {"torch": torch, "inf": math.inf}) for step in steps]
    flat = results[-1].flatten()
    return flat.view(torch.uint8).numpy().tobytes() if flat.numel() else b"", "; ".join(steps)


def source(request: Request) -> str:
    text = f"torch {torch.__version__.split('+')[0]} x86-64 AVX2"
    draws = [request, *request.get("after", [])]
    if any("normal" in draw["op"] for draw in draws):
        return f"{text}, {' '.join(platform.libc_ver())}"
    return text
