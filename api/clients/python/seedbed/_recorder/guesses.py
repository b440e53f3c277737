"""Guesses at how a tensor was made. They may be wrong: each is then held against its bytes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import Any

import numpy as np

from .._request import Fields
from .notes import PROBES, Array, Draw, bits_of, probes_of
from .places import CannotGiveError
from .scalings import factor_between, fitted_line, steps_between, truncations

MOST_PATCHES = 8
# Runs shorter than this, on average, would store a table rather than describe a fill.
SHORTEST_RUNS = 4
COUNTING_SEEN = 2**20
DRAWS_TRIED = 8
STEPS_TRIED = 4
BY_ERFINV = "truncated_normal_erfinv"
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


def fills(array: Array) -> Iterator[Fields]:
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


def row_patches(array: Array, rows: list[int]) -> list[Fields]:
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
    fields: Fields = field(default_factory=dict)  # in place of the draw's own
    transposed: bool = False

    def request(self, array: Array) -> Fields:
        assert self.draw.request
        request = self.draw.request | self.fields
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

    def of(self, array: Array, values_of: Callable[[Draw], Array]) -> Iterator[Origin]:
        if not self._draws.get(array.size):
            return
        for draw in self._resembling(array):
            yield Origin(draw)
            if draw.request and draw.request["op"] == "truncated_normal":  # before PyTorch 2.12
                attrs = {
                    name: draw.request["attrs"][name] for name in ("low", "high", "mean", "std")
                }
                yield Origin(draw, {"op": BY_ERFINV, "attrs": attrs})
        if array.ndim == 2:
            yield from (Origin(draw, transposed=True) for draw in self._resembling(array.T))
        if "float" in array.dtype.name and len(runs(probes_of(array))) != 1:
            yield from self._scaled(array, values_of)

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

    def _scaled(self, array: Array, values_of: Callable[[Draw], Array]) -> Iterator[Origin]:
        probes = probes_of(array)
        for draw in self._draws[array.size]:
            if not (draw.request and "float" in draw.request["dtype"]):
                continue
            if line := fitted_line(draw.probes, probes):
                for steps in islice(steps_between(draw.probes, probes, line), STEPS_TRIED):
                    yield Origin(draw, {"then": steps})
            if draw.request["op"] == "uniform":
                for attrs in truncations(draw.request["attrs"], draw.probes, probes, array):
                    yield Origin(draw, {"op": BY_ERFINV, "attrs": attrs})
            if line and array.itemsize == 2 and array.dtype == draw.probes.dtype:
                with suppress(CannotGiveError):
                    factor = factor_between(values_of(draw).ravel(), array.ravel())
                    yield Origin(draw, {"then": [{"mul": factor}]})
