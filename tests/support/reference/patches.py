"""Any element of a request with its patches."""

import math
from typing import Any

import numpy as np

from reference import integers, ops
from reference.words import Array, Request, Words


def numpy_index(text: str) -> tuple[Any, ...]:
    def item(part: str) -> Any:
        if ":" in part:
            return slice(*(int(end) if end else None for end in part.split(":")))
        return ... if part == "..." else int(part)

    return tuple(item(part) for part in text.split(",") if part)


def subset(number: int, n: int, m: int) -> list[int]:
    """Entry `number` of itertools.combinations(range(m), n)."""
    places: list[int] = []
    for place in range(m):
        ways = math.comb(m - place - 1, n - len(places) - 1) if len(places) < n else 0
        if number < ways:
            places.append(place)
        else:
            number -= ways
    return places


def region(where: Request, shape: list[int], i: Array, chance: Words, subsets: Words) -> Array:
    index = np.unravel_index(i.astype(np.int64), shape) if shape else ()
    holds = np.ones(len(i), bool)
    if "p" in where:
        block = [1] * (len(shape) - len(where.get("block", []))) + where.get("block", [])
        cell = np.zeros(len(i), np.int64)
        for at, size, side in zip(index, shape, block, strict=True):
            cell = cell * -(-size // side) + at // side
        holds &= integers.bernoulli(chance, cell.astype(np.uint64), where["p"])
    if "band" in where:
        low, high = (float(bound) for bound in where["band"])
        holds &= (low <= index[-1] - index[-2]) & (index[-1] - index[-2] <= high)
    if "n_of_m" in where:
        n, m = where["n_of_m"]
        numbers = integers.randint(subsets, i // m, 0, math.comb(m, n))
        places = {number: subset(number, n, m) for number in set(numbers)}
        holds &= np.array([at in places[k] for at, k in zip(i % m, numbers, strict=True)], bool)
    if "beyond" in where:
        given, first = where["beyond"], index[0]
        lengths = ops.elements(given, first) if isinstance(given, dict) else np.array(given)[first]
        holds &= index[where.get("axis", -1)] >= lengths
    for axis, item in enumerate(numpy_index(where.get("slice", ""))):
        kept = range(shape[axis])[item]
        kept = kept if isinstance(kept, range) else range(kept, kept + 1)
        holds &= (kept.start <= index[axis]) & (index[axis] < kept.stop)
    return ~holds if where.get("not") else holds


def elements(request: Request, indices: Any) -> Array:
    """The elements at these flat indices. The request spells out `op`, `shape` and `dtype`."""
    i = np.asarray(indices, np.uint64)
    result = ops.elements(request, i)
    for number, patch in enumerate(request.get("patches", [])):
        own, chance, subsets = (Words(request).substream(7, 3 * number + k) for k in range(3))
        inside = region(patch["where"], request["shape"], i, Words(chance), Words(subsets))
        draw = patch if "op" in patch else {"op": "constant", "attrs": {"value": patch["value"]}}
        whole = {"shape": request["shape"], "dtype": request["dtype"], **own, **draw}
        result[inside] = ops.elements(whole, i[inside])
    return result
