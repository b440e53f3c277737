/* The op `codes`: the bytes of `bits`, with each block's scale made of the bits that it replaces.
 * docs/gguf.md defines it. */
#include "core/dtypes/blocks.h"
#include "core/engines/philox/philox.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define SIZES 32
/* Of the integers from SIZES to 2 SIZES - 1. */
#define RMS_OF_SIZES 48.389
#define LONGEST_SCALE 8

typedef union {
    uint32_t halves[SIZES]; /* d, and m above it; or d's folded nibbles */
    unsigned threshold;     /* for scales of one byte */
} scales;

static uint32_t half_of(double value) {
    const sb_dtype *half = &sb_dtypes[SB_FLOAT16];
    return (uint32_t)sb_dtype_code_of(half, sb_dtype_round(half, value));
}

/* A nibble of iq1_m's d tops each of four 16-bit words. Shifted by 40, the last two get there. */
static uint32_t folded_nibbles(uint32_t d) {
    return (d & 0xF) << 12 | (d & 0xF0) << 24 | (d & 0xF00) >> 4 | (d & 0xF000) << 8;
}

/* (threshold + r) / 128, for the first and the third byte r of a word. */
static inline uint32_t byte_scales(unsigned threshold, uint32_t random) {
    return (threshold * 0x10001 + (random & 0xFF00FF)) / 128 & 0xFF00FF;
}

/* Of the scales of all 256 bytes, which give three neighbouring codes. */
static double sum_of_squares(const sb_dtype *dtype, unsigned threshold) {
    const unsigned counts[] = {128 - threshold % 128, 128, threshold % 128};
    double sum = 0;
    for (unsigned i = 0; i < SB_COUNT_OF(counts); i++) {
        double scale = sb_dtype_real(dtype, &(uint8_t){(uint8_t)(threshold / 128 + i)}, 0);
        sum += counts[i] * (scale * scale);
    }
    return sum;
}

static unsigned least_threshold(const sb_dtype *dtype, double unit) {
    unsigned low = 0, high = 128 * ((unsigned)sb_dtype_code_of(dtype, dtype->largest) - 1) - 1;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (sum_of_squares(dtype, middle) < 256 * (unit * unit)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

bool sb_philox_prepare_codes(sb_draw *draw, sb_error *error) {
    const sb_block *block = draw->block;
    double std = draw->attr[SB_STD], unit = std / block->rms;
    if (!(std >= sb_block_least_std(block) && std <= sb_block_most_std(block))) {
        char rule[96];
        snprintf(rule, sizeof rule, "from about %.2g to %.2g for the scales of %s",
                 sb_block_least_std(block), sb_block_most_std(block), block->name);
        return sb_fail_attr(error, draw, SB_STD, rule);
    }
    scales *made = SB_PARAMS(scales, draw);
    if (block->scale == SB_SCALE_E8M0 || block->scale == SB_SCALE_FOUR_E4M3) {
        made->threshold = least_threshold(
            &sb_dtypes[block->scale == SB_SCALE_E8M0 ? SB_FLOAT8_E8M0FNU : SB_FLOAT8_E4M3FN], unit);
        return true;
    }
    for (int i = 0; i < SIZES; i++) {
        double d = unit * (SIZES + i) / RMS_OF_SIZES;
        made->halves[i] = block->scale == SB_SCALE_SPREAD
                              ? folded_nibbles(half_of(d))
                              : half_of(d) | half_of(d * block->shift) << 16;
    }
    return true;
}

/* A random sign cancels the mean of the codes, which over a layer's inputs drowns the signal. */
static inline uint32_t signed_halves(const scales *made, unsigned random) {
    return made->halves[random % SIZES] ^ (random & SIZES) * (0x80008000 / SIZES);
}

static inline __attribute__((always_inline)) void write_scale(sb_scale_kind kind,
                                                              const scales *made, uint8_t *at) {
    if (kind == SB_SCALE_HALF || kind == SB_SCALE_TWO_HALVES) {
        uint32_t halves = signed_halves(made, *at);
        memcpy(at, &halves, kind == SB_SCALE_HALF ? 2 : 4);
    } else if (kind == SB_SCALE_SPREAD) {
        const uint64_t tops = 0xF000F000F000F000;
        uint64_t words;
        memcpy(&words, at, sizeof words);
        uint64_t d = made->halves[(words >> 12 & 0xF) | (words >> 24 & 0x10)];
        uint64_t sign = words >> 29 << 63;
        words = (words & ~tops) | ((d | d << 40) & tops) | sign;
        memcpy(at, &words, sizeof words);
    } else if (kind == SB_SCALE_E8M0) {
        *at = (uint8_t)byte_scales(made->threshold, *at);
    } else {
        uint32_t bytes;
        memcpy(&bytes, at, sizeof bytes);
        bytes = byte_scales(made->threshold, bytes) | byte_scales(made->threshold, bytes >> 8) << 8;
        memcpy(at, &bytes, sizeof bytes);
    }
}

/* For a scale that only partly lies in the `count` bytes from `first`. */
static void write_cut_scale(const sb_draw *draw, uint64_t start, size_t size, uint64_t first,
                            size_t count, uint8_t *out) {
    uint8_t whole[LONGEST_SCALE] = {0};
    sb_philox_bytes(draw, start, size, whole);
    write_scale(draw->block->scale, SB_PARAMS(const scales, draw), whole);
    uint64_t from = SB_MAX(start, first), to = SB_MIN(start + size, first + count);
    memcpy(out + (from - first), whole + (from - start), (size_t)(to - from));
}

static inline __attribute__((always_inline)) void write_scales(sb_scale_kind kind, size_t size,
                                                               const sb_draw *draw, uint64_t first,
                                                               size_t count, uint8_t *out) {
    const scales made = *SB_PARAMS(const scales, draw); /* a copy, which no store can alias */
    size_t stride = draw->block->bytes;
    size_t past = (size_t)((first + stride - draw->block->scale_at) % stride);
    if (past && past < size) {
        write_cut_scale(draw, first - past, size, first, count, out);
    }
    size_t at = past ? stride - past : 0;
    for (; at + size <= count; at += stride) {
        write_scale(kind, &made, out + at);
    }
    if (at < count) {
        write_cut_scale(draw, first + at, size, first, count, out);
    }
}

void sb_philox_fill_codes(const sb_draw *draw, uint64_t first, size_t count, void *out) {
    uint8_t *bytes = out;
    sb_philox_bytes(draw, first, count, bytes);
    if (draw->block->has_signed_bytes) { /* No quantiser writes -128, and kernels rely on that. */
#pragma omp simd
        for (size_t i = 0; i < count; i++) {
            bytes[i] = bytes[i] == 0x80 ? 0 : bytes[i];
        }
    }
    /* Each kind gets a loop of its own. */
    switch (draw->block->scale) {
    case SB_SCALE_HALF:
        write_scales(SB_SCALE_HALF, 2, draw, first, count, bytes);
        break;
    case SB_SCALE_TWO_HALVES:
        write_scales(SB_SCALE_TWO_HALVES, 4, draw, first, count, bytes);
        break;
    case SB_SCALE_SPREAD:
        write_scales(SB_SCALE_SPREAD, LONGEST_SCALE, draw, first, count, bytes);
        break;
    case SB_SCALE_E8M0:
        write_scales(SB_SCALE_E8M0, 1, draw, first, count, bytes);
        break;
    case SB_SCALE_FOUR_E4M3:
        write_scales(SB_SCALE_FOUR_E4M3, 4, draw, first, count, bytes);
        break;
    }
}
