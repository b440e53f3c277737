"""Guesses at the arithmetic that turned a draw's values into a tensor's."""

import math
from collections.abc import Iterator
from statistics import NormalDist
from typing import Any

import numpy as np

from .notes import Array

Steps = list[dict[str, float]]

OPERATIONS = {"mul": np.multiply, "div": np.divide, "add": np.add}
MOST_DIGITS = 5
# Of the values' spread. Rounding to bfloat16 stays well within it.
LARGEST_MISFIT = 0.1


def fitted_line(x: Array, y: Array) -> tuple[float, float] | None:
    """The slope and the shift, if y lies on a line through x."""
    x, y = x.astype(np.float64), y.astype(np.float64)
    slope = float(((x - x.mean()) * (y - y.mean())).mean() / x.var())
    shift = float(y.mean() - slope * x.mean())
    return (slope, shift) if (y - slope * x).std() < LARGEST_MISFIT * y.std() else None


def stepped(values: Array, steps: Steps) -> Array:
    """As PyTorch does it: a term is rounded to the dtype, and a factor to the working type."""
    dtype = values.dtype
    working: Any = np.float64 if dtype == np.float64 else np.float32
    for step in steps:
        [(name, number)] = step.items()
        operand = np.array(number, working).astype(dtype if name == "add" else working)
        values = OPERATIONS[name](values.astype(working), operand.astype(working)).astype(dtype)
    return values


def _as_typed(value: float) -> list[float]:
    """What a program may have said, for a number that is known only roughly."""
    numbers = [float(f"{value:.{digits}g}") for digits in range(1, MOST_DIGITS + 1)]
    if 1e-6 < abs(value) < 1e6:
        root = round(value**2) ** 0.5 if abs(value) > 1 else round(value**-2) ** -0.5
        numbers.append(math.copysign(root, value))
    return [number for number in dict.fromkeys(numbers) if number]


def _around(value: Any) -> list[float]:
    return [float(value + places * np.spacing(value)) for places in (0, -1, 1)]


def _steps_to_try(x: Array, y: Array, slope: float, shift: float) -> Iterator[Steps]:
    scalings = [{"mul": factor} for factor in _as_typed(slope)]
    scalings += [{"div": divisor} for divisor in _as_typed(1 / slope)]
    yield from ([scaling] for scaling in scalings)
    at = np.argmax(abs(x))
    yield from ([{"mul": factor}] for factor in _around(y[at] / x[at]))
    yield from ([{"div": divisor}] for divisor in _around(x[at] / y[at]))
    yield from ([{"add": term}] for term in _as_typed(shift))
    for scaling in scalings:
        yield from ([scaling, {"add": term}] for term in _as_typed(shift))
        yield from ([{"add": term}, scaling] for term in _as_typed(shift / slope))


def steps_between(x: Array, y: Array, line: tuple[float, float]) -> Iterator[Steps]:
    """Those that turn x into y, with a cast at the end."""
    for steps in _steps_to_try(x, y, *line):
        if (stepped(x, steps).astype(y.dtype) == y).all():
            yield steps


def factor_between(x: Array, y: Array) -> float:
    """Each 16-bit product leaves its factor a range. This is the middle of what they all leave."""
    is_telling = (x != 0) & (y != 0)
    x, y = x[is_telling].astype(np.float64), y[is_telling]
    codes = y.view(np.uint16)
    neighbours = [(codes - 1).view(y.dtype), (codes + 1).view(y.dtype)]
    ends = [(y.astype(np.float64) + other.astype(np.float64)) / 2 / x for other in neighbours]
    return float(np.minimum(*ends).max() + np.maximum(*ends).min()) / 2


def truncations(
    uniform: dict[str, float], x: Array, y: Array, whole: Array
) -> Iterator[dict[str, float]]:
    """The attributes with which erfinv turns x, of a uniform draw, into y, of `whole`."""
    if not -1 <= uniform["low"] < uniform["high"] <= 1 or (abs(x) == 1).any():
        return
    inverse = NormalDist().inv_cdf
    line = fitted_line(np.array([inverse((float(value) + 1) / 2) for value in x]), y)
    if line is None or line[0] <= 0:
        return
    least = float(whole.min())
    for digits in (4, 17):
        std = float(f"{line[0]:.{digits}g}")
        mean = float(f"{line[1]:.{digits}g}") if abs(line[1]) > 1e-3 * std else 0.0
        # From here on erf is 1, so a bound shows only where a draw of -1 was clamped to it.
        far = max(2, abs(mean) + 10 * std)
        attrs = {"low": least if least < mean - 8 * std else -far, "high": far}
        for end, unit in uniform.items():
            if abs(unit) < 1:
                attrs[end] = float(f"{mean + std * inverse((unit + 1) / 2):.12g}")
        yield attrs | {"mean": mean, "std": std}
