"""Before a kernel's first use on a card, it must give the CPU's bytes there."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import torch

from ..._answer import SeedbedError
from ..._default import default_source
from ..._request import array_request
from ..._source import OpenTensor
from .launch import Job, Variant, recipe_of

# For each kernel, its op and attributes that show fusing, flushed subnormals and overflow. A trial
# takes those that the dtype allows.
TRIALS: dict[str, tuple[str, list[dict[str, float]]]] = {
    "bits": ("bits", [{}]),
    "bernoulli": ("bernoulli", [{"p": 0.3}, {"p": 0.7}]),
    "randint": (
        "randint",
        [
            {"low": low, "high": high}
            for low, high in [(0, 2), (3, 101), (-99, 101), (7, 2**31 - 9), (0, 2**32)]
        ],
    ),
    "wide_randint": ("randint", [{"low": 5, "high": 3**39}, {"low": -(2**63), "high": 2**63}]),
    "uniform": ("uniform", [{"low": -0.3, "high": 1.9}, {"high": 1e-4}, {"high": 2e-38}]),
    "normal": ("normal", [{"mean": 0.1, "std": 1.7}, {"std": 1e-5}, {"std": 1e-38}, {"std": 3e38}]),
    "log_normal": ("log_normal", [{"mean": 0.1, "std": 1.7}, {"std": 50}]),
    "truncated": ("truncated_normal", [{"mean": 0.1, "std": 0.7, "high": 9}, {"std": 1e-38}]),
    "wide_truncated": (
        "truncated_normal",
        [
            {"low": 0.9, "high": 9, "std": 0.9},
            {"low": 7, "high": 9},
            {"low": 0, "high": 2e-38, "std": 1e-37},
        ],
    ),
    "from_bound": ("truncated_normal", [{"low": 0, "high": 9, "mean": -40, "std": 1.1}]),
}
# Every word of the key and the counter is in use, and a counter carries.
SEEDS = {"seed": 0xC3A5C85C97CB3127, "seed2": 0x9AE16A3B2F90404F}
FLAT = {"shape": 2**50, "slice": f"{2**44 - 2**14}:{2**44 + 2**14 + 3}"}
RAGGED = {"shape": (2**20, 2**20 + 1, 1001), "slice": "77:80,5:18,3:840"}
UNTOUCHED = 0x5A


def requests_for(variant: Variant) -> Iterator[OpenTensor]:
    op, choices = TRIALS[variant.kernel]
    for attrs in choices:
        fields = {"op": op, "dtype": variant.dtype, **attrs, **SEEDS}
        with suppress(SeedbedError):
            yield default_source()._open(array_request(fields | (FLAT if variant.flat else RAGGED)))


def agrees(variant: Variant, result: OpenTensor, device: Any) -> bool:
    """Also about the bytes on either side, which must stay."""
    size = torch.Size(result.shape).numel() * variant.dtype.itemsize
    margin = bytes([UNTOUCHED]) * 256
    memory = torch.full((size + 2 * len(margin),), UNTOUCHED, dtype=torch.uint8, device=device)
    tensor = memory[len(margin) : -len(margin)].view(variant.dtype).view(result.shape)
    job = Job(recipe_of(result), tensor)
    job.run()
    expected = margin + result.read(0, size) + margin
    return job.variant == variant and memory.cpu().numpy().tobytes() == expected


def fault_of(variant: Variant, device: Any) -> str | None:
    try:
        verdicts = [agrees(variant, result, device) for result in requests_for(variant)]
    except torch.cuda.OutOfMemoryError:
        raise
    except Exception as error:  # Triton's failures have no one type.
        return f"cannot run ({type(error).__name__}: {error})"
    return None if verdicts and all(verdicts) else "differs from the CPU"
