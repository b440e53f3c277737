# mypy: allow-untyped-defs, allow-incomplete-defs, allow-untyped-calls, allow-untyped-decorators
"""The elementary functions of docs/stream.md, in Triton. Every operation's order counts."""

import json

import triton
import triton.language as tl
from seedbed_native import library

TERMS = {
    name: tl.constexpr(tuple(map(float, reversed(terms))))
    for name, terms in json.loads(library.recipe(None)).items()
}
LOG_32, LOG_64, EXP = TERMS["log_f32"], TERMS["log_f64"], TERMS["exp_f32"]
SIN, COS = TERMS["sin_f32"], TERMS["cos_f32"]
CENTRAL_32, CENTRAL_32_BOTTOM = TERMS["central_f32_top"], TERMS["central_f32_bottom"]
CENTRAL_64, CENTRAL_64_BOTTOM = TERMS["central_f64_top"], TERMS["central_f64_bottom"]
NEAR, NEAR_BOTTOM = TERMS["near_tail_top"], TERMS["near_tail_bottom"]
FAR, FAR_BOTTOM = TERMS["far_tail_top"], TERMS["far_tail_bottom"]


@triton.jit
def like(x, value: tl.constexpr):
    """A bare number might be rounded to float32."""
    return tl.full(x.shape, value, x.dtype)


@triton.jit
def divide(a, b):
    """In float32, `/` and tl.sqrt are approximations."""
    return tl.div_rn(a, b) if a.dtype == tl.float32 else a / b


@triton.jit
def root(x):
    return tl.sqrt_rn(x) if x.dtype == tl.float32 else tl.sqrt(x)


@triton.jit
def clamp(x, least, most):
    """Unlike tl.clamp, this keeps the sign of a zero."""
    return tl.where(x < least, least, tl.where(x > most, most, x))


@triton.jit
def horner(x, terms: tl.constexpr, count: tl.constexpr):
    total = like(x, terms[0])
    for k in tl.static_range(1, count):
        total = total * x + like(x, terms[k])
    return total


@triton.jit
def log_1_plus(f, terms: tl.constexpr, count: tl.constexpr):
    s = divide(f, 2.0 + f)
    return f - s * (f - s * s * horner(s * s, terms, count))


@triton.jit
def log_32(x):
    shifted = x.to(tl.int32, bitcast=True) - 0x3F3504F3
    f = ((shifted & 0x7FFFFF) + 0x3F3504F3).to(tl.float32, bitcast=True) - 1.0
    return (shifted >> 23).to(tl.float32) * 0.6931471824645996 + log_1_plus(f, LOG_32, 3)


@triton.jit
def log_64(x):
    shifted = x.to(tl.int64, bitcast=True) - 0x3FE6A09E667F3BCD
    f = ((shifted & 0xFFFFFFFFFFFFF) + 0x3FE6A09E667F3BCD).to(tl.float64, bitcast=True) - 1.0
    exponent = (shifted >> 52).to(tl.int32).to(tl.float64)
    return exponent * like(x, 0.6931471805599453) + log_1_plus(f, LOG_64, 7)


@triton.jit
def sine_and_cosine(x):
    square = x * x
    return x + x * square * horner(square, SIN, 3), 1.0 + square * horner(square, COS, 3)


@triton.jit
def exp_32(x):
    """Adding 1.5 * 2^23 rounds to an integer. Scaling in two halves lets a subnormal round once."""
    x = clamp(x, like(x, -104.0), like(x, 89.0))
    shifted = x * 1.4426950216293335 + 12582912.0
    k = shifted - 12582912.0
    r = x - k * 0.693145751953125 - k * 1.428606765330187e-06
    r = r + r * r * horner(r, EXP, 5)
    biased = shifted.to(tl.int32, bitcast=True) - (0x4B400000 - 2 * 127)
    first = (biased >> 1 << 23).to(tl.float32, bitcast=True)
    second = ((biased - (biased >> 1)) << 23).to(tl.float32, bitcast=True)
    return (1.0 + r) * first * second


@triton.jit
def central(q):
    r = like(q, 0.180625) - q * q
    if q.dtype == tl.float32:
        z = divide(q * horner(r, CENTRAL_32, 4), horner(r, CENTRAL_32_BOTTOM, 4))
    else:
        z = divide(q * horner(r, CENTRAL_64, 8), horner(r, CENTRAL_64_BOTTOM, 8))
    return z


@triton.jit
def tail(p, may_be_far: tl.constexpr):
    r = root(log_64(p) * -1.0)
    x = r - like(r, 1.6)
    top, bottom = horner(x, NEAR, 8), horner(x, NEAR_BOTTOM, 8)
    if may_be_far:
        top = tl.where(r > 5.0, horner(r - 5.0, FAR, 8), top)
        bottom = tl.where(r > 5.0, horner(r - 5.0, FAR_BOTTOM, 8), bottom)
    return divide(top, bottom)
