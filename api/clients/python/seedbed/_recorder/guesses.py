"""Guesses at how a tensor was made. They may be wrong: each is then held against its bytes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from .notes import PROBES, Array, Draw, Request, bits_of, probes_of

MOST_PATCHES = 8
# Runs shorter than this, on average, would store a table rather than describe a fill.
SHORTEST_RUNS = 4
COUNTING_SEEN = 2**20
DRAWS_TRIED = 8
LEAST_AGREEING_PROBES = PROBES // 4


def number(value: Any) -> int | float:
    is_integer = value.dtype.kind in "biu"
    return int(value) if is_integer else float(value)


def runs(values: Array) -> list[tuple[int, int]]:
    """The start and stop of each stretch of equal values, if a request can hold them all."""
    bits = bits_of(values)
    starts = np.flatnonzero(bits[1:] != bits[:-1]) + 1
    if len(starts) > MOST_PATCHES:
        return []
    edges = [0, *starts.tolist(), len(values)]
    return list(pairwise(edges))


def fills(array: Array) -> Iterator[Request]:
    """Requests that need no draw: constants, a few blocks of rows, causal masks and counting."""
    blank = {"engine": "philox", "shape": list(array.shape), "dtype": array.dtype.name}
    if array.size == 0 or len(runs(probes_of(array))) == 1:
        value = number(array.flat[0]) if array.size else 0
        yield blank | {"op": "constant", "attrs": {"value": value}}
    if array.size < 2:
        return
    if attrs := _counting(array):
        yield blank | {"op": "iota", "attrs": attrs}
    for values, region in _profiles(array):
        stretches = runs(values)
        if 1 < len(stretches) <= array.size // SHORTEST_RUNS:
            base = number(values[0])
            patches = [
                {"where": region(start, stop), "value": number(values[start])}
                for start, stop in stretches
                if number(values[start]) != base
            ]
            yield blank | {"op": "constant", "attrs": {"value": base}, "patches": patches}


def _profiles(array: Array) -> Iterator[tuple[Array, Any]]:
    """One value for each row, and then for each diagonal, with the region of a run of them."""
    first_column: tuple[Any, ...] = (slice(None), *[0] * (array.ndim - 1))
    yield array[first_column], lambda a, b: {"slice": f"{a}:{b}"}
    if array.ndim >= 2:
        matrix = array[(0,) * (array.ndim - 2)]
        lowest = 1 - len(matrix)
        diagonals = np.concatenate([matrix[:0:-1, 0], matrix[0]])
        yield diagonals, lambda a, b: {"band": [lowest + a, lowest + b - 1]}


def _counting(array: Array) -> dict[str, int] | None:
    if array.dtype.kind == "b" or not all(float(number(v)).is_integer() for v in probes_of(array)):
        return None
    seen = array.flat[:COUNTING_SEEN]
    each = int(np.argmax(seen != seen[0]))
    if each == 0 or not float(number(seen[each])).is_integer():
        return None
    start = int(number(seen[0]))
    attrs = {"start": start, "step": int(number(seen[each])) - start, "each": each}
    returns = np.flatnonzero(seen[::each] == seen[0])
    return attrs | {"period": int(returns[1])} if len(returns) > 1 else attrs


def row_patches(array: Array, rows: list[int]) -> list[Request]:
    """Patches that put a tensor's own values into some rows, as for an embedding's padding_idx.

    There are none unless the rows are constant, and most of the tensor is left as it was drawn."""
    stretches: list[list[int]] = []
    for row in rows if len(rows) <= len(array) // 2 else []:
        bits = bits_of(array[row : row + 1])
        if not (bits == bits.flat[0]).all():
            return []
        if stretches and stretches[-1][1] == row and stretches[-1][2] == bits.flat[0]:
            stretches[-1][1] += 1
        elif len(stretches) == MOST_PATCHES:
            return []
        else:
            stretches.append([row, row + 1, bits.flat[0]])
    return [
        {"where": {"slice": f"{start}:{stop}"}, "value": number(array[start:].flat[0])}
        for start, stop, _ in stretches
    ]


@dataclass
class Origin:
    """A draw that a tensor resembles, and what became of it."""

    draw: Draw
    attrs: dict[str, float] = field(default_factory=dict)  # in place of the draw's own
    transposed: bool = False

    def request(self, array: Array) -> Request:
        assert self.draw.request
        request = dict(self.draw.request)
        if self.attrs:
            request["attrs"] = request["attrs"] | self.attrs
        if self.transposed:
            request |= {"shape": list(array.T.shape), "transpose": [1, 0]}
        elif "shape" in request and "transpose" not in request:
            request["shape"] = list(array.shape)
        if request["dtype"] != array.dtype.name:
            request["cast"] = array.dtype.name
        return request


class Origins:
    """Finds draws by their probes, so that copies, casts and tied weights need no tracing."""

    def __init__(self, draws: Iterable[Draw]) -> None:
        self._draws: dict[int, list[Draw]] = defaultdict(list)
        for draw in draws:
            self._draws[draw.count].append(draw)
        self._probes: dict[tuple[int, np.dtype[Any]], Array] = {}

    def of(self, array: Array) -> Iterator[Origin]:
        if not self._draws.get(array.size):
            return
        yield from map(Origin, self._resembling(array))
        if array.ndim == 2:
            yield from (Origin(draw, transposed=True) for draw in self._resembling(array.T))
        if array.dtype == np.float32:
            yield from self._scaled(array)

    def _probes_as(self, count: int, dtype: np.dtype[Any]) -> Array:
        if (count, dtype) not in self._probes:
            draws = self._draws[count]
            rows = [draw.probes.astype(np.float64).astype(dtype) for draw in draws]
            self._probes[count, dtype] = np.stack(rows)
        return self._probes[count, dtype]

    def _resembling(self, array: Array) -> list[Draw]:
        probes = probes_of(array).astype(np.float64).astype(array.dtype)
        agreeing = (self._probes_as(array.size, array.dtype) == probes).sum(axis=1)
        best = np.argsort(-agreeing, kind="stable")[:DRAWS_TRIED]
        return [self._draws[array.size][i] for i in best if agreeing[i] >= LEAST_AGREEING_PROBES]

    def _scaled(self, array: Array) -> Iterator[Origin]:
        """In float32, randn(...) * s rounds as normal_(0, s) does, and rand(...) * s likewise."""
        probes, drawn = probes_of(array), self._probes_as(array.size, array.dtype)
        ratios = probes[-1] / drawn[:, -1]
        for scales in (ratios, np.nextafter(ratios, 0), np.nextafter(ratios, np.inf)):
            for i in np.flatnonzero((drawn * scales[:, None] == probes).all(axis=1)):
                draw = self._draws[array.size][i]
                attrs = (draw.request or {}).get("attrs")
                if attrs == {"mean": 0, "std": 1}:
                    yield Origin(draw, {"std": float(scales[i])})
                elif attrs == {"low": 0, "high": 1}:
                    yield Origin(draw, {"high": float(scales[i])})
