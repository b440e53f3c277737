"""Philox and ARS, and the planes of words that a request's seeds give."""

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


def doubled(x: Array) -> Array:
    """In AES's field of bytes."""
    return np.asarray((x << 1) ^ (x >> 7) * np.uint8(0x1B))


def s_box() -> Array:
    """By its definition in FIPS 197: the inverse in the field, and then an affine map."""
    powers = [np.ones(1, np.uint8)]
    for _ in range(254):
        powers.append(powers[-1] ^ doubled(powers[-1]))
    cycle, inverses = np.concatenate(powers), np.zeros(256, np.uint8)
    inverses[cycle] = np.roll(cycle[::-1], 1)
    turned = [inverses << n | inverses >> (8 - n) for n in range(1, 5)]
    return np.asarray(np.bitwise_xor.reduce([inverses, *turned]) ^ 0x63)


S_BOX = s_box()


def ars(key: int, stream: int, blocks: Array, rounds: int = 7) -> Array:
    """As `philox`."""

    def round_key(number: int) -> Array:
        halves = [key + number * 0x9E3779B97F4A7C15, number * 0xBB67AE8584CAA73B]
        return np.array([half % 2**64 for half in halves], "<u8").view(np.uint8).reshape(4, 4)

    counters = np.stack([blocks, np.full_like(blocks, stream)], axis=-1).astype("<u8")
    state = counters.view(np.uint8).reshape(-1, 4, 4) ^ round_key(0)
    column, row = np.indices((4, 4))
    for number in range(1, rounds + 1):
        state = S_BOX[state[:, (column + row) % 4, row]]
        if number < rounds:
            a, b, c, d = (np.roll(state, -n, axis=2) for n in range(4))
            state = doubled(a ^ b) ^ b ^ c ^ d
        state = state ^ round_key(number)
    words = np.ascontiguousarray(state).view("<u4").reshape(*blocks.shape, 4)
    return words.astype(np.uint64)


class Words:
    def __init__(self, request: Request) -> None:
        self.engine = request.get("engine", "philox")
        self.seed = int(request.get("seed", 0)) % 2**64
        if "seed2" in request:
            self.seed2 = int(request["seed2"]) % 2**64
        elif "name" in request:
            digest = hashlib.sha256(request["name"].encode()).digest()
            self.seed2 = int.from_bytes(digest[:8], "little")
        else:
            self.seed2 = self.seed if request.get("op") == "random_normal" else 0

    def blocks(self, numbers: Array) -> Array:
        generator = ars if self.engine == "ars" else philox
        return generator(self.seed, self.seed2, numbers)

    def __call__(self, plane: int, index: Array) -> Array:
        blocks = self.blocks((index >> 2) + (plane << 60))
        return np.asarray(blocks[np.arange(len(index)), index & 3])

    def joined(self, planes: int, index: Array, first: int = 0) -> Array:
        """W0 W1 ... as one Python integer per element."""
        total = np.zeros(len(index), object)
        for plane in range(first, first + planes):
            total = total * 2**32 + self(plane, index).astype(object)
        return total

    def substream(self, plane: int, number: int) -> Request:
        """The seeds of a row's or a patch's own stream."""
        block = self.blocks(np.array([(plane << 60) + number], np.uint64))[0]
        return {
            "engine": self.engine,
            "seed": self.seed,
            "seed2": int(block[1]) << 32 | int(block[0]),
        }
