"""The real PyTorch, for the torch engine. torch26_oracle.py runs the same under PyTorch 2.6."""

import math
import platform
import random
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from cast_cases import FRACTION_BITS, edge_draw, patched
from oracles import LackingError, Request
from sequences import earlier_draws, integer_bounds, odd_shape
from step_cases import stepped

ENGINES = ("torch",)
VERSION = str(torch.__version__)
RELEASE = tuple(map(int, VERSION.split(".")[:2]))

FLOATS = ["float32", "float32", "float64", "float16", "bfloat16"]
SIGNED = ["int8", "int16", "int32", "int64"]
INTEGERS = [*SIGNED, "uint8", "uint16", "uint32", "uint64", "bool"]
DTYPES = {
    "uniform": FLOATS,
    "normal": [*FLOATS, "complex64", "complex128"],
    "standard_normal": FLOATS,
    "log_normal": FLOATS,
    "truncated_normal": FLOATS,
    "truncated_normal_erfinv": FLOATS[:3],
    "bernoulli": FLOATS * 2 + INTEGERS,
    "bernoulli_scalar": [*FLOATS, *SIGNED, "uint8", "bool"],
    "dropout_mask": FLOATS,
    "exponential": FLOATS,
    "multinomial": ["int64"],
    "randint": [*INTEGERS, *FLOATS[1:], "int32", "int64", "int64"],
    "random_": [*SIGNED, *FLOATS[1:], "uint8", "bool", "int32", "int32"],
    "permutation": [*SIGNED, *FLOATS[1:], "uint8", "int64"],
}
OFFERED_FROM = {"truncated_normal": (2, 12), "exponential": (2, 7)}
OFFERED = [op for op in DTYPES if OFFERED_FROM.get(op, RELEASE) <= RELEASE]
TAKE_STRIDED = ("normal", "standard_normal", "truncated_normal")
NEED_LIBM = ("normal", "exponential", "multinomial")
CALLS = {
    "uniform": "{empty}.uniform_({low}, {high})",
    "normal": "{empty}.normal_({mean}, {std})",
    "standard_normal": "torch.randn_like({empty})",
    "log_normal": "{empty}.log_normal_({mean}, {std})",
    "truncated_normal": "torch.nn.init.trunc_normal_({empty}, {mean}, {std}, {low}, {high})",
    "truncated_normal_erfinv": "by_erfinv({empty}, {mean}, {std}, {low}, {high})",
    "bernoulli": "torch.bernoulli(torch.full({shape}, {p}, dtype={p_dtype})).to({dtype})",
    "bernoulli_scalar": "{empty}.bernoulli_({p})",
    "dropout_mask": "torch.nn.functional.dropout({empty}.fill_(1), {p}).ne(0).to({dtype})",
    "exponential": "{empty}.exponential_({rate})",
    "multinomial": "torch.multinomial({x}, {samples}, {replacement})",
    "randint": "torch.randint({low}, {high}, {shape}, dtype={dtype})",
    "random_": "{empty}.random_()",
    "permutation": "torch.randperm({shape[0]}, dtype={dtype})",
}


@contextmanager
def noticing_lacks() -> Iterator[None]:
    try:
        yield
    except (AttributeError, RuntimeError) as error:
        if not re.search(
            r"'torch' has no attribute '(uint|float8)|not implemented for", str(error)
        ):
            raise
        raise LackingError from error


def by_erfinv(tensor: Any, mean: float, std: float, low: float, high: float) -> Any:
    """PyTorch's own where it has that method, and else the same kernels, as timm calls them."""
    if RELEASE < (2, 12):
        return torch.nn.init.trunc_normal_(tensor, mean, std, low, high)
    ends = [2 * ((1 + math.erf((end - mean) / std / 2**0.5)) / 2) - 1 for end in (low, high)]
    return tensor.uniform_(*ends).erfinv_().mul_(std * 2**0.5).add_(mean).clamp_(low, high)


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


def exact_integers(dtype: str) -> int:
    """The dtype holds every integer from 0 to this."""
    if dtype in FLOATS:
        return int(2 / torch.finfo(getattr(torch, dtype)).eps)
    return int(torch.iinfo(getattr(torch, dtype)).max)


def randint_bounds(dtype: str, rng: random.Random) -> dict[str, int]:
    if dtype in FLOATS:
        most = min(exact_integers(dtype), 2 ** rng.choice([3, 27, 28, 31, 32, 53, 53]))
        low = rng.choice([0, -most, rng.randint(-most, most)])
        return {"low": low, "high": rng.choice([most, rng.randint(low, most)]) + 1}
    if dtype == "int64" and rng.random() < 0.2:
        return {"low": rng.choice([0, 0, 5, -(2**63), -7, 2**63 - 9]), "high": 2**63}
    return integer_bounds(dtype, rng, highest=2**63 - 1)


def weighted_draw(rng: random.Random, largest: int) -> Request:
    """Zeros and subnormal weights make ties, whose order is the hardest part to match."""
    dtype = rng.choice(["float32", "float32", "float64"])
    length = rng.choice([1, 2, 5, 40, 130, rng.randint(1, largest // 100)])
    zeros, scale = rng.choice([0, 0, 0.3, 0.95]), rng.choice([1, 1, 1e-43, 3e38])
    rows = [
        [0 if rng.random() < zeros else rng.randint(1, 64) / 64 * scale for _ in range(length)]
        for _ in range(rng.choice([1, 1, 3]))
    ]
    for row in rows:
        row[rng.randrange(length)] = scale
    data = torch.tensor(rows, dtype=getattr(torch, dtype)).squeeze(0).tolist()
    attrs: dict[str, Any] = {"samples": rng.choice([2, 1500]), "replacement": True}
    if RELEASE >= (2, 7) and rng.random() < 0.8:
        samples = rng.choice([1, min(2, length), rng.randint(1, length), length])
        attrs = {"samples": samples, "replacement": rng.random() < 0.3}
    x = {"dtype": dtype, "data": data}
    return {"op": "multinomial", "dtype": "int64", "x": x, "attrs": attrs}


def attributes(op: str, dtype: str, rng: random.Random) -> dict[str, Any]:
    if op == "uniform":
        return dict(zip(("low", "high"), interval(dtype, rng), strict=True))
    if op in ("normal", "log_normal"):
        mean = rng.choice([0.0, rng.uniform(-5, 5), rng.choice([-0.0, 1e39, -math.inf, 6e4])])
        edges = [1e-42, 1e-7, 3e38, 300.0] + ([0.0] if op == "normal" else [])
        return {"mean": mean, "std": rng.choice([1.0, rng.uniform(0.01, 3), rng.choice(edges)])}
    if op == "truncated_normal":
        return truncation(rng)
    if op == "truncated_normal_erfinv":
        return {"low": -2.0, "high": 2.0, "mean": 0.0, "std": rng.choice([0.02, 1.0])}
    if op == "exponential":
        return {"rate": rng.choice([1.0, rng.uniform(0.01, 9), rng.choice([1e-39, 1e7, math.inf])])}
    if op in ("bernoulli", "bernoulli_scalar", "dropout_mask"):
        return {"p": rng.choice([0.0, 1.0, 0.5, 1e-3, rng.random(), rng.random()])}
    if op == "randint":
        return randint_bounds(dtype, rng)
    return {}


def random_draw(rng: random.Random, largest: int) -> Request:
    op = rng.choice(OFFERED)
    if op == "multinomial":
        return weighted_draw(rng, largest)
    dtype = rng.choice(DTYPES[op])
    shape = odd_shape(rng, min(largest, 20000) if op == "truncated_normal" else largest)
    attrs = attributes(op, dtype, rng)
    if RELEASE < (2, 13) and op.endswith("normal") and "std" in attrs and dtype.endswith("16"):
        attrs["std"] = min(attrs["std"], 300.0)  # more can give NaNs, and is refused
    if op == "permutation":
        shape = [min(math.prod(shape), exact_integers(dtype) + 1)]
    if op in TAKE_STRIDED and rng.random() < 0.2:
        shape, attrs["strided"] = [rng.randint(2, 40), rng.randint(2, 40)], True
    return {"op": op, "shape": shape, "dtype": dtype, "attrs": attrs}


@noticing_lacks()
def random_request(engine: str, rng: random.Random) -> Request:
    request = {"engine": engine, **random_draw(rng, 300000)}
    if request["op"] == "truncated_normal_erfinv":  # Only where it leaves the generator is exact.
        return random_request(engine, rng)
    if rng.random() < 0.1:
        request = {"engine": engine, **edge_draw(rng, FLOATS, [*FRACTION_BITS, "float64", "bool"])}
    request["seed"] = rng.getrandbits(rng.choice([4, 32, 64]))
    if request["op"] == "bernoulli" and rng.random() < 0.4:
        del request["shape"], request["attrs"]
        data = [rng.choice([0.0, 1.0, rng.random()]) for _ in range(rng.choice([1, 7, 40]))]
        request["x"] = {"dtype": rng.choice(["float32", "float64"]), "data": data}
    if rng.random() < 0.3:
        request["offset"] = rng.choice([1, 623, 624, round(9_000_000 ** rng.random())])
    return request | earlier_draws(rng, random_draw)


def call_of(draw: Request) -> str:
    op, attrs, dtype = draw["op"], draw.get("attrs", {}), f"torch.{draw['dtype']}"
    x = "torch.tensor({data}, dtype=torch.{dtype})".format(**draw["x"]) if "x" in draw else None
    # Its memory is in the order of the request's shape, but it is not contiguous.
    turn = ".mT" if attrs.get("strided") else ""
    empty = f"torch.empty({draw.get('shape')}, dtype={dtype}){turn}"
    if op == "bernoulli" and x:
        return f"torch.bernoulli({x}).to({dtype})"
    if op == "randint" and attrs["high"] == 2**63:
        return f"{empty}.random_({attrs['low']}, None)" if attrs["low"] else f"{empty}.random_()"
    p_dtype = dtype if draw["dtype"] in FLOATS else "torch.float32"
    parts = {"empty": empty, "x": x, "shape": draw.get("shape"), "dtype": dtype, "p_dtype": p_dtype}
    return CALLS[op].format(**parts, **attrs) + turn


@noticing_lacks()
def run(request: Request) -> tuple[bytes, str]:
    steps = [f"torch.manual_seed({request['seed']})"]
    if "offset" in request:
        steps.append(f"torch.rand({request['offset']})")
    for draw in request.get("after", []):
        steps.append(f"[{call_of(draw)} for _ in range({draw.get('repeat', 1)})]")
    call = stepped(call_of(request), request)
    if "patches" in request:
        call = f"patched({call}, request)"
    steps.append(f"{call}.to(torch.{request['cast']})" if "cast" in request else call)
    names = {"torch": torch, "inf": math.inf, "patched": patched, "request": request}
    names["by_erfinv"] = by_erfinv
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "mean is more than 2 std")
        results = [eval(step, names) for step in steps]
    flat = (torch.view_as_real(results[-1]) if results[-1].is_complex() else results[-1]).flatten()
    return flat.view(torch.uint8).numpy().tobytes() if flat.numel() else b"", "; ".join(steps)


def source(request: Request) -> str:
    text = f"torch {torch.__version__.split('+')[0]} x86-64 AVX2"
    draws = [request, *request.get("after", [])]
    if any(draw["op"].endswith(NEED_LIBM) for draw in draws):
        return f"{text}, {' '.join(platform.libc_ver())}"
    return text
