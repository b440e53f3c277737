/* An NVIDIA card's special function unit, which CUDA's fast sine, logarithm and exponential use.
 * It cuts a function into pieces, and gives c0 * 2^shift + c1 * d + c2 * square(d) in integers at
 * the distance d into a piece. That sum has up to 39 bits, so it is carried in two parts here. */
#ifndef SB_TORCH_CUDA_FUNCTION_UNIT_H
#define SB_TORCH_CUDA_FUNCTION_UNIT_H

#include "core/engines/torch-cuda/function_unit.def"
#include "core/math/elementary.h"

typedef uint16_t vu16 __attribute__((vector_size(SB_VECTOR_BYTES)));

/* A table is two words a piece: c0, and c2 above the magnitude of c1. */
#define VALUE_WORD(c0, c1, c2) c0,
#define SLOPE_WORD(c0, c1, c2) (uint32_t)(c2) << 16 | ((c1) < 0 ? -(c1) : (c1)),
#define BOTH_WORDS(c0, c1, c2) {VALUE_WORD(c0, c1, c2) SLOPE_WORD(c0, c1, c2)},

typedef struct {
    uint32_t values[64], slopes[64], pairs[64][2];
} unit_table;

#define UNIT_TABLE(pieces)                                                                         \
    { {pieces(VALUE_WORD)}, {pieces(SLOPE_WORD)}, {pieces(BOTH_WORDS)}, }

/* The hardware's square of a 17-bit distance, for two vectors at once. It is about d * d / 2^19,
 * but each partial product loses its low bits before they are added. */
SB_INLINE v_pair unit_squares(vu32 first, vu32 second) {
    vu16 d = (vu16)((first >> 2 & 0x7FFF) | (second << 14 & 0x7FFF0000));
    vu16 top = d >> 7, cross = {0};
#pragma GCC unroll 7
    for (int bit = 0; bit < 7; bit++) {
        cross += (top & (uint16_t)(0xFFFF << (7 - bit))) * (d & (uint16_t)(1 << bit));
    }
    vu32 squares = (vu32)((top * top >> 1) + (cross >> 7));
    return (v_pair){squares & 0xFFFF, squares >> 16};
}

typedef struct {
    vu32 c0, c1, distance;
    vi32 curve; /* c2 * square(distance) */
} unit_terms;

/* Sixteen lanes hold the table in registers. For fewer, one load a lane is faster. */
SB_INLINE v_pair unit_words(const unit_table *table, vu32 piece) {
    if (SB_LANES == 16) {
        return (v_pair){v_lookup_64(table->values, piece), v_lookup_64(table->slopes, piece)};
    }
    volatile vu32 at = piece;
    vu64 early = {0}, late = {0};
#pragma GCC unroll 4
    for (int k = 0; k < SB_LANES_64; k++) {
        uint64_t pairs[2];
        memcpy(pairs, table->pairs[at[k / 2 * 4 + k % 2]], sizeof *pairs);
        memcpy(pairs + 1, table->pairs[at[k / 2 * 4 + k % 2 + 2]], sizeof *pairs);
        early[k] = pairs[0];
        late[k] = pairs[1];
    }
    return v_unzip((vu32)early, (vu32)late);
}

/* The low 23 bits of `fraction` are the piece and the distance into it. */
SB_INLINE unit_terms unit_terms_at(const unit_table *table, vu32 fraction, vu32 square) {
    v_pair words = unit_words(table, fraction >> 17 & 63);
    return (unit_terms){words.first, words.second & 0xFFFF, fraction & 0x1FFFF,
                        ((vi32)words.second >> 16) * (vi32)square};
}

/* Half of c1 * distance + rest, rounded down. The sum itself may need 33 bits. */
SB_INLINE vu32 half_of_rise(unit_terms terms, vi32 rest) {
    vi32 odd = (vi32)(terms.c1 & -(terms.distance & 1));
    return terms.c1 * (terms.distance >> 1) + (vu32)((odd + rest) >> 1);
}

/* The sum rounded toward zero. Neither is negative, and `large` is the greater unless it is 0. */
SB_INLINE vf32 chopped_sum(vf32 large, vf32 small) {
    vf32 sum = large + small;
    return (vf32)((vi32)sum + ((vi32)(small - (sum - large)) >> 31));
}

/* A phase counts 2^25 to the turn. This mirrors it into the first quarter. */
SB_INLINE vu32 mirrored_phase(vu32 phase) {
    return phase ^ (vu32)((vi32)(phase << 8) >> 31);
}

/* `square` is that of the mirrored phase. */
SB_INLINE vf32 unit_sine(vu32 phase, vu32 square) {
    static const unit_table table = UNIT_TABLE(SB_CUDA_SINE_PIECES);
    unit_terms terms = unit_terms_at(&table, mirrored_phase(phase), square);
    vu32 rise = terms.c1 * terms.distance + (vu32)terms.curve;
    vi32 high = (vi32)((terms.c0 + (rise >> 11)) & ~7U);
    vi32 low = (vi32)(((terms.c0 << 11) + rise) & 0x3FFF);
    vf32 magnitude = chopped_sum(v_i32_to_f32(high) * 0x1p-26F, v_i32_to_f32(low) * 0x1p-37F);
    return (vf32)((vu32)magnitude | (phase << 7 & 0x80000000));
}

/* For 2^-33 <= x < 1. `square` is that of the bits of x. */
SB_INLINE vf32 unit_log2(vf32 x, vu32 square) {
    static const unit_table table = UNIT_TABLE(SB_CUDA_LOG2_PIECES);
    unit_terms terms = unit_terms_at(&table, (vu32)x, square);
    vu32 rise = half_of_rise(terms, 2 * terms.curve + 0x3345) >> 1;
    vi32 high = (vi32)(((terms.c0 + (rise >> 10)) >> 8) + ((((vu32)x >> 23) - 127) << 18));
    vi32 low = (vi32)((terms.c0 << 10) + rise);
    /* The hardware negates by inverting the bits. */
    vi32 negative = high >> 31;
    vf32 magnitude = chopped_sum(v_i32_to_f32(high ^ negative) * 0x1p-18F,
                                 v_i32_to_f32((low ^ negative) & 0x3FFFF) * 0x1p-36F);
    return (vf32)((vu32)magnitude | (vu32)negative << 31);
}

/* A power of 2 as the unit takes it: in fixed point, with 23 bits of fraction. */
SB_INLINE vu32 fixed_power(vf32 y) {
    vf32 magnitude = v_min_f32((vf32)((vu32)y & 0x7FFFFFFF), v_splat_f32(200));
    vi32 fixed = __builtin_convertvector(magnitude * 0x1p23F, vi32);
    vi32 negated = -fixed + ((fixed & 0x7FFFFF) != 0); /* a true mask is -1 */
    return v_select_u32(y < 0, (vu32)negated, (vu32)fixed);
}

/* `square` is that of `power`. A result below the normal range is 0. */
SB_INLINE vf32 unit_exp2(vu32 power, vu32 square) {
    static const unit_table table = UNIT_TABLE(SB_CUDA_EXP2_PIECES);
    unit_terms terms = unit_terms_at(&table, power, square);
    vi32 digits = (vi32)((terms.c0 + (half_of_rise(terms, terms.curve + 0x77E2) >> 12)) >> 2);
    vi32 exponent = ((vi32)power >> 23) + 127;
    vu32 scale = v_select_u32(exponent > 255, v_splat_u32(255), (vu32)(exponent & (exponent > 0)));
    return v_i32_to_f32(digits) * 0x1p-23F * (vf32)(scale << 23);
}

/* 1 / x to some 20 bits, for a positive x. Its table has 128 pieces, and falls. Only the high word
 * of x counts, so the work is done in the odd 32-bit lanes. */
SB_INLINE vf64 unit_reciprocal(vf64 x) {
    static const uint32_t values[] = {SB_CUDA_RECIPROCAL_PIECES(VALUE_WORD)};
    static const uint32_t slopes[] = {SB_CUDA_RECIPROCAL_PIECES(SLOPE_WORD)};
    vu32 piece = (vu32)x >> 13 & 63, distance = (vu32)x & 0x1FFF;
    vi32 late = (vi32)((vu32)x << 12) >> 31;
    vu32 c0 = v_select_u32(late, v_lookup_64(values + 64, piece), v_lookup_64(values, piece));
    vu32 slope = v_select_u32(late, v_lookup_64(slopes + 64, piece), v_lookup_64(slopes, piece));
    vi32 curve = ((vi32)slope >> 16) * (vi32)unit_squares(distance << 4, (vu32){0}).first;
    vi32 rise = ((curve + 0x47E7) >> 3) - (vi32)((slope & 0xFFFF) * distance);
    vu32 digits = (c0 + (vu32)(rise >> 10)) >> 5;
    return small_u64_to_f64((vu64)digits >> 32) * (vf64)((2046 - 21 - ((vu64)x >> 52)) << 52);
}

#endif
