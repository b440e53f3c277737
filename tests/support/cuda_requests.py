"""Random requests for torch-cuda, to hold against the NumPy reference or against a real card."""

import random
from typing import Any

Request = dict[str, Any]

FLOATS = ["float32", "float64", "float16", "bfloat16"]
INTEGERS = ["int8", "int16", "int32", "int64", "uint8"]
DTYPES = {
    "uniform": FLOATS,
    "normal": FLOATS,
    "log_normal": FLOATS,
    "truncated_normal": FLOATS,
    "exponential": FLOATS,
    "dropout_mask": FLOATS,
    "bernoulli": [*FLOATS, *INTEGERS, "uint16", "uint32", "uint64", "bool"],
    "bernoulli_scalar": [*FLOATS, *INTEGERS, "bool"],
    "randint": [*FLOATS, *INTEGERS, "uint16", "uint32", "uint64", "bool"],
    "permutation": [*FLOATS, *INTEGERS],
    "multinomial": ["int64"],
}
PRECISIONS = {"float32": 24, "float64": 53, "float16": 11, "bfloat16": 8}
# The bits that torch.randperm sorts by fill an int32 key from the first size to the second.
KEY_EDGES = [21272, 21273, 30083, 30084]


def integer_range(dtype: str) -> range:
    """The integers that the dtype holds with none missing, and that fit int64."""
    if dtype in PRECISIONS:
        return range(-(2 ** PRECISIONS[dtype]), 2 ** PRECISIONS[dtype])
    bits = 1 if dtype == "bool" else int(dtype.partition("int")[2])
    least = -(2 ** (bits - 1)) if dtype.startswith("int") else 0
    return range(least, min(least + 2**bits, 2**63 - 1))


def attributes(op: str, dtype: str, rng: random.Random, is_last: bool) -> Request:
    mean, std = rng.choice([0.0, rng.uniform(-5, 5)]), rng.choice([1.0, rng.uniform(0.01, 3)])
    if op == "uniform":
        width = rng.choice([1, 0, std, abs(mean) / 2 ** (PRECISIONS[dtype] - 2), 1e-42, 3e4])
        low = rng.choice([mean, mean, -width])
        return {"low": low, "high": low + width}
    if op == "normal":
        return {"mean": mean, "std": rng.choice([std, std, 0.0, 1e-42, 3e38])}
    if op == "log_normal":
        far = -720.0 if dtype == "float64" else -90.0
        return {"mean": rng.choice([mean, mean, far]), "std": rng.choice([std, std, 40.0, 400.0])}
    if op == "truncated_normal":
        low, high = rng.choice(
            [(-2, 2), (0, 1e9), (-0.5, 0.6), (-50, 50)] if is_last else [(-9, 9)]
        )
        std += 0.5
        return {"low": mean + low * std, "high": mean + high * std, "mean": mean, "std": std}
    if op == "exponential":
        return {"rate": rng.choice([1.0, std, 1e-5, 1e37])}
    if op == "randint":
        held = integer_range(dtype)
        span = held.stop - held.start
        size = min(span, rng.choice([10, 2**28 - 1, 2**28, 2**32, span, rng.randint(1, span)]))
        low = held.start + rng.randint(0, span - size)
        return {"low": low, "high": low + size}
    if op == "permutation":
        return {}
    return {"p": rng.choice([0.0, 1.0, 0.1, rng.random(), rng.random(), rng.random()])}


def random_draw(op: str, dtype: str, capacity: int, rng: random.Random, is_last: bool) -> Request:
    draw: Request = {"op": op, "dtype": dtype}
    if op == "multinomial" or (op == "bernoulli" and is_last and rng.random() < 0.4):
        categories = rng.choice([1, 7, 300])
        rows = [[rng.random() for _ in range(categories)] for _ in range(rng.choice([1, 5]))]
        attrs = {"samples": 1, "replacement": rng.random() < 0.5} if op == "multinomial" else {}
        return draw | {"x": {"dtype": rng.choice(FLOATS[:2]), "data": rows}, "attrs": attrs}
    near_a_stride = capacity * rng.choice([1, 2, 4, 5, 8]) + rng.choice([-2, -1, 0, 1, 4, 8])
    n = rng.choice([rng.randint(1, 40), rng.randint(1, 9 * capacity), near_a_stride])
    if op == "permutation":
        n = min(rng.choice([n % 5000 + 1, rng.choice(KEY_EDGES)]), integer_range(dtype).stop)
    n = n if is_last or rng.random() < 0.9 else 0
    return draw | {"shape": [n], "attrs": attributes(op, dtype, rng, is_last)}


def random_request(op: str, dtype: str, device: dict[str, int], rng: random.Random) -> Request:
    capacity = device["multiprocessors"] * 256 * (device["threads"] // 256)
    request = random_draw(op, dtype, capacity, rng, True)
    request |= {"engine": "torch-cuda", "device": device}
    request["seed"] = rng.getrandbits(rng.choice([4, 32, 64]))
    if rng.random() < 0.3:
        request["offset"] = 4 * rng.choice([rng.randint(1, 99), 2**32 - 1, rng.getrandbits(60)])
    for earlier_op in rng.choices(list(DTYPES), k=rng.choice([0, 1, 2, 4])):
        earlier = random_draw(earlier_op, rng.choice(DTYPES[earlier_op]), capacity, rng, False)
        request.setdefault("after", []).append(earlier | {"repeat": rng.choice([1, 1, 3])})
    return request
