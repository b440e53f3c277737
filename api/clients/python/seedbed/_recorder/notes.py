"""What the recorder keeps of a draw: a few hundred bytes, however large the tensor is."""

import struct
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._request import Fields

Array = NDArray[Any]

PROBES = 32

# The parts of a CPU generator's get_state() that are read here: the seed, the words used of the
# current block, the block's first two words, and the waiting normal with its flag.
STATE = struct.Struct("<Q8xQQQ4976x8xd8xi")


@dataclass(frozen=True)
class Mark:
    """A place in a seed's stream. PyTorch does not count blocks, so their words must name them."""

    seed: int
    block: int  # what int64 random_() would give at the block's start
    used: int  # words of that block; 0 only just after seeding
    spare: float | None  # the second of a pair of normals, while it waits

    @classmethod
    def of(cls, state: memoryview) -> "Mark":
        seed, used, first, second, spare, waits = STATE.unpack_from(state)
        block = (_tempered(first) << 32 | _tempered(second)) % 2**63
        return cls(seed, block, used, spare if waits else None)


def _tempered(word: int) -> int:
    word ^= word >> 11
    word ^= word << 7 & 0x9D2C5680
    word ^= word << 15 & 0xEFC60000
    return word ^ word >> 18


@dataclass
class Draw:
    call: str  # as PyTorch names it
    start: Mark
    end: Mark
    request: Fields | None  # without seed and offset; None if seedbed has no such op
    count: int
    probes: Array
    checksum: int
    # Where the result also depends on a tensor: the plain draw that PyTorch combines with it.
    noise: "Draw | None" = None
    too_large: bool = False  # seedbed has the op, but neither its input nor its result was kept


def listing(values: Array) -> Fields:
    """A request that spells out some whole numbers, and so needs no place in a stream."""
    request = {"engine": "philox", "op": "iota", "dtype": values.dtype.name}
    listed = values.astype(np.int64).ravel().tolist()
    return request | {"shape": list(values.shape), "attrs": {"values": listed}}


def probes_of(array: Array) -> Array:
    """Elements spread evenly over the tensor, by which it is recognised after a cast or a patch."""
    return array.flat[np.arange(PROBES) * (array.size - 1) // (PROBES - 1)]


def checksum_of(pieces: Iterable[Array]) -> int:
    checksum = 0
    for piece in pieces:
        checksum = zlib.crc32(np.ascontiguousarray(piece).reshape(-1).view(np.uint8).data, checksum)
    return checksum


def bits_of(array: Array) -> Array:
    """For comparing: NaN then equals itself, and -0 differs from 0."""
    return array.view(f"u{array.itemsize}")
