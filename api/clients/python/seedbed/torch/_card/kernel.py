# mypy: allow-untyped-defs, allow-incomplete-defs, allow-untyped-calls, allow-untyped-decorators
"""The ops of docs/stream.md, in Triton. A thread makes whole blocks of Philox, each of which is a
row here. The numbers come from the library, and api/tensor/recipe.c names them."""

import triton
import triton.language as tl

from .elementary import (
    central,
    clamp,
    divide,
    exp_32,
    like,
    log_32,
    log_64,
    root,
    sine_and_cosine,
    tail,
)

NUMBERS: tuple[str, ...] = ("seed", "seed2", "offset", "scale", "least", "most")
NUMBERS += ("mass", "centre", "below", "above", "curvature")
PLACES: tuple[str, ...] = ("address", "first", "begin", "end", "run", "step", "slots", "rows")
PLACES += ("row_source", "row_step", "sheet_source", "sheet_step")


@triton.jit
def beside(a, b):
    """Their columns, in turn."""
    return tl.reshape(tl.join(a, b), (a.shape[0], 2 * a.shape[1]))


@triton.jit
def lanes(seed, seed2, block, plane: tl.constexpr):
    """A column for each word."""
    low, high = block.to(tl.uint32), (block >> 32).to(tl.uint32) + (plane << 28)
    zeros = tl.zeros(block.shape, tl.uint32)
    return tl.philox(
        seed, low, high, zeros | seed2.to(tl.uint32), zeros | (seed2 >> 32).to(tl.uint32)
    )


@triton.jit
def words(seed, seed2, block, plane: tl.constexpr):
    a, b, c, d = lanes(seed, seed2, block, plane)
    return beside(beside(a, c), beside(b, d))


@triton.jit
def bits(seed, seed2, block, SIZE: tl.constexpr):
    if SIZE == 8:
        a, b, c, d = lanes(seed, seed2, block, 0)
        codes = beside(a, c).to(tl.uint64) | beside(b, d).to(tl.uint64) << 32
    else:
        codes = words(seed, seed2, block, 0)
        if SIZE <= 2:
            codes = beside(codes, codes >> 16)
        if SIZE == 1:
            codes = beside(codes, codes >> 8)
    return codes


@triton.jit
def randint(seed, seed2, block, width, PLANES: tl.constexpr):
    """For each word, the last one first, carry = (word * width + carry) / 2^32."""
    width = width.to(tl.uint64, bitcast=True)
    upper, lower = ((width - 1) >> 32) + (width.to(tl.uint32) == 0).to(tl.uint64), width << 32 >> 32
    carry = tl.zeros((block.shape[0], 4), tl.uint64)
    for k in tl.static_range(PLANES):
        word = words(seed, seed2, block, PLANES - 1 - k).to(tl.uint64)
        carry = word * upper + (carry >> 32) + ((word * lower + (carry << 32 >> 32)) >> 32)
    return carry.to(tl.int64, bitcast=True)


@triton.jit
def normal(seed, seed2, block):
    a, b, c, d = lanes(seed, seed2, block, 0)
    word, turn = beside(a, c), beside(b, d).to(tl.int32, bitcast=True)
    radius = root(log_32((word >> 1 | 1).to(tl.float32) * 4.656612873077393e-10) * -2.0)  # 2^-31
    radius = (radius.to(tl.int32, bitcast=True) ^ (turn >> 30 << 31)).to(tl.float32, bitcast=True)
    sine, cosine = sine_and_cosine((turn << 2).to(tl.float32) * 3.65729529994141e-10)  # pi / 2^33
    return beside(
        radius * tl.where(turn < 0, sine, cosine), radius * tl.where(turn < 0, cosine, sine)
    )


@triton.jit
def truncated(word, mass, centre, below, above, curvature, KERNEL: tl.constexpr):
    u = (word.to(tl.float64) + 0.5) * 2.3283064365386963e-10  # 2^-32
    taken = u * mass
    if KERNEL == "from_bound":
        rest = 1.0 - taken
        e = divide(taken - (1.0 - rest), rest) - log_64(rest)
        z = divide(2.0 * e, 1.0 + root(1.0 + 2.0 * curvature * e))
    else:
        q = centre + taken
        # A mass of a quarter or more cannot reach the far tail.
        outer = tail(
            tl.where(q < 0.0, below + taken, above + (1.0 - u) * mass), KERNEL != "truncated"
        )
        outer = tl.where(q < 0.0, outer * -1.0, outer)
        if KERNEL == "truncated":
            step = (mass * 2.3283064365386963e-10).to(tl.float32)
            signed = word.to(tl.int32, bitcast=True) ^ -0x80000000
            q = signed.to(tl.float32) * step + (centre + mass * 0.5).to(tl.float32)
        z = tl.where(tl.abs(q) > like(q, 0.425), outer.to(q.dtype), central(q))
    return z


@triton.jit
def whole(argument):
    """The interpreter holds an argument in fewer bits, if its value allows."""
    return tl.full((), 0, tl.int64) + argument


@triton.jit
def wide(code):
    return whole(code).to(tl.float64, bitcast=True)


@triton.jit
def real(code, x):
    """In the type of x."""
    return wide(code) if x.dtype == tl.float64 else code.to(tl.int32).to(tl.float32, bitcast=True)


@triton.jit
def encode(value, DTYPE: tl.constexpr):
    """Of a finite float32."""
    if DTYPE == "float16":
        code = value.to(tl.float16).to(tl.int16, bitcast=True)
    else:
        code = value.to(tl.uint32, bitcast=True)
        if DTYPE == "bfloat16":
            code = (code + 0x7FFF + (code >> 16 & 1)) >> 16
    return code


# Triton would otherwise compile anew for a 1, a multiple of 16 or a larger number, and then what
# runs would not be what was compared with the CPU. For that reason, too, the address is a number.
@triton.jit(do_not_specialize=NUMBERS + PLACES)
def draw(
    seed: tl.int64,
    seed2: tl.int64,
    offset: tl.int64,
    scale: tl.int64,
    least: tl.int64,
    most: tl.int64,
    mass: tl.int64,
    centre: tl.int64,
    below: tl.int64,
    above: tl.int64,
    curvature: tl.int64,
    address: tl.int64,
    first: tl.int64,
    begin: tl.int64,
    end: tl.int64,
    run: tl.int64,
    step: tl.int64,
    slots: tl.int64,
    rows: tl.int64,
    row_source: tl.int64,
    row_step: tl.int64,
    sheet_source: tl.int64,
    sheet_step: tl.int64,
    KERNEL: tl.constexpr,
    DTYPE: tl.constexpr,
    SIZE: tl.constexpr,
    LANES: tl.constexpr,
    FLAT: tl.constexpr,
    SLOTS: tl.constexpr,
):
    """Works on the slots from `begin` to `end`, as launch.py lays them out."""
    seed, seed2 = whole(seed).to(tl.uint64, bitcast=True), whole(seed2)
    offset, scale, mass = whole(offset), whole(scale), whole(mass)
    least, most, first = whole(least), whole(most), whole(first)

    base = whole(begin) + tl.program_id(0).to(tl.int64) * SLOTS
    slot = base + tl.arange(0, SLOTS)[:, None]
    lane = tl.arange(0, LANES)[None, :]
    if FLAT:
        block = first // LANES + slot
    else:
        line = slot // slots
        sheet = line // rows
        row = line - sheet * rows
        source = first + sheet * sheet_source + row * row_source
        block = source // LANES + (slot - line * slots)

    if KERNEL == "bits":
        codes = bits(seed, seed2, block, SIZE)
    elif KERNEL == "bernoulli":
        x = words(seed, seed2, block, 0).to(tl.uint64) << 32 | words(seed, seed2, block, 1).to(
            tl.uint64
        )
        codes = tl.where(x < mass.to(tl.uint64, bitcast=True), most, least)
    elif KERNEL == "randint" or KERNEL == "wide_randint":
        codes = offset + randint(seed, seed2, block, scale, 2 if KERNEL == "randint" else 3)
        if DTYPE != "other":
            codes = encode(codes.to(tl.int32).to(tl.float32), DTYPE)
    else:
        if KERNEL == "uniform":
            z = (words(seed, seed2, block, 0) >> 8).to(tl.float32) * 5.960464477539063e-08  # 2^-24
        elif KERNEL == "normal" or KERNEL == "log_normal":
            z = normal(seed, seed2, block)
        else:
            z = truncated(
                words(seed, seed2, block, 0),
                wide(mass),
                wide(centre),
                wide(below),
                wide(above),
                wide(curvature),
                KERNEL,
            )
        value = z * real(scale, z) + real(offset, z)
        if KERNEL == "log_normal":
            value = exp_32(value)
        codes = encode(clamp(value, real(least, z), real(most, z)).to(tl.float32), DTYPE)

    if SIZE == 8:
        codes = codes.to(tl.int64)
    elif SIZE == 4:
        codes = codes.to(tl.int32)
    elif SIZE == 2:
        codes = codes.to(tl.int16)
    else:
        codes = codes.to(tl.int8)
    out = whole(address).to(tl.pointer_type(codes.dtype))
    if FLAT:
        out = tl.multiple_of(out, 16)
        column = slot * LANES + lane
        if (base + SLOTS) * LANES <= run:  # With no mask, a block is stored as one vector.
            tl.store(out + column, codes)
        else:
            tl.store(out + column, codes, mask=column < run)
    else:
        column = block * LANES + lane - source
        inside = (slot < end) & (column >= 0) & (column < run)
        tl.store(out + (sheet * sheet_step + row * row_step + column * step), codes, mask=inside)
