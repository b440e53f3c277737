"""PyTorch's CUDA generator in NumPy, as docs/engines/torch-cuda.md describes it.

Each op is a method that takes the element count, the dtype and the indices wanted, and leaves the
generator where PyTorch does."""

import math
from collections.abc import Iterator
from typing import Any

import cuda_math as card
import numpy as np
from cuda_math import F32, F64, Array, fma
from harness import numpy_dtype

NOWHERE = np.zeros(0, np.int64)


def philox(seed: int, block: Any, thread: Any) -> Array:
    """The four words of each (block, thread), as rows."""
    block, thread = np.broadcast_arrays(np.asarray(block, np.uint64), np.asarray(thread, np.uint64))
    words = [block % 2**32, block >> 32, thread % 2**32, thread >> 32]
    for step in range(10):
        key_low = (seed + step * 0x9E3779B9) % 2**32
        key_high = ((seed >> 32) + step * 0xBB67AE85) % 2**32
        p, q = words[0] * 0xD2511F53, words[2] * 0xCD9E8D57
        words = [q >> 32 ^ words[1] ^ key_low, q % 2**32, p >> 32 ^ words[3] ^ key_high, p % 2**32]
    return np.array(words)


def pick(words: Array, row: Array) -> Array:
    return np.asarray(words[row, np.arange(len(row))])


def working(dtype: str) -> Any:
    return F64 if dtype == "float64" else F32


def rounded(values: Any, dtype: str) -> Array:
    """To a float dtype, by way of the type that the card works in."""
    return np.asarray(values, F64).astype(working(dtype)).astype(numpy_dtype(dtype))


def pieces(first: int, n: int, size: int) -> Iterator[tuple[int, int]]:
    if 1 + (n - 1) * size < 2**31:
        yield first, n
    else:
        yield from pieces(first, n // 2, size)
        yield from pieces(first + n // 2, n - n // 2, size)


class Generator:
    def __init__(
        self,
        seed: int,
        device: dict[str, int] | None = None,
        offset: int = 0,
        version: str = "2.14",
    ) -> None:
        self.release = tuple(map(int, version.split(".")[:2]))
        self.seed, self.block = seed % 2**64, offset // 4
        self.capacity = device["multiprocessors"] * (device["threads"] // 256) if device else 160

    def launch(self, n: int, lanes: int) -> tuple[int, int]:
        """The first block and the number of threads."""
        first, threads = self.block, 256 * min(self.capacity, (n + 255) // 256)
        self.block += n and (n - 1) // (threads * lanes) + 1
        return first, max(threads, 1)

    def words(self, n: int, dtype: str, at: Array, lanes: int) -> tuple[Array, Array]:
        """Each element's block of words, and its lane in that block."""
        parts = list(pieces(0, n, numpy_dtype(dtype).itemsize))
        if len(parts) > 1:
            self.launch(n, lanes)
        block, thread, lane = np.zeros((3, len(at)), np.int64)
        for first, count in parts:
            start, threads = self.launch(count, lanes)
            inside = (first <= at) & (at < first + count)
            stride, thread[inside] = divmod(at[inside] - first, threads)
            block[inside], lane[inside] = start + stride // lanes, stride % lanes
        return philox(self.seed, block, thread), lane

    def units(self, n: int, dtype: str, at: Array) -> Array:
        if dtype == "float64":
            words, lane = self.words(n, dtype, at, 2)
            return card.unit_64(pick(words, 2 * lane), pick(words, 2 * lane + 1))
        return card.unit_32(pick(*self.words(n, dtype, at, 4)))

    def unrounded_normal(self, n: int, dtype: str, at: Array, mean: float, std: float) -> Array:
        if dtype == "float64":
            return fma(card.normal_64(*self.words(n, dtype, at, 2)), std, mean)
        words, lane = self.words(n, dtype, at, 4)
        pair = lane // 2 * 2
        return fma(card.normal_32(pick(words, pair), pick(words, pair + 1), lane), std, mean)

    def uniform(self, n: int, dtype: str, at: Array, low: float = 0, high: float = 1) -> Array:
        a, b = float(rounded(low, dtype)), float(rounded(high, dtype))
        x = rounded(fma(self.units(n, dtype, at), float(rounded(b - a, dtype)), a), dtype)
        return rounded(np.where(x.astype(F64) == b, a, x.astype(F64)), dtype)

    def normal(self, n: int, dtype: str, at: Array, mean: float = 0, std: float = 1) -> Array:
        return rounded(self.unrounded_normal(n, dtype, at, mean, std), dtype)

    def log_normal(self, n: int, dtype: str, at: Array, mean: float = 1, std: float = 2) -> Array:
        exp = card.exp_64 if dtype == "float64" else card.exp_32
        return rounded(exp(self.unrounded_normal(n, dtype, at, mean, std)), dtype)

    def truncated_normal(
        self, n: int, dtype: str, at: Array, low: float = -2, high: float = 2, **moments: float
    ) -> Array:
        """Stops once the elements wanted are settled, so later draws hold only after one round."""
        a, b = float(rounded(low, dtype)), float(rounded(high, dtype))
        x = self.normal(n, dtype, at, **moments)
        while (outside := (x.astype(F64) < a) | (x.astype(F64) > b)).any():
            x[outside] = self.normal(n, dtype, at[outside], **moments)
        return x

    def exponential(self, n: int, dtype: str, at: Array, rate: float = 1) -> Array:
        if self.release >= (2, 16) and dtype != "float64":
            word = pick(*self.words(n, dtype, at, 4))
            is_small = word < 2**24 - 1
            v = card.unit_32(np.where(is_small, word, 2**32 - 1 - word))
            series = v * fma(v, fma(v, F32(1) / F32(3), 0.5), 1)
            q = np.where(is_small, series, -(card.unit_log2(v) * card.LN2_32))
            return rounded(
                F32(1) / F32(rate) * np.maximum(q, F32(2**-24 * (dtype == "float16"))), dtype
            )
        unit, real = self.units(n, dtype, at), working(dtype)
        log = card.log_64(unit) if dtype == "float64" else card.unit_log2(unit) * card.LN2_32
        gap = np.finfo(real).epsneg
        return rounded(real(-1) / real(rate) * np.where(unit >= 1 - gap, -gap, log), dtype)

    def bernoulli_scalar(self, n: int, dtype: str, at: Array, p: float) -> Array:
        return np.asarray(self.units(n, dtype, at) < working(dtype)(p))

    def bernoulli(self, n: int, dtype: str, at: Array, p: float | Array) -> Array:
        unit = card.unit_32(pick(philox(self.seed, self.block, at // 4), at % 4))
        self.block += 3 if n else 0
        if isinstance(p, np.ndarray):
            return np.asarray(unit <= p[at].astype(F64))
        return np.asarray(unit <= rounded(p, dtype if "float" in dtype else "float32").astype(F64))

    def dropout_mask(self, n: int, dtype: str, at: Array, p: float = 0.5) -> Array:
        if p in (0, 1):
            return np.full(len(at), p == 0)
        width = math.gcd(n, 16 // numpy_dtype(dtype).itemsize)
        is_new = self.release >= (2, 16)
        first, threads = self.launch(n, 8 if is_new and width == 8 else 4)
        self.block += (self.block - first) * (is_new and width == 8)
        stride, thread = divmod(at // width, threads)
        word = stride * (width if is_new or width == 1 else max(width, 4)) + at % width
        unit = card.unit_32(pick(philox(self.seed, first + word // 4, thread), word % 4))
        return np.asarray(unit < working(dtype)(1 - p))

    def randint(self, n: int, dtype: str, at: Array, high: int, low: int = 0) -> Array:
        if high - low < 2**28:
            number = pick(*self.words(n, dtype, at, 4))
        else:
            words, lane = self.words(n, dtype, at, 2)
            number = pick(words, 2 * lane) << 32 | pick(words, 2 * lane + 1)
        if high - low < 2**64:
            number = number % (high - low) + low % 2**64
        return number.view(np.int64)

    def sort_keys(self, n: int, every: Array, one_word_keys: bool = False) -> Array:
        """Paddle, like PyTorch before 2.7, makes a 32-bit key of one word."""
        bits = min(64, math.ceil(math.log2(n - (6 * n * n + 1) / (12 * math.log(0.9)))))
        width = 32 if bits <= 32 else 64
        if one_word_keys and width == 32:
            keys = pick(*self.words(n, "int32", every, 4)).view(np.int64) % (2**32 - 1) - 2**31
        else:
            keys = self.randint(n, f"int{width}", every, 2 ** (width - 1) - 1, -(2 ** (width - 1)))
        return keys if bits == width else keys % 2**bits

    def permutation(self, n: int, dtype: str, at: Array, one_word_keys: bool = False) -> Array:
        if not n:
            return NOWHERE
        keys = self.sort_keys(n, np.arange(n if len(at) else 0), one_word_keys)
        order = np.argsort(keys, kind="stable")
        _, starts, lengths = np.unique(keys[order], return_index=True, return_counts=True)
        for start, length in zip(starts[lengths > 1], lengths[lengths > 1], strict=True):
            words = philox(self.seed, self.block + np.arange(length), start).T.ravel()
            for word, j in zip(words, range(length - 1, 0, -1), strict=False):
                swapped = [start + j, start + int(word) % (j + 1)]
                order[swapped] = order[swapped[::-1]]
        self.block += (n + 3) // 4
        return np.asarray(order[at])

    def multinomial(self, x: Array, samples: int) -> Array:
        q = self.exponential(x.size, x.dtype.name, np.arange(x.size)).reshape(x.shape)
        return np.asarray(np.argsort(-(x / q), kind="stable")[..., :samples]).reshape(-1)

    def draw(self, draw: dict[str, Any], at: Array, **options: Any) -> Array:
        attrs = draw.get("attrs", {}) | options
        if "x" in draw:
            x = rounded(draw["x"]["data"], draw["x"]["dtype"])
            if draw["op"] == "multinomial":
                return np.asarray(self.multinomial(x, attrs.get("samples", 1))[at])
            n, attrs = x.size, {"p": x.ravel()}
        else:
            n = math.prod(draw["shape"])
        values = getattr(self, draw["op"])(n, draw["dtype"], at, **attrs)
        return np.asarray(values.astype(numpy_dtype(draw["dtype"])))


def answer(request: dict[str, Any], at: Array, **options: Any) -> Array:
    """The elements at these flat indices of the request's whole tensor."""
    generator = Generator(
        request["seed"],
        request.get("device"),
        request.get("offset", 0),
        request.get("version", "2.14"),
    )
    with np.errstate(all="ignore"):
        for earlier in request.get("after", []):
            for _ in range(earlier.get("repeat", 1)):
                generator.draw(earlier, NOWHERE, **options)
        return generator.draw(request, at, **options)
