"""Statistical checks of seedbed's own streams, on billions of values from the server.

The argument names the engine. Seeds are fixed, so the outcome is too. A check fails if its p-value
is below 1e-4.
"""

import itertools
import json
import math
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from harness import Server, numpy_dtype
from numpy.typing import NDArray
from scipy import special, stats

Array = NDArray[Any]
Check = tuple[str, float]

ENGINE = sys.argv[1]
BILLION = 2**30
CHUNK = 2**20
BINS = 4096
UNLIKELY = 1e-4
NAMES_AT_ONCE = 50_000


def chunks(server: Server, count: int, **request: Any) -> Iterator[Array]:
    connection = server.connect()
    connection.request(
        "POST", "/v1/tensor", json.dumps({**request, "engine": ENGINE, "shape": count})
    )
    response = connection.getresponse()
    assert response.status == 200, response.read()
    dtype = numpy_dtype(response.headers["Seedbed-Dtype"])
    while data := response.read(CHUNK * dtype.itemsize):
        yield np.frombuffer(data, dtype)
    connection.close()


def flat(counts: Array) -> float:
    return float(stats.chisquare(counts.ravel()).pvalue)


def poisson(seen: int, expected: float) -> float:
    law = stats.poisson(expected)
    return float(min(1, 2 * law.cdf(seen), 2 * law.sf(seen - 1)))


def to_bins(units: Array, bins: int) -> Array:
    return np.asarray(np.minimum((units * bins).astype(np.int32), bins - 1))


def joint(a: Array, b: Array) -> Array:
    """Counts on a 64 x 64 grid, from bins of BINS."""
    return np.bincount((a >> 6 << 6) + (b >> 6), minlength=BINS)


def fit(
    server: Server, label: str, cdf: Callable[[Array], Array], **request: Any
) -> Iterator[Check]:
    """The law itself, then neighbours within a Box-Muller pair, across pairs and across blocks."""
    counts = np.zeros((4, BINS), np.int64)
    for values in chunks(server, BILLION, seed=1, **request):
        bins = to_bins(cdf(values.astype(float)), BINS)
        counts[0] += np.bincount(bins, minlength=BINS)
        counts[1] += joint(bins[0::4], bins[1::4])
        counts[2] += joint(bins[1::4], bins[2::4])
        counts[3] += joint(bins[0::8], bins[4::8])
    for aspect, row in zip(("fit", "pair", "next pair", "next block"), counts, strict=True):
        yield f"{label}: {aspect}", flat(row)


def tails(server: Server, count: int, **request: Any) -> Iterator[Check]:
    far = np.concatenate([z[abs(z) > 3] for z in chunks(server, count, seed=2, **request)])
    for sigma in (3, 4, 5, 5.5, 6):
        seen, expected = int((abs(far) > sigma).sum()), 2 * count * stats.norm.sf(sigma)
        label = (
            f"{request['op']} {request['dtype']}: {seen} beyond {sigma}, {expected:.1f} expected"
        )
        yield label, poisson(seen, expected)


def laws(server: Server) -> Iterator[Check]:
    inside = special.ndtr(2) - special.ndtr(-2)
    yield from fit(server, "uniform", lambda x: x, op="uniform")
    yield from fit(server, "normal", special.ndtr, op="normal")
    yield from fit(server, "normal float64", special.ndtr, op="normal", dtype="float64")
    yield from fit(
        server, "log_normal", lambda x: special.ndtr((np.log(x) - 1) / 2), op="log_normal"
    )
    yield from fit(
        server,
        "truncated_normal",
        lambda x: (special.ndtr(x) - special.ndtr(-2)) / inside,
        op="truncated_normal",
    )
    high = BINS * 732_421
    yield from fit(
        server, "randint", lambda x: (x + 0.5) / high, op="randint", attrs={"high": high}
    )
    coins = chunks(server, BILLION, op="bernoulli", dtype="bool", attrs={"p": 0.3})
    ones = sum(int(np.count_nonzero(chunk)) for chunk in coins)
    yield "bernoulli: fit", stats.binomtest(ones, BILLION, 0.3).pvalue
    yield from tails(server, 8 * BILLION, op="normal", dtype="float32")
    yield from tails(server, 2 * BILLION, op="normal", dtype="float64")
    unbounded = {"low": "-inf", "high": "inf"}
    yield from tails(server, 2 * BILLION, op="truncated_normal", dtype="float32", attrs=unbounded)


def many(server: Server, count: int, entry: Callable[[int], Any], **shared: Any) -> Array:
    """`count` tensors, one a row; entry(i) gives the i-th one's name and own fields."""
    dtype, rows = numpy_dtype(shared["dtype"]), []
    for first in range(0, count, NAMES_AT_ONCE):
        tensors = dict(map(entry, range(first, first + NAMES_AT_ONCE)))
        file = server.post("/v1/bundle", {**shared, "engine": ENGINE, "tensors": tensors}).body
        data = file[8 + int.from_bytes(file[:8], "little") :]
        rows.append(np.frombuffer(data, dtype).reshape(NAMES_AT_ONCE, -1))
    return np.concatenate(rows)


def seeds(server: Server) -> Iterator[Check]:
    families: dict[str, Callable[[int], Any]] = {
        "neighbouring seeds": lambda i: (f"{i:07}", {"seed": i, "seed2": 0}),
        "neighbouring seed2": lambda i: (f"{i:07}", {"seed2": i}),
        "neighbouring names": lambda i: (f"layer.{i:07}.weight", {}),
    }
    for label, entry in families.items():
        z = many(server, 500_000, entry, op="normal", dtype="float32", shape=64)
        bins = to_bins(special.ndtr(z.astype(float)), BINS)
        yield f"{label}: first values", flat(np.bincount(bins[:, 0], minlength=BINS))
        yield f"{label}: same places", flat(joint(bins[0::2].ravel(), bins[1::2].ravel()))


def permutations(server: Server) -> Iterator[Check]:
    def draw(n: int, text: str) -> Array:
        shared = {"op": "permutation", "dtype": "int16", "shape": n, "slice": text}
        return many(server, 500_000, lambda i: (f"{i:07}", {"seed": i}), **shared).astype(int)

    for n in (2, 3, 4, 5, 6, 7):
        counts = np.unique(draw(n, ":") @ n ** np.arange(n), return_counts=True)[1]
        yield f"orders of {n}", flat(np.pad(counts, (0, math.factorial(n) - len(counts))))
    # The smallest Feistel networks, with and without cycle walking. Index 64 differs from index 0
    # in the high half alone.
    for n in (1025, 2048):
        rows = draw(n, ":65")
        yield f"permutation of {n}: first", flat(np.bincount(rows[:, 0], minlength=n))
        for other in (1, 64):
            gaps = np.bincount((rows[:, other] - rows[:, 0]) % n, minlength=n)
            yield f"permutation of {n}: gap to element {other}", flat(gaps[1:])


def main() -> int:
    p_values = []
    with Server() as server:
        for label, p in itertools.chain(permutations(server), seeds(server), laws(server)):
            print(f"{'ok    ' if p >= UNLIKELY else 'FAILED'} p = {p:.4f}  {label}", flush=True)
            p_values.append(p)
    print(f"{len(p_values)} checks; the least p-value is {min(p_values):.4f}")
    return int(not all(p >= UNLIKELY for p in p_values))


if __name__ == "__main__":
    sys.exit(main())
