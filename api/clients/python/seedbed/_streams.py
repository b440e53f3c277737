"""Where the draws of seedbed.torch.use stand, kept inside the state of a PyTorch CPU generator.

So all that seeds, saves or restores a generator does the same to them. A state is the bytes of
get_state(), which these functions change in place.
"""

import struct
from collections import OrderedDict

import numpy as np

from ._answer import RawTensor
from ._arrays import as_array
from ._recorder.notes import Array, Draw, Mark, Request
from ._recorder.places import BLOCK_WORDS, CannotGiveError, Places
from ._source import Draws, Source

# A slot for a waiting float32 normal, and its flag. PyTorch saves and restores it and clears it on
# seeding, but makes its normals in float64 and so never uses it. It holds a count instead.
COUNT, COUNT_AT = struct.Struct("<I?"), 5048
SEED = struct.Struct("<Q")
# The words left, whether it is seeded, and the words used; the block; the waiting normal.
PROGRESS, PROGRESS_AT = struct.Struct("<iiQ"), 8
BLOCK_AT = 24
SPARE, SPARE_AT = struct.Struct("<d8xi"), 5024

NEXT_WORDS = {"op": "randint", "shape": BLOCK_WORDS // 2, "low": -(2**63), "high": 2**63}

# A state does not say which block of its seed's stream it holds, and a search is slow.
_numbers: OrderedDict[tuple[int, int], int] = OrderedDict()
MOST_KNOWN_BLOCKS = 2**16


def counted_place(state: Array) -> tuple[int, int]:
    """The seed, and how far a counter-based engine has gone since."""
    count, is_set = COUNT.unpack_from(state.data, COUNT_AT)
    return SEED.unpack_from(state.data)[0], count if is_set else 0


def set_counted_place(state: Array, seed: int, count: int) -> None:
    if not 0 <= count < 2**32:
        raise CannotGiveError("one seeding lasts for 2^32 steps of the generator; seed it again")
    SEED.pack_into(state.data, 0, seed % 2**64)
    COUNT.pack_into(state.data, COUNT_AT, count, count > 0)


def _untempered(words: Array) -> Array:
    words = words ^ words >> 18
    mixed = words = words ^ words << 15 & 0xEFC60000
    for _ in range(4):
        words = mixed ^ words << 7 & 0x9D2C5680
    return np.asarray(words ^ words >> 11 ^ words >> 22)


def _with_earlier(words: Array) -> Array:
    """Runs MT19937's recurrence backwards for 396 words, which is cheaper than a jump."""
    twisted = words[227:BLOCK_WORDS] ^ words[:397]
    odd = twisted >> 31
    joined = (twisted ^ odd * np.uint32(0x9908B0DF)) << 1 | odd
    return np.concatenate([joined[1:] & 0x80000000 | joined[:-1] & 0x7FFFFFFF, words])


class Twister:
    """Draws under the engine `torch`, and leaves the state as PyTorch's own kernel would."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._last: tuple[Mark, Draws] | None = None

    def place(self, state: Array) -> Request:
        mark = Mark.of(state)
        if not mark.used and SEED.unpack_from(state.data, BLOCK_AT)[0] != mark.seed % 2**32:
            raise CannotGiveError("the generator's state is not its seed's; seed it again")
        number = _numbers.get((mark.seed, mark.block))
        if number is not None and mark.used:
            offset = number * BLOCK_WORDS + mark.used
        else:
            sought = Draw("", mark, mark, None, 0, np.empty(0), 0)
            offset = Places([sought], lambda fields: self._source.tensor(**fields)).offset(mark)
        return {"seed": mark.seed, "offset": offset, "spare": mark.spare}

    def draw(self, state: Array, request: Request) -> RawTensor:
        """`request` has the fields of place()."""
        draws, fields = self._source._draws(), request
        if self._last and self._last[0] == Mark.of(state):  # which saves a jump
            draws, fields = self._last[1], request | {"offset": None, "spare": None}
        raw, moved = draws.draw(fields)
        end = moved.position()
        if offset := int(end["offset"]):  # a server writes it as text
            self._move(state, request, moved, offset)
        spare = end.get("spare")
        SPARE.pack_into(state.data, SPARE_AT, spare or 0, spare is not None)
        self._last = Mark.of(state), moved
        return raw

    def _move(self, state: Array, request: Request, moved: Draws, end: int) -> None:
        number, before = divmod(end - 1, BLOCK_WORDS)
        if number != (request["offset"] - 1) // BLOCK_WORDS:
            seeding = {name: request.get(name) for name in ("engine", "version", "seed")}
            pairs = as_array(moved.draw(seeding | NEXT_WORDS)[0])
            words = _untempered(pairs.astype(">i8").view(">u4").astype(np.uint32))
            while len(words) <= BLOCK_WORDS + before:
                words = _with_earlier(words)
            block = state[BLOCK_AT : BLOCK_AT + 8 * BLOCK_WORDS].view("<u8")
            block[:] = words[-BLOCK_WORDS - before - 1 : -before - 1]
        PROGRESS.pack_into(state.data, PROGRESS_AT, BLOCK_WORDS - before, 1, before + 1)
        _numbers[request["seed"], Mark.of(state).block] = number
        if len(_numbers) > MOST_KNOWN_BLOCKS:
            _numbers.popitem(last=False)
