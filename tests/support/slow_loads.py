"""Accepted requests whose bytes each take very long to make."""

from typing import Any

CUDA = {"engine": "torch-cuda", "device": "A100"}
ROUNDS = {**CUDA, "op": "truncated_normal", "low": 0, "high": 0.85}
OFFSETS = {"op": "offsets", "total": str(2**62)}
FIRST_ROWS = [{"where": {"band": [-i, "inf"]}, "value": i} for i in range(8)]
LENGTHS = {**OFFSETS, "shape": [2**28], "dtype": "int64"}

SLOW_LOADS: dict[str, dict[str, Any]] = {
    "cuda column": {**CUDA, "op": "normal", "shape": [2**26, 10**10 + 1], "slice": ":,5"},
    "cuda rounds in a column": {
        **ROUNDS,
        "shape": [2**27, 2**33 - 1],
        "slice": ":,5",
        "cast": "float8_e4m3fn",
    },
    "cuda rounds": {**ROUNDS, "dtype": "float16", "shape": [2**30]},
    "cuda transposed": {**ROUNDS, "shape": [2**27, 2**33 - 1], "transpose": [1, 0], "slice": "5"},
    "cuda symmetric": {**ROUNDS, "shape": [2**30 - 1] * 2, "symmetric": True, "slice": "5"},
    "mindspore transposed": {
        "engine": "mindspore",
        "op": "truncated_normal",
        "seed": 1,
        "shape": [2**26, 9],
        "transpose": [1, 0],
    },
    "permutation column": {
        "op": "permutation",
        "shape": [2**28, 200],
        "dtype": "uint8",
        "slice": ":,5",
    },
    "permutation column of nibbles": {
        "op": "permutation",
        "shape": [2**29, 16],
        "dtype": "uint4",
        "slice": ":,5",
    },
    "offsets": LENGTHS,
    "patches of permutations": {
        "op": "constant",
        "value": 0,
        "dtype": "int16",
        "shape": [2**28, 1000],
        "slice": ":,5",
        "patches": [{"where": {}, "op": "permutation"}] * 8,
    },
    "patches beyond offsets": {
        "op": "bits",
        "dtype": "uint8",
        "shape": [2**28, 2],
        "patches": [{"where": {"beyond": LENGTHS}, "value": 0}] * 8,
    },
    "numpy column with patches": {
        "engine": "numpy",
        "op": "uniform",
        "shape": [2**28, 2],
        "slice": ":,1",
        "cast": "float8_e4m3fn",
        "patches": FIRST_ROWS,
    },
    "python normals": {"engine": "python", "op": "normal", "shape": [2**29], "cast": "float8_e5m2"},
    "torch rounds": {
        "engine": "torch",
        "op": "truncated_normal",
        "low": 2,
        "high": 6,
        "shape": [2**22],
    },
}
