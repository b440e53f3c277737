"""Measure how far truncated_normal_erfinv lies from PyTorch, and hold that to the stated bound."""

import json
import sys
from pathlib import Path

import numpy as np
from compare import ask, serving
from torch_oracle import VERSION, run

COUNT = 500_000
# As low, high, mean and std.
CASES = [(-2, 2, 0, 0.02), (-2, 2, 0, 1), (0, 3, 1.7, 0.3), (3, 5, 0, 1), (-9, 9, -0.1, 0.71)]


def is_within_bound(address: str, dtype: str, attrs: dict[str, float]) -> bool:
    request = {"engine": "torch", "version": VERSION, "op": "truncated_normal_erfinv", "seed": 1}
    request |= {"dtype": dtype, "shape": [COUNT], "attrs": attrs}
    theirs = np.frombuffer(run(request)[0], dtype)
    ours = np.frombuffer(ask(address, "/v1/tensor", request)[1], dtype)
    ulps = abs(ours - theirs) / np.spacing(np.maximum(abs(theirs), abs(theirs - attrs["mean"])))
    print(f"{dtype} {attrs}: {np.mean(ulps > 0):.3%} differ, by at most {ulps.max():.1f} ulp")
    return bool(ulps.max() <= json.loads(ask(address, "/v1/infer", request)[1])["ulp"])


def main() -> int:
    with serving(Path(sys.argv[1]), "auto") as address:
        results = [
            is_within_bound(
                address, dtype, dict(zip(("low", "high", "mean", "std"), case, strict=True))
            )
            for dtype in ("float32", "float64")
            for case in CASES
        ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
