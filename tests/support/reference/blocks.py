"""The op `codes`, from docs/gguf.md."""

import math

import numpy as np
from harness import numpy_dtype

from reference import values
from reference.words import Array, Request, Words

# Weights, bytes, where the scale is, rms, and the shift of a type that has m.
BLOCKS = {
    "q8_0": (32, 34, 0, 73.47, 0),
    "q4_0": (32, 18, 0, 4.637, 0),
    "q4_1": (32, 20, 0, 4.61, -7.5),
    "q5_0": (32, 22, 0, 9.247, 0),
    "q5_1": (32, 24, 0, 9.233, -15.5),
    "q2_k": (256, 84, 80, 13.87, 1.5),
    "q3_k": (256, 110, 108, 43.33, 0),
    "q4_k": (256, 144, 0, 258.3, 7.5),
    "q5_k": (256, 176, 0, 526.7, 15.5),
    "q6_k": (256, 210, 208, 1365, 0),
    "iq1_s": (256, 50, 0, 7.205, 0),
    "iq1_m": (256, 56, 48, 7.205, 0),
    "iq2_xxs": (256, 66, 0, 53.3, 0),
    "iq2_xs": (256, 74, 0, 55.9, 0),
    "iq2_s": (256, 82, 0, 56.3, 0),
    "iq3_xxs": (256, 98, 0, 142.5, 0),
    "iq3_s": (256, 110, 0, 140.5, 0),
    "iq4_nl": (32, 18, 0, 67.45, 0),
    "iq4_xs": (256, 136, 0, 1245, 0),
    "tq1_0": (256, 54, 52, 0.8173, 0),
    "tq2_0": (256, 66, 64, 1.225, 0),
    "mxfp4": (32, 17, 0, 2.926, 0),
    "nvfp4": (64, 36, 0, 2.926, 0),
}


def byte_scales(random: Array, dtype: str, unit: float) -> Array:
    squares = np.arange(256, dtype=np.uint8).view(numpy_dtype(dtype)).astype(float) ** 2
    t = 0
    while squares[t // 128 + 2] < unit**2:  # too small for any of the next 128
        t += 128
    while squares[(t + np.arange(256)) // 128].mean() < unit**2:
        t += 1
    return np.asarray((t + random.astype(int)) // 128)


def halves(random: Array, unit: float, factor: float) -> Array:
    size = unit * (32 + random % 32) / 48.389 * factor
    return np.asarray(np.where(random & 32, -size, size), np.float32).astype(np.float16)


def codes(request: Request) -> Array:
    name, (*rows, row) = request["dtype"], request["shape"]
    weights, size, at, rms, shift = BLOCKS[name]
    unit = request.get("attrs", {}).get("std", 1) / rms
    places = np.arange(math.prod(request["shape"]) // weights * size, dtype=np.uint64)
    blocks = values.bits(Words(request), places, np.dtype(np.uint8)).reshape(-1, size)
    if name == "q8_0":
        blocks[blocks == 0x80] = 0
    if name == "mxfp4":
        blocks[:, 0] = byte_scales(blocks[:, 0], "float8_e8m0fnu", unit)
    elif name == "nvfp4":
        blocks[:, :4] = byte_scales(blocks[:, :4], "float8_e4m3fn", unit)
    elif name == "iq1_m":
        d = halves(blocks[:, 49] >> 4 | blocks[:, 51] & 0xF0, unit, 1).view(np.uint16)
        for i in range(4):
            blocks[:, 49 + 2 * i] = blocks[:, 49 + 2 * i] & 0xF | (d >> 4 * i & 0xF) << 4
    else:
        factors = (1, shift) if shift else (1,)
        scales = np.stack([halves(blocks[:, at], unit, factor) for factor in factors], axis=1)
        blocks[:, at : at + 2 * len(factors)] = scales.view(np.uint8)
    return blocks.reshape(*rows, row // weights * size)
