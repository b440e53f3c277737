"""From marks to the fields `seed`, `offset` and `spare`, by searching the seed's own stream."""

from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np

from .._request import Fields
from .notes import Array, Mark

BLOCK_WORDS = 624
# The search gives up this many words beyond the last mark that it met.
SEARCHED_WORDS = 2**33
FIRST_STRETCH_BLOCKS, LONGEST_STRETCH_BLOCKS = 2**8, 2**18


class CannotGiveError(Exception):
    """Its text is the reason, and completes a sentence that begins with the tensor's name."""


class Places:
    """Where each of some marks lies. `tensor` answers a request."""

    def __init__(self, marks: Iterable[Mark], tensor: Callable[[Fields], Array]) -> None:
        self._tensor = tensor
        self._marks: dict[int, list[Mark]] = defaultdict(list)
        for mark in marks:
            self._marks[mark.seed].append(mark)
        self._blocks: dict[int, dict[int, int]] = {}

    def offset(self, mark: Mark) -> int:
        if mark.used == 0:
            return 0
        if mark.seed not in self._blocks:
            self._blocks[mark.seed] = self._number_blocks(mark.seed)
        if mark.block not in self._blocks[mark.seed]:
            raise CannotGiveError(
                f"drawn more than {SEARCHED_WORDS:,} words after seeding, or from a state that no "
                "seed leads to; seed inside the recording"
            )
        return self._blocks[mark.seed][mark.block] * BLOCK_WORDS + mark.used

    def fields(self, mark: Mark) -> Fields:
        return {"seed": mark.seed, "offset": self.offset(mark), "spare": mark.spare}

    def _number_blocks(self, seed: int) -> dict[int, int]:
        sought = {mark.block for mark in self._marks[seed] if mark.used}
        numbers: dict[int, int] = {}
        first, last_met, stretch = 0, 0, FIRST_STRETCH_BLOCKS
        while len(numbers) < len(sought) and (first - last_met) * BLOCK_WORDS < SEARCHED_WORDS:
            request = {"engine": "torch", "seed": seed, "offset": first * BLOCK_WORDS}
            request |= {"op": "randint", "high": 2**63, "shape": [stretch, BLOCK_WORDS // 2]}
            starts = self._tensor(request | {"slice": ":,0"}).ravel()
            for index in np.flatnonzero(np.isin(starts, list(sought))):
                last_met = numbers[int(starts[index])] = first + int(index)
            first += stretch
            stretch = min(2 * stretch, LONGEST_STRETCH_BLOCKS)
        return numbers


def gap(words: int) -> list[Fields]:
    """Draws that pass over some words."""
    return [{"op": "uniform", "shape": [words]}] if words else []
