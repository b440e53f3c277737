"""Philox, and the planes of words that a request's seeds give."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Request = dict[str, Any]

LOW_32 = np.uint64(0xFFFFFFFF)


def philox(key: int, stream: int, blocks: Array) -> Array:
    """One row of four words per block number."""
    c0, c1 = blocks & LOW_32, blocks >> 32
    c2, c3 = np.full_like(blocks, stream % 2**32), np.full_like(blocks, stream >> 32)
    k0, k1 = key % 2**32, key >> 32
    for _ in range(10):
        p, q = c0 * 0xD2511F53, c2 * 0xCD9E8D57
        c0, c1, c2, c3 = (q >> 32) ^ c1 ^ k0, q & LOW_32, (p >> 32) ^ c3 ^ k1, p & LOW_32
        k0, k1 = (k0 + 0x9E3779B9) % 2**32, (k1 + 0xBB67AE85) % 2**32
    return np.stack([c0, c1, c2, c3], axis=-1)


class Words:
    def __init__(self, request: Request) -> None:
        self.seed = int(request.get("seed", 0)) % 2**64
        if "seed2" in request:
            self.seed2 = int(request["seed2"]) % 2**64
        elif "name" in request:
            digest = hashlib.sha256(request["name"].encode()).digest()
            self.seed2 = int.from_bytes(digest[:8], "little")
        else:
            self.seed2 = self.seed if request.get("op") == "random_normal" else 0

    def __call__(self, plane: int, index: Array) -> Array:
        blocks = philox(self.seed, self.seed2, (index >> 2) + (plane << 60))
        return np.asarray(blocks[np.arange(len(index)), index & 3])

    def joined(self, planes: int, index: Array, first: int = 0) -> Array:
        """W0 W1 ... as one Python integer per element."""
        total = np.zeros(len(index), object)
        for plane in range(first, first + planes):
            total = total * 2**32 + self(plane, index).astype(object)
        return total

    def substream(self, plane: int, number: int) -> Request:
        """The seeds of a row's or a patch's own stream."""
        block = philox(self.seed, self.seed2, np.array([(plane << 60) + number], np.uint64))[0]
        return {"seed": self.seed, "seed2": int(block[1]) << 32 | int(block[0])}
