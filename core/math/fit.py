"""Fits the philox stream's polynomials, and prints coefficients.h.

Each fit minimises the largest weighted error on Chebyshev nodes: least squares, reweighted by
Lawson's rule. A ratio is linearised with the previous round's denominator. The stream is frozen,
so this script records where its constants come from; a test holds the header to it.
"""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mpmath import mp

Real = Any
Function = Callable[[Real], Real]

NODES = 64
ROUNDS = 16
mp.prec = 256


@dataclass
class Fit:
    name: str
    target: Function
    weight: Function
    interval: tuple[Real, Real]
    terms: int
    denominator_terms: int = 1


def evaluate(coefficients: list[Real], x: Real) -> Real:
    return mp.fdot(coefficients, [x**power for power in range(len(coefficients))])


def solve(fit: Fit) -> tuple[list[Real], list[Real]]:
    """Returns numerator and denominator, constant term first."""
    low, high = fit.interval
    xs = [low + (high - low) * (1 + mp.cospi((i + 0.5) / NODES)) / 2 for i in range(NODES)]
    ys = [fit.target(x) for x in xs]
    weights = [fit.weight(x) for x in xs]
    emphasis = [mp.one] * NODES
    top: list[Real] = []
    bottom = [mp.one]
    for done in range(ROUNDS):
        scales = [
            w * mp.sqrt(e) / evaluate(bottom, x)
            for x, w, e in zip(xs, weights, emphasis, strict=True)
        ]
        points = list(zip(xs, ys, scales, strict=True))
        columns = [[s * x**k for x, _, s in points] for k in range(fit.terms)]
        columns += [[-s * y * x**k for x, y, s in points] for k in range(1, fit.denominator_terms)]
        normal = mp.matrix([[mp.fdot(a, b) for b in columns] for a in columns])
        wanted = [s * y for _, y, s in points]
        solution = list(mp.lu_solve(normal, [mp.fdot(a, wanted) for a in columns]))
        top, bottom = solution[: fit.terms], [mp.one, *solution[fit.terms :]]
        if done >= 3:  # by then the denominator has settled
            emphasis = [
                e * abs(w * (evaluate(top, x) / evaluate(bottom, x) - y))
                for x, y, w, e in zip(xs, ys, weights, emphasis, strict=True)
            ]
            total = mp.fsum(emphasis)
            emphasis = [e / total for e in emphasis]
    return top, bottom


def log_series(z: Real) -> Real:
    return (2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 2) / z


def sin_series(z: Real) -> Real:
    return (mp.sinc(mp.sqrt(z)) - 1) / z


def cos_series(z: Real) -> Real:
    return (mp.cos(mp.sqrt(z)) - 1) / z


def exp_series(r: Real) -> Real:
    return (mp.expm1(r) - r) / r**2


def central_quantile(r: Real) -> Real:
    q = mp.sqrt(mp.mpf(0.180625) - r)
    return mp.sqrt(2) * mp.erfinv(2 * q) / q


def tail_quantile(shift: float) -> Function:
    """z as a function of sqrt(-log Q(z)) - shift."""

    def quantile(x: Real) -> Real:
        r = x + shift
        return mp.findroot(lambda z: mp.log(mp.ncdf(-z)) + r * r, (r, r * mp.sqrt(2)))

    return quantile


def quantile_fit(name: str, target: Function, end: float, terms: int = 8) -> Fit:
    return Fit(name, target, lambda x: 1 / target(x), (mp.zero, mp.mpf(end)), terms, terms)


def fits() -> list[Fit]:
    log_range = (mp.zero, (3 - 2 * mp.sqrt(2)) ** 2)
    angle_range = (mp.zero, (mp.pi / 4) ** 2)
    exp_range = (-mp.ln2 / 2, mp.ln2 / 2)
    elementary = [
        ("log", log_series, lambda z: z, log_range, 3, 7),
        ("sin", sin_series, lambda z: z, angle_range, 3, 6),
        ("cos", cos_series, lambda z: z, angle_range, 3, 7),
        ("exp", exp_series, lambda r: r * r / mp.exp(r), exp_range, 5, 10),
    ]
    return [
        Fit(f"{name}_{suffix}", target, weight, interval, terms)
        for name, target, weight, interval, narrow, wide in elementary
        for suffix, terms in (("f32", narrow), ("f64", wide))
    ] + [
        # The three ranges and their variables are those of Wichura's algorithm AS 241 (1988).
        quantile_fit("central_f32", central_quantile, 0.180625, terms=4),
        quantile_fit("central_f64", central_quantile, 0.180625),
        quantile_fit("near_tail", tail_quantile(1.6), 3.4),
        quantile_fit("far_tail", tail_quantile(5), 19),
    ]


def declaration(name: str, values: list[Real]) -> str:
    numbers = [float(value) for value in values]
    if "f32" in name:
        rounded = struct.unpack(f"{len(numbers)}f", struct.pack(f"{len(numbers)}f", *numbers))
        kind, literals = "float", [n.hex().replace("0000000p", "p") + "F" for n in rounded]
    else:
        kind, literals = "double", [n.hex() for n in numbers]
    rows = "".join(f"    {literal},\n" for literal in literals)
    return f"static const {kind} sb_{name}[] = {{\n{rows}}};\n"


def main() -> None:
    print("/* Made by fit.py. Each list begins with the constant term. */")
    print("#ifndef SB_MATH_COEFFICIENTS_H\n#define SB_MATH_COEFFICIENTS_H\n")
    print("/* clang-format off */")
    for fit in fits():
        top, bottom = solve(fit)
        if len(bottom) == 1:
            print(declaration(fit.name, top))
        else:
            print(declaration(f"{fit.name}_top", top))
            print(declaration(f"{fit.name}_bottom", bottom))
    print("/* clang-format on */\n\n#endif")


if __name__ == "__main__":
    main()
