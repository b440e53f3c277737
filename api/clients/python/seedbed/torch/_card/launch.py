"""From a recipe and a tensor's strides to launches of the kernel.

A launch covers sheets of rows, each row a run of neighbours in the stream. A run has a slot for
each block of Philox that it may touch."""

import itertools
import json
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import torch

from ..._source import OpenTensor

SLOTS = 512  # of one program, on Triton's 4 warps
MOST_SLOTS = SLOTS << 22  # of one launch, since AMD's cards count its threads in 32 bits
ENCODED = {torch.float32: "float32", torch.bfloat16: "bfloat16", torch.float16: "float16"}

Recipe = dict[str, Any]


class Axis(NamedTuple):
    length: int
    source: int  # the stride in the stream
    step: int  # and in the tensor


class Variant(NamedTuple):
    """All that decides which machine code runs."""

    kernel: str
    dtype: Any
    flat: bool  # one run, which begins at a block and lies in one aligned piece

    def constants(self) -> dict[str, Any]:
        size = self.dtype.itemsize
        return {
            "KERNEL": self.kernel,
            "DTYPE": ENCODED.get(self.dtype, "other"),
            "SIZE": size,
            "LANES": lanes_of(self.kernel, size),
            "FLAT": self.flat,
            "SLOTS": SLOTS,
        }


def recipe_of(result: OpenTensor) -> Recipe:
    """Empty if no kernel makes the result."""
    return dict(json.loads(result.recipe() or "{}"))


def lanes_of(kernel: str, size: int) -> int:
    """The elements that one block makes."""
    return 16 // size if kernel == "bits" else 4


def axes_of(recipe: Recipe, tensor: Any) -> tuple[int, list[Axis]]:
    """The first element's index in the stream; and the run, and then the rest, longest first."""
    steps = [step for size, step in zip(tensor.shape, tensor.stride(), strict=True) if size > 1]
    first, source, axes = 0, 1, [Axis(1, 1, 1)]
    for axis in reversed(recipe["axes"]):
        first += axis["start"] * source
        if (length := axis["length"]) > 1:
            inner, step = axes[-1], steps.pop()
            if inner.length == source == 1:
                axes[-1] = Axis(length, 1, step)
            elif (source, step) == (inner.length * inner.source, inner.length * inner.step):
                axes[-1] = Axis(length * inner.length, inner.source, inner.step)
            else:
                axes.append(Axis(length, source, step))
        source *= axis["size"]
    return first, [axes[0], *sorted(axes[1:], reverse=True)]


class Job:
    """The filling of one tensor, which is not empty."""

    def __init__(self, recipe: Recipe, tensor: Any) -> None:
        self.recipe, self.tensor = recipe, tensor
        self.first, self.axes = axes_of(recipe, tensor)
        self.lanes = lanes_of(recipe["kernel"], tensor.element_size())
        is_aligned = self.first % self.lanes == 0 and tensor.data_ptr() % 16 == 0
        is_flat = is_aligned and len(self.axes) == 1 and self.axes[0].step == 1
        self.variant = Variant(recipe["kernel"], tensor.dtype, is_flat)

    def places(self) -> Iterator[dict[str, int]]:
        """The kernel's arguments of that name, for each launch."""
        run, rows, sheets = [*self.axes, Axis(1, 0, 0), Axis(1, 0, 0)][:3]
        others = self.axes[3:]
        # How far into a block a run may begin.
        grain = math.gcd(self.lanes, *(axis.source for axis in self.axes[1:]))
        slots = -(-(self.lanes - grain + self.first % grain + run.length) // self.lanes)
        total = slots * rows.length * sheets.length
        for index in itertools.product(*(range(axis.length) for axis in others)):
            source = sum(i * axis.source for i, axis in zip(index, others, strict=True))
            step = sum(i * axis.step for i, axis in zip(index, others, strict=True))
            for begin in range(0, total, MOST_SLOTS):
                yield {
                    "address": self.tensor.data_ptr() + step * self.tensor.element_size(),
                    "first": self.first + source,
                    "begin": begin,
                    "end": min(begin + MOST_SLOTS, total),
                    "run": run.length,
                    "step": run.step,
                    "slots": slots,
                    "rows": rows.length,
                    "row_source": rows.source,
                    "row_step": rows.step,
                    "sheet_source": sheets.source,
                    "sheet_step": sheets.step,
                }

    def run(self) -> None:
        from .kernel import NUMBERS, draw  # Triton is slow to load, and may be absent.

        fixed = dict.fromkeys(NUMBERS, 0) | self.recipe["numbers"] | self.variant.constants()
        with torch.cuda.device_of(self.tensor):
            for place in self.places():
                programs = -(-(place["end"] - place["begin"]) // SLOTS)
                draw[(programs,)](**fixed, **place, enable_fp_fusion=False)
