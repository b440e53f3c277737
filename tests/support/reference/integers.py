"""The ops whose values are integers."""

import math
from typing import Any

import numpy as np

from reference.words import LOW_32, Array, Request, Words


def bernoulli(words: Words, i: Array, p: Any) -> Array:
    thresholds = [math.floor(float(each) * 2**64) for each in np.broadcast_to(p, i.shape)]
    return np.asarray(words.joined(2, i) < np.array(thresholds, object))


def randint(words: Words, i: Array, low: int, high: int) -> Array:
    """As Python integers."""
    planes = 2 if high - low <= 2**32 else 3
    return np.asarray(low + (words.joined(planes, i) * (high - low) >> 32 * planes))


def permutation(words: Words, i: Array, n: int) -> Array:
    if n <= 1024:
        order = np.arange(n)
        for k, fraction in enumerate(words.joined(2, np.arange(n, dtype=np.uint64))):
            j = fraction * (k + 1) >> 64
            order[k], order[j] = order[j], order[k]
        return np.asarray(order[i])
    high_bits = (n - 1).bit_length() // 2
    low_bits = (n - 1).bit_length() - high_bits
    blocks = np.array([(m << 60) + n - 1 for m in (2, 3, 4)], np.uint64)
    keys = words.blocks(blocks).ravel()

    def mix(x: Array, key: Any, bits: int) -> Array:
        t = (x ^ key) * 0xD2511F53 & LOW_32
        return np.asarray(((t ^ t >> 15) * 0xCD9E8D57 & LOW_32) >> 32 - bits)

    values, unsettled = i.copy(), np.ones(len(i), bool)
    while unsettled.any():
        high, low = np.divmod(values[unsettled], 2**low_bits)
        for r in range(0, 12, 2):
            high = (high + mix(low, keys[r], high_bits)) % 2**high_bits
            low = (low + mix(high, keys[r + 1], low_bits)) % 2**low_bits
        values[unsettled] = high * 2**low_bits + low
        unsettled = values >= n
    return values


def permutation_rows(words: Words, i: Array, k: int, n: int) -> Array:
    values = np.zeros(len(i), np.uint64)
    for row in map(int, np.unique(i // k)):
        wanted = i // k == row
        if row == 0 or n > 1024:
            own = Words(words.substream(5, row)) if row else words
            values[wanted] = permutation(own, i[wanted] % k, n)
            continue
        order = np.arange(n)
        fractions = words.joined(2, np.arange(row * k, row * k + k, dtype=np.uint64), first=5)
        for step, fraction in enumerate(fractions):
            j = step + (fraction * (n - step) >> 64)
            order[step], order[j] = order[j], order[step]
        values[wanted] = order[i[wanted] % k]
    return values


def offsets(words: Words, i: Array, gaps: int, attrs: Request) -> Array:
    total = int(attrs["total"])
    shortest, longest = int(attrs.get("shortest", 0)), int(attrs.get("longest", total))
    mean = total // max(gaps, 1)
    spread = max(1, min(mean - shortest, longest - mean))
    fractions = dict(zip(i.tolist(), words.joined(2, i), strict=True))

    def element(index: int) -> int:
        low, n, base, rest = 0, gaps, 0, total
        while low < index < low + n:
            left, right, reach = n // 2, n - n // 2, math.isqrt(n) * spread
            least = max(left * shortest, rest - right * longest, rest * left // n - reach)
            most = min(left * longest, rest - right * shortest, rest * left // n + reach)
            middle = low + left
            if middle not in fractions:
                fractions[middle] = words.joined(2, np.array([middle], np.uint64))[0]
            drawn = least + (fractions[middle] * (most - least + 1) >> 64)
            if index < middle:
                n, rest = left, drawn
            else:
                low, n, base, rest = middle, right, base + drawn, rest - drawn
        return base if index == low else base + rest

    return np.array([element(index) for index in i.tolist()], object)
