/* The philox stream's elementary functions, from IEEE + - * / alone. Every operation here is part
 * of the frozen stream, and docs/stream.md gives the steps. Errors are in units in the last place,
 * as `make accuracy` finds them: on every input in float32, and on 10^8 samples in float64. */
#ifndef SB_MATH_ELEMENTARY_H
#define SB_MATH_ELEMENTARY_H

#include "core/isa/vector.h"
#include "core/math/coefficients.h"

#define SB_DEFINE_HORNER(suffix, scalar)                                                           \
    SB_INLINE v##suffix horner_##suffix(v##suffix x, const scalar *terms, size_t count) {          \
        v##suffix sum = v_splat_##suffix(terms[count - 1]);                                        \
        _Pragma("GCC unroll 16") for (size_t i = 2; i <= count; i++) {                             \
            sum = sum * x + terms[count - i];                                                      \
        }                                                                                          \
        return sum;                                                                                \
    }
SB_DEFINE_HORNER(f32, float)
SB_DEFINE_HORNER(f64, double)

#define POLYNOMIAL(x, terms)                                                                       \
    _Generic((x), vf32 : horner_f32, vf64 : horner_f64)(x, terms, SB_COUNT_OF(terms))

/* log(1 + f) = 2 atanh(s) for s = f / (2 + f), arranged so that the leading f is exact. */
#define LOG_1_PLUS(f, s, terms) ((f) - (s) * ((f) - (s) * (s)*POLYNOMIAL((s) * (s), terms)))

/* log(x * 2^power), for a positive normal x. Worst error 1.07, at 0x1.6a02a2p-21. */
SB_INLINE vf32 stream_log_f32(vf32 x, int power) {
    const int32_t root_half = 0x3F3504F3;
    vi32 shifted = (vi32)x + (power * (1 << 23) - root_half);
    vf32 f = (vf32)((shifted & 0x7FFFFF) + root_half) - 1;
    vf32 s = f / (2 + f);
    return v_i32_to_f32(shifted >> 23) * 0x1.62e43p-1F + LOG_1_PLUS(f, s, sb_log_f32);
}

/* An integer below 2^52, exactly. AVX2 has no conversion from 64 bits. */
SB_INLINE vf64 small_u64_to_f64(vu64 value) {
    return (vf64)(value | 0x4330000000000000) - 0x1p52;
}

/* Worst error 1.51, at 0x1.67d7f8b636bd8p-3. */
SB_INLINE vf64 stream_log_f64(vf64 x) {
    const uint64_t root_half = 0x3FE6A09E667F3BCD;
    vu64 shifted = (vu64)x + (((uint64_t)1023 << 52) - root_half);
    vf64 f = (vf64)((shifted & 0xFFFFFFFFFFFFF) + root_half) - 1;
    vf64 s = f / (2 + f);
    vf64 exponent = small_u64_to_f64(shifted >> 52) - 1023;
    return exponent * 0x1.62e42fefa39efp-1 + LOG_1_PLUS(f, s, sb_log_f64);
}

/* Sine and cosine take |x| <= pi / 4. Worst error 0.76, at 0x1.917ccp-1. */
SB_INLINE vf32 stream_sin_f32(vf32 x) {
    return x + x * (x * x) * POLYNOMIAL(x * x, sb_sin_f32);
}

/* Worst error 0.75, at -0x1.8c92805410f34p-1. */
SB_INLINE vf64 stream_sin_f64(vf64 x) {
    return x + x * (x * x) * POLYNOMIAL(x * x, sb_sin_f64);
}

/* Worst error 1.69, at 0x1.91f8d4p-1. */
SB_INLINE vf32 stream_cos_f32(vf32 x) {
    return 1 + x * x * POLYNOMIAL(x * x, sb_cos_f32);
}

/* Worst error 1.14, at 0x1.8130bc0ef79c8p-1. */
SB_INLINE vf64 stream_cos_f64(vf64 x) {
    return 1 + x * x * POLYNOMIAL(x * x, sb_cos_f64);
}

/* exp(r) - 1, for |r| <= log(2) / 2. */
SB_INLINE vf64 stream_small_expm1_f64(vf64 r) {
    return r + r * r * POLYNOMIAL(r, sb_exp_f64);
}

/* Adding 1.5 * 2^23 (or 2^52) rounds to an integer, and leaves that in the low bits. Scaling in two
 * halves lets the result overflow, or round once as a subnormal. */
typedef struct {
    vf32 shifted, rest;
} reduced_f32;

SB_INLINE reduced_f32 stream_exp_reduce_f32(vf32 x) {
    x = v_clamp_f32(x, v_splat_f32(-104), v_splat_f32(89));
    vf32 shifted = x * 0x1.715476p+0F + 0x1.8p23F;
    vf32 k = shifted - 0x1.8p23F;
    return (reduced_f32){shifted, x - k * 0x1.62e4p-1F - k * 0x1.7f7d1cp-20F};
}

/* After the reduction, the worst error is 0.98, at -0x1.7714d4p+2. */
SB_INLINE vf32 stream_exp_finish_f32(reduced_f32 x) {
    vf32 r = x.rest;
    vf32 near_one = 1 + (r + r * r * POLYNOMIAL(r, sb_exp_f32));
    vu32 biased = (vu32)x.shifted - (0x4B400000 - 2 * 127);
    return near_one * (vf32)(biased >> 1 << 23) * (vf32)((biased - (biased >> 1)) << 23);
}

/* Worst error 1.01, at 0x1.9c7295a3797d4p+7. */
SB_INLINE vf64 stream_exp_f64(vf64 x) {
    x = v_clamp_f64(x, v_splat_f64(-746), v_splat_f64(710));
    vf64 shifted = x * 0x1.71547652b82fep+0 + 0x1.8p52;
    vf64 k = shifted - 0x1.8p52;
    vf64 r = x - k * 0x1.62e42feep-1 - k * 0x1.a39ef35793c76p-33;
    vf64 near_one = 1 + stream_small_expm1_f64(r);
    vu64 biased = (vu64)shifted - (0x4338000000000000 - 2 * 1023);
    return near_one * (vf64)(biased >> 1 << 52) * (vf64)((biased - (biased >> 1)) << 52);
}

#endif
