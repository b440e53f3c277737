"""Where the draws of seedbed.torch.use stand, kept inside the state of a PyTorch CPU generator.

So all that seeds, saves or restores a generator does the same to them. A state is the bytes of
get_state(), which a stream changes in place.
"""

import struct
from collections import OrderedDict
from typing import Any, Protocol

import numpy as np

from ._recorder.notes import Mark
from ._recorder.places import BLOCK_WORDS, CannotGiveError, Places
from ._request import Fields, Request, with_numbers
from ._source import FrameworkDraws, Source, Writer

# A slot for a waiting float32 normal, and its flag. PyTorch saves and restores it and clears it on
# seeding, but makes its normals in float64 and so never uses it. It holds a count instead.
COUNT, COUNT_AT = struct.Struct("<I?"), 5048
SEED = struct.Struct("<Q")
# The words left, whether it is seeded, and the words used; the block; the waiting normal.
PROGRESS, PROGRESS_AT = struct.Struct("<iiQ"), 8
BLOCK_AT = 24
SPARE, SPARE_AT = struct.Struct("<d8xi"), 5024

WORDS_PER_STEP = 4  # a card's offset counts words, and moves by whole blocks

# A state does not say which block of its seed's stream it holds, and a search is slow. So the
# numbers are kept, by the seed and the block's first two words.
BLOCK_NAME = struct.Struct("<Q16xQQ")
_numbers: OrderedDict[tuple[int, ...], int] = OrderedDict()
MOST_KNOWN_BLOCKS = 2**16


def counted_place(state: memoryview) -> tuple[int, int]:
    """The seed, and how far a counter-based engine has gone since."""
    count, is_set = COUNT.unpack_from(state, COUNT_AT)
    return SEED.unpack_from(state)[0], count if is_set else 0


def set_counted_place(state: memoryview, seed: int, count: int) -> None:
    if not 0 <= count < 2**32:
        raise CannotGiveError("one seeding lasts for 2^32 steps of the generator; seed it again")
    SEED.pack_into(state, 0, seed % 2**64)
    COUNT.pack_into(state, COUNT_AT, count, count > 0)


class Stream(Protocol):
    def draw(self, state: memoryview, request: Request, write: Writer) -> Fields:
        """Gives `write` the draw that begins at `state`, and moves that past it. Returns the
        fields that it added to the request."""


class OwnStream:
    """Under `philox` and `ars`, each draw has the next seed2."""

    def __init__(self, source: Source, first: int) -> None:
        self._source, self._first = source, first

    def draw(self, state: memoryview, request: Request, write: Writer) -> Fields:
        seed, count = counted_place(state)
        place = {"seed": seed, "seed2": (self._first + count) % 2**64}
        set_counted_place(state, seed, count + 1)
        write(self._source._open(with_numbers(request, place)))
        return place


class CardStream:
    def __init__(self, source: Source) -> None:
        self._draws = source._draws()

    def draw(self, state: memoryview, request: Request, write: Writer) -> Fields:
        seed, count = counted_place(state)
        place = {"seed": seed, "offset": count * WORDS_PER_STEP}
        end = self._draws.fill(with_numbers(request, place), write).position()
        set_counted_place(state, seed, int(end["offset"]) // WORDS_PER_STEP)
        return place


class Twister:
    """Under the engine `torch`. It leaves the state as PyTorch's own kernel would."""

    def __init__(self, source: Source) -> None:
        self._source = source
        # Going on from the last draw saves a jump.
        self._last: tuple[bytes, Fields, FrameworkDraws] = b"", {}, source._draws()

    def draw(self, state: memoryview, request: Request, write: Writer) -> Fields:
        last_state, place, draws = self._last
        if state.tobytes() == last_state:
            moved = draws.fill(with_numbers(request, {"seed": place["seed"]}), write)
        else:
            place = self._place(state)
            moved = self._source._draws().fill(with_numbers(request, place), write)
        end = moved.position()
        offset, spare = int(end["offset"]), end.get("spare")  # a server writes the first as text
        if offset:
            number, before = divmod(offset - 1, BLOCK_WORDS)
            block = moved.block(number) or self._block(place["seed"], number)
            state[BLOCK_AT : BLOCK_AT + len(block)] = block
            PROGRESS.pack_into(state, PROGRESS_AT, BLOCK_WORDS - before, 1, before + 1)
            _numbers[BLOCK_NAME.unpack_from(state)] = number
            if len(_numbers) > MOST_KNOWN_BLOCKS:
                _numbers.popitem(last=False)
        SPARE.pack_into(state, SPARE_AT, 0 if spare is None else spare, spare is not None)
        after = {"seed": place["seed"], "offset": offset, "spare": spare}
        self._last = state.tobytes(), after, moved
        return place

    def _place(self, state: memoryview) -> Fields:
        mark = Mark.of(state)
        if not mark.used and SEED.unpack_from(state, BLOCK_AT)[0] != mark.seed % 2**32:
            raise CannotGiveError("the generator's state is not its seed's; seed it again")
        number = _numbers.get(BLOCK_NAME.unpack_from(state))
        if number is not None and mark.used:
            offset = number * BLOCK_WORDS + mark.used
        else:
            offset = Places([mark], lambda fields: self._source.tensor(**fields)).offset(mark)
        return {"seed": mark.seed, "offset": offset, "spare": mark.spare}

    def _block(self, seed: int, number: int) -> bytes:
        """From the block's outputs, by undoing their tempering."""
        place = {"engine": "torch", "seed": seed, "offset": number * BLOCK_WORDS}
        pairs = self._source.tensor("randint", BLOCK_WORDS // 2, low=-(2**63), high=2**63, **place)
        words: Any = pairs.astype(">i8").view(">u4").astype(np.uint32)
        words ^= words >> 18
        mixed = words = words ^ words << 15 & 0xEFC60000
        for _ in range(4):
            words = mixed ^ words << 7 & 0x9D2C5680
        return bytes((words ^ words >> 11 ^ words >> 22).astype("<u8"))
