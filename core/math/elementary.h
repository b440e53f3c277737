/* The philox stream's elementary functions, from IEEE + - * / alone. Every operation here is part
 * of the frozen stream, and docs/stream.md gives the steps. Errors are in units in the last place,
 * as `make accuracy` finds them: on every input in float32, and on 10^8 samples in float64. */
#ifndef SB_MATH_ELEMENTARY_H
#define SB_MATH_ELEMENTARY_H

#include "core/isa/vector.h"
#include "core/math/coefficients.h"

/* One vector's chain of products and sums is too long for the CPU to overlap with the next by
 * itself. So each function works in place on `n` vectors, a step of each in turn. `n` is a
 * constant, at most SB_ABREAST. */
#define SB_ABREAST 4
#define EACH_OF(k, n) _Pragma("GCC unroll 4") for (size_t k = 0; (k) < (n); (k)++)
#define EACH(k) EACH_OF(k, SB_ABREAST)

#define SB_DEFINE_HORNER(suffix, scalar)                                                           \
    SB_INLINE void horner_##suffix(size_t n, const v##suffix *x, const scalar *terms,              \
                                   size_t count, v##suffix *sums) {                                \
        EACH_OF(k, n) sums[k] = v_splat_##suffix(terms[count - 1]);                                \
        _Pragma("GCC unroll 16") for (size_t i = 2; i <= count; i++) {                             \
            EACH_OF(k, n) sums[k] = sums[k] * x[k] + terms[count - i];                             \
        }                                                                                          \
    }
SB_DEFINE_HORNER(f32, float)
SB_DEFINE_HORNER(f64, double)

#define POLYNOMIALS(n, x, terms, sums)                                                             \
    _Generic(*(x), vf32 : horner_f32, vf64 : horner_f64)(n, x, terms, SB_COUNT_OF(terms), sums)

/* f becomes log(1 + f) = 2 atanh(s) for s = f / (2 + f), with the leading f kept exact. */
#define SB_DEFINE_LOGS_OF_1_PLUS(suffix)                                                           \
    SB_INLINE void logs_of_1_plus_##suffix(size_t n, v##suffix *f) {                               \
        v##suffix s[SB_ABREAST], square[SB_ABREAST], sum[SB_ABREAST];                              \
        EACH_OF(k, n) s[k] = f[k] / (2 + f[k]);                                                    \
        EACH_OF(k, n) square[k] = s[k] * s[k];                                                     \
        POLYNOMIALS(n, square, sb_log_##suffix, sum);                                              \
        EACH_OF(k, n) sum[k] = f[k] - square[k] * sum[k];                                          \
        EACH_OF(k, n) f[k] -= s[k] * sum[k];                                                       \
    }
SB_DEFINE_LOGS_OF_1_PLUS(f32)
SB_DEFINE_LOGS_OF_1_PLUS(f64)

/* log(x * 2^power), for a positive normal x. Worst error 1.07, at 0x1.6a02a2p-21. */
SB_INLINE void stream_logs_f32(size_t n, vf32 *x, int power) {
    const int32_t root_half = 0x3F3504F3;
    vi32 shifted[SB_ABREAST];
    EACH_OF(k, n) shifted[k] = (vi32)x[k] + (power * (1 << 23) - root_half);
    EACH_OF(k, n) x[k] = (vf32)((shifted[k] & 0x7FFFFF) + root_half) - 1;
    logs_of_1_plus_f32(n, x);
    EACH_OF(k, n) x[k] += v_i32_to_f32(shifted[k] >> 23) * 0x1.62e43p-1F;
}

/* An integer below 2^52, exactly. AVX2 has no conversion from 64 bits. */
SB_INLINE vf64 small_u64_to_f64(vu64 value) {
    return (vf64)(value | 0x4330000000000000) - 0x1p52;
}

/* word / 2^32, exactly, since the word becomes the fraction of a power of two. */
SB_INLINE vf64 word_unit_f64(vu64 word) {
    return (vf64)(word | (vu64)v_splat_f64(0x1p20)) - 0x1p20;
}

/* (coarse + (fine + 1/2) / 2^32) / 2^32 for two words. Both parts are exact, so it rounds once. */
SB_INLINE vf64 open_unit_f64(vu64 coarse, vu64 fine) {
    return word_unit_f64(coarse) +
           ((vf64)(fine | (vu64)v_splat_f64(0x1p-12)) - (0x1p-12 - 0x1p-65));
}

/* Worst error 1.51, at 0x1.67d7f8b636bd8p-3. */
SB_INLINE void stream_logs_f64(size_t n, vf64 *x) {
    const uint64_t root_half = 0x3FE6A09E667F3BCD;
    vu64 shifted[SB_ABREAST];
    EACH_OF(k, n) shifted[k] = (vu64)x[k] + (((uint64_t)1023 << 52) - root_half);
    EACH_OF(k, n) x[k] = (vf64)((shifted[k] & 0xFFFFFFFFFFFFF) + root_half) - 1;
    logs_of_1_plus_f64(n, x);
    EACH_OF(k, n) {
        vf64 exponent = (vf64)(shifted[k] >> 52 | 0x4330000000000000) - (0x1p52 + 1023);
        x[k] += exponent * 0x1.62e42fefa39efp-1;
    }
}

/* x becomes its sine, for |x| <= pi / 4. Worst errors:
 *   float32: sine 0.76, at 0x1.917ccp-1; cosine 1.69, at 0x1.91f8d4p-1
 *   float64: sine 0.75, at -0x1.8c92805410f34p-1; cosine 1.14, at 0x1.8130bc0ef79c8p-1 */
#define SB_DEFINE_SINES(suffix)                                                                    \
    SB_INLINE void stream_sines_##suffix(size_t n, v##suffix *x, v##suffix *cosines) {             \
        v##suffix square[SB_ABREAST], sum[SB_ABREAST];                                             \
        EACH_OF(k, n) square[k] = x[k] * x[k];                                                     \
        POLYNOMIALS(n, square, sb_sin_##suffix, sum);                                              \
        EACH_OF(k, n) x[k] += x[k] * square[k] * sum[k];                                           \
        POLYNOMIALS(n, square, sb_cos_##suffix, sum);                                              \
        EACH_OF(k, n) cosines[k] = 1 + square[k] * sum[k];                                         \
    }
SB_DEFINE_SINES(f32)
SB_DEFINE_SINES(f64)

/* exp(r) - 1, for |r| <= log(2) / 2. */
#define SB_DEFINE_SMALL_EXPM1S(suffix)                                                             \
    SB_INLINE void small_expm1s_##suffix(size_t n, v##suffix *r) {                                 \
        v##suffix sum[SB_ABREAST];                                                                 \
        POLYNOMIALS(n, r, sb_exp_##suffix, sum);                                                   \
        EACH_OF(k, n) r[k] += r[k] * r[k] * sum[k];                                                \
    }
SB_DEFINE_SMALL_EXPM1S(f32)
SB_DEFINE_SMALL_EXPM1S(f64)

/* Adding 1.5 * 2^23 (or 2^52) rounds to an integer, and leaves that in the low bits. Scaling in two
 * halves lets the result overflow, or round once as a subnormal.
 * Worst error 0.98, at -0x1.7714d4p+2. */
SB_INLINE void stream_exps_f32(size_t n, vf32 *x) {
    vf32 shifted[SB_ABREAST];
    EACH_OF(k, n) x[k] = v_clamp_f32(x[k], v_splat_f32(-104), v_splat_f32(89));
    EACH_OF(k, n) shifted[k] = x[k] * 0x1.715476p+0F + 0x1.8p23F;
    EACH_OF(k, n) {
        vf32 whole = shifted[k] - 0x1.8p23F;
        x[k] = x[k] - whole * 0x1.62e4p-1F - whole * 0x1.7f7d1cp-20F;
    }
    small_expm1s_f32(n, x);
    EACH_OF(k, n) {
        vu32 biased = (vu32)shifted[k] - (0x4B400000 - 2 * 127);
        x[k] = (1 + x[k]) * (vf32)(biased >> 1 << 23) * (vf32)((biased - (biased >> 1)) << 23);
    }
}

/* Worst error 1.01, at 0x1.9c7295a3797d4p+7. */
SB_INLINE void stream_exps_f64(size_t n, vf64 *x) {
    vf64 shifted[SB_ABREAST];
    EACH_OF(k, n) x[k] = v_clamp_f64(x[k], v_splat_f64(-746), v_splat_f64(710));
    EACH_OF(k, n) shifted[k] = x[k] * 0x1.71547652b82fep+0 + 0x1.8p52;
    EACH_OF(k, n) {
        vf64 whole = shifted[k] - 0x1.8p52;
        x[k] = x[k] - whole * 0x1.62e42feep-1 - whole * 0x1.a39ef35793c76p-33;
    }
    small_expm1s_f64(n, x);
    EACH_OF(k, n) {
        vu64 biased = (vu64)shifted[k] - (0x4338000000000000 - 2 * 1023);
        x[k] = (1 + x[k]) * (vf64)(biased >> 1 << 52) * (vf64)((biased - (biased >> 1)) << 52);
    }
}

/* For one vector. */
SB_INLINE vf64 stream_log_f64(vf64 x) {
    stream_logs_f64(1, &x);
    return x;
}

SB_INLINE vf64 stream_sin_f64(vf64 x) {
    vf64 cosine;
    stream_sines_f64(1, &x, &cosine);
    return x;
}

SB_INLINE vf64 stream_cos_f64(vf64 x) {
    vf64 cosine;
    stream_sines_f64(1, &x, &cosine);
    return cosine;
}

SB_INLINE vf64 stream_exp_f64(vf64 x) {
    stream_exps_f64(1, &x);
    return x;
}

#endif
