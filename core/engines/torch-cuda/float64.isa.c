/* The float64 transforms. The polynomials are NVIDIA's, from CUDA's log, sincospi and exp. */
#include "core/engines/torch-cuda/function_unit.h"
#include "core/engines/torch-cuda/transforms.h"

#include <math.h>

#define LN_2_HIGH 0x1.62e42fefa39efp-1
#define LN_2_LOW 0x1.abc9e3b39803fp-56
/* Adding this rounds to an integer, and leaves that in the low bits. */
#define ROUNDER 0x1.8p52

#define FUSED_POLYNOMIAL(x, terms) fused_horner(x, terms, SB_COUNT_OF(terms))

/* The highest term comes first. */
SB_INLINE vf64 fused_horner(vf64 x, const double *terms, size_t count) {
    vf64 sum = v_splat_f64(terms[0]);
#pragma GCC unroll 12
    for (size_t i = 1; i < count; i++) {
        sum = v_fma_f64(sum, x, v_splat_f64(terms[i]));
    }
    return sum;
}

SB_INLINE vf64 times_plus(vf64 value, double factor, vf64 addend) {
    return v_fma_f64(value, v_splat_f64(factor), addend);
}

SB_INLINE vf64 along(sb_line line, vf64 value) {
    return times_plus(value, line.scale, v_splat_f64(line.shift));
}

/* Only the last sum rounds. */
SB_INLINE vf64 load_units(const sb_thread_words *block, size_t lane, size_t at) {
    vu64 bits = v_load_u32_as_u64(block->words[2 * lane] + at) ^
                v_load_u32_as_u64(block->words[2 * lane + 1] + at) << 21;
    return small_u64_to_f64(bits >> 32) * 0x1p-21 + small_u64_to_f64(bits & UINT32_MAX) * 0x1p-53 +
           0x1p-54;
}

void SB_HERE(sb_cuda_uniform_f64)(const sb_cuda_interval *interval, const sb_thread_words *block,
                                  unsigned lane, size_t count, double *out) {
    sb_line line = interval->line;
    double least = interval->least_like_high, most = interval->most_like_high;
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        vf64 x = along(line, load_units(block, lane, i));
        v_store_f64(out + i, v_select_f64((x >= least) & (x <= most), v_splat_f64(line.shift), x));
    }
}

/* log(m) = 2 atanh(q / 2) for q = 2 (m - 1) / (m + 1), with m near 1. */
SB_INLINE vf64 precise_log(vf64 unit) {
    static const double terms[] = {
        0x1.1380b3ae80f1ep-20, 0x1.0ee258b7a8b04p-18, 0x1.3b2669f02676fp-16, 0x1.745cba9ab0956p-14,
        0x1.c71c72d1b5154p-12, 0x1.24924923be72dp-9,  0x1.999999999a3c4p-7,  0x1.5555555555554p-4};
    const uint64_t least_m = 0x3FE6A09F00000000;
    vu64 shifted = (vu64)unit + (((uint64_t)1023 << 52) - least_m);
    vf64 m = (vf64)((shifted & 0xFFFFFFFFFFFFF) + least_m);
    vf64 exponent = small_u64_to_f64(shifted >> 52) - 1023;

    vf64 f = m - 1, inverse = unit_reciprocal(m + 1);
    vf64 miss = v_fma_f64(-(m + 1), inverse, v_splat_f64(1));
    inverse = v_fma_f64(v_fma_f64(miss, miss, miss), inverse, inverse);
    vf64 q = v_fma_f64(f, inverse, f * inverse);
    vf64 rest_of_q = inverse * v_fma_f64(-q, f, 2 * (f - q));
    vf64 low = v_fma_f64(q * q * FUSED_POLYNOMIAL(q * q, terms), q, rest_of_q);
    vf64 high = times_plus(exponent, LN_2_HIGH, q);
    vf64 rounding = times_plus(-exponent, LN_2_HIGH, high) - q;
    return high + times_plus(exponent, LN_2_LOW, low - rounding);
}

void SB_HERE(sb_cuda_exponential_f64)(double scale, const sb_thread_words *block, unsigned lane,
                                      size_t count, double *out) {
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        vf64 unit = load_units(block, lane, i);
        vf64 guarded = v_select_f64(unit >= 1 - 0x1p-53, v_splat_f64(-0x1p-53), precise_log(unit));
        v_store_f64(out + i, scale * guarded);
    }
}

/* The sine of `quarters` quarter turns more than the angle whose sine and cosine are given. Adding
 * zero makes a zero positive. */
SB_INLINE vf64 turned(vf64 sine, vf64 cosine, vu64 quarters) {
    vf64 chosen = v_select_f64((vi64) - (quarters & 1), cosine, sine);
    return (vf64)((vu64)chosen ^ (quarters & 2) << 62) + 0.0;
}

void SB_HERE(sb_cuda_normals_f64)(sb_line line, const sb_thread_words *block, size_t count,
                                  double *sines, double *cosines) {
    static const double sine_terms[] = {0x1.5db65f9785ebap-33,
                                        -0x1.ae5f12cb0d246p-26,
                                        0x1.71de369ace392p-19,
                                        -0x1.a01a019db62a1p-13,
                                        0x1.1111111110818p-7,
                                        -0x1.5555555555554p-3,
                                        0};
    static const double cosine_terms[] = {-0x1.8ff8320fd8164p-37,
                                          0x1.1eea7c1ef8528p-29,
                                          -0x1.27e4f8e06e6d9p-22,
                                          0x1.a01a019ddbce9p-16,
                                          -0x1.6c16c16c15d47p-10,
                                          0x1.5555555555551p-5,
                                          -0.5,
                                          1};
    /* The squared radii wait in `sines`. Two short loops overlap better than one long one. */
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        v_store_f64(sines + i, -2 * precise_log(load_units(block, 0, i)));
    }
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        vf64 radius = v_sqrt_f64(v_load_f64(sines + i));
        vf64 half_turns = 2 * load_units(block, 1, i);
        vf64 quarters = 2 * half_turns + ROUNDER;
        vf64 rest = half_turns - (quarters - ROUNDER) / 2;
        vf64 x = times_plus(rest, M_PI, rest * 0x1.1a62633145c07p-53);
        vf64 sine = v_fma_f64(FUSED_POLYNOMIAL(x * x, sine_terms), x, x);
        vf64 cosine = FUSED_POLYNOMIAL(x * x, cosine_terms);
        v_store_f64(sines + i, along(line, radius * turned(sine, cosine, (vu64)quarters)));
        v_store_f64(cosines + i, along(line, radius * turned(sine, cosine, (vu64)quarters + 1)));
    }
}

/* Scaling in two halves lets the result overflow, or round once as a subnormal. */
void SB_HERE(sb_cuda_exp_f64)(double *values, size_t count) {
    static const double terms[] = {0x1.ade1569ce2bdfp-26,
                                   0x1.28af3fca213eap-22,
                                   0x1.71dee62401315p-19,
                                   0x1.a01997c89eb71p-16,
                                   0x1.a01a014761f65p-13,
                                   0x1.6c16c1852b7afp-10,
                                   0x1.1111111122322p-7,
                                   0x1.55555555502a1p-5,
                                   0x1.5555555555511p-3,
                                   0x1.000000000000bp-1,
                                   1,
                                   1};
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        vf64 x = v_clamp_f64(v_load_f64(values + i), v_splat_f64(-745), v_splat_f64(745));
        vf64 rounded = times_plus(x, 0x1.71547652b82fep+0, v_splat_f64(ROUNDER));
        vf64 k = rounded - ROUNDER;
        vf64 rest = times_plus(k, -LN_2_LOW, times_plus(k, -LN_2_HIGH, x));
        vu64 biased = (vu64)rounded - (vu64)v_splat_f64(ROUNDER - 2 * 1023);
        vf64 result = FUSED_POLYNOMIAL(rest, terms) * (vf64)(biased >> 1 << 52) *
                      (vf64)((biased - (biased >> 1)) << 52);
        v_store_f64(values + i, v_select_f64(x > -745, result, (vf64){0}));
    }
}
