"""Print which engines the installed PyTorch equals, for each row of the table in the manual.

A row matches if each of its draws does, and also the draw that follows each.
"""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
from compare import DEFAULT_BINARY, difference, serving
from oracles import Request
from torch_oracle import run

WIDE, HALF = ("float32", "float64"), ("float16", "bfloat16")
EVERY = WIDE + HALF


def draws(op: str, dtypes: Iterable[str], size: int = 5003, **attrs: Any) -> list[Request]:
    return [{"op": op, "shape": [size], "dtype": dtype, "attrs": attrs} for dtype in dtypes]


def truncated(dtypes: Iterable[str]) -> list[Request]:
    """By both of its methods."""
    rows = [draws("truncated_normal", dtypes, low=low, high=2, mean=0, std=1) for low in (-2, 1)]
    return rows[0] + rows[1]


def weighted(samples: int, replacement: bool) -> list[Request]:
    data = [[(row + column) % 17 for column in range(30)] for row in range(20)]
    draw = {"op": "multinomial", "attrs": {"samples": samples, "replacement": replacement}}
    return [draw | {"dtype": "int64", "x": {"dtype": dtype, "data": data}} for dtype in WIDE]


ROWS = {
    "uniform": draws("uniform", WIDE, low=10.1, high=250.7),
    "uniform that rounds to high": draws("uniform", ["float32"], low=1, high=1 + 2**-22),
    "uniform, 16 bits": draws("uniform", HALF, low=-1.3, high=2.7),
    "normal": draws("normal", WIDE, mean=1.7, std=0.3),
    "normal, float16": draws("normal", ["float16"], mean=1.7, std=0.3),
    "normal, bfloat16": draws("normal", ["bfloat16"], mean=1.7, std=0.3),
    "normal in pairs": draws("normal", EVERY, 15, mean=1.7, std=0.3),
    "log_normal": draws("log_normal", EVERY, mean=0.3, std=0.7),
    "truncated_normal": truncated(WIDE),
    "truncated_normal, 16 bits": truncated(HALF),
    "bernoulli": draws("bernoulli", EVERY, p=0.3),
    "bernoulli_scalar": draws("bernoulli_scalar", EVERY, p=0.3),
    "dropout_mask": draws("dropout_mask", EVERY, p=0.1),
    "exponential": draws("exponential", EVERY, rate=0.3),
    "multinomial, a race": weighted(1, False) + weighted(1, True) + weighted(30, False),
    "multinomial with replacement": weighted(50, True),
    "randint": draws("randint", ["int8", "int64", *EVERY], low=-3, high=100)
    + draws("randint", ["int64"], low=0, high=2**32)
    + draws("randint", ["int64"], low=0, high=2**63),
    "randint from 2^28 to 2^32": draws("randint", ["int32", "int64"], low=0, high=2**28),
    "permutation": draws("permutation", ["int64", *WIDE], 100003),
}


def verdict(address: str, row: list[Request]) -> str:
    probe = {"op": "uniform", "shape": [4], "dtype": "float32", "attrs": {"low": 0, "high": 1}}
    answers = []
    for draw in row:
        for request in (draw | {"seed": 3}, probe | {"seed": 3, "after": [draw]}):
            try:
                answers.append((request, run(request)[0]))
            except RuntimeError as error:
                if "not implemented for" not in str(error):  # older releases lack some dtypes
                    raise
    engines = [
        engine
        for engine in ("torch", "torch-2.6")
        if not any(difference(address, r | {"engine": engine}, data) for r, data in answers)
    ]
    return ", ".join(engines) if answers and engines else "neither"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    with serving(parser.parse_args().binary, "auto") as address:
        for name, row in ROWS.items():
            print(f"{torch.__version__}\t{name}\t{verdict(address, row)}")


if __name__ == "__main__":
    main()
