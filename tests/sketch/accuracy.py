"""How often a sketch's estimate is off by more than a factor of 2: `make sketch-accuracy`."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import seedbed
from numpy.typing import NDArray

Array = NDArray[Any]
SIDE = 64


def dense(wrong: Array, chance: np.random.Generator) -> None:
    wrong += chance.normal(0, 1e-3, wrong.shape)


def single(wrong: Array, chance: np.random.Generator) -> None:
    wrong.flat[chance.integers(wrong.size)] += 1e-3


def swapped(wrong: Array, chance: np.random.Generator) -> None:
    places = chance.choice(wrong.size, 2, replace=False)
    wrong.flat[places] = wrong.flat[places[::-1]]


def ratios(spoil: Callable[[Array, np.random.Generator], None], trials: int) -> Array:
    """Of the estimate to the true error."""
    chance = np.random.default_rng(1)
    right = chance.normal(size=(SIDE, SIDE))
    sketch, found = seedbed.sketch(right), []
    for _ in range(trials):
        wrong = right.copy()
        spoil(wrong, chance)
        true = np.linalg.norm(wrong - right) / np.linalg.norm(right)
        found.append(seedbed.sketch_error(wrong, sketch) / true)
    return np.array(found)


if __name__ == "__main__":
    for kind in (dense, single, swapped):
        seen = ratios(kind, int(sys.argv[1]))
        off = np.count_nonzero((seen < 0.499) | (seen > 2))
        print(f"{kind.__name__}: {off} of {len(seen)}; from {seen.min():.2f} to {seen.max():.2f}")
