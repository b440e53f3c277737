/* Arithmetic as JAX and TensorFlow run it, with x86's flush-to-zero on, and with float16 and
 * bfloat16 worked in float32 and rounded after each step. Operands must not be subnormal.
 *
 * x86 flushes a result that is still tiny when rounded to full precision. Gradual underflow may
 * round that result up to the smallest normal value, so the test is made on twice the result. */
#ifndef SB_FLUSHING_H
#define SB_FLUSHING_H

#include "core/distributions/flushed.h"
#include "core/dtypes/dtype.h"
#include "core/isa/vector.h"

#include <float.h>

#define SB_FLUSHED_ARITHMETIC(f, u, sign, least)                                                   \
    SB_INLINE v##f v_abs_##f(v##f x) {                                                             \
        return (v##f)((v##u)x & ~(sign));                                                          \
    }                                                                                              \
    SB_INLINE v##f v_flush_##f(v##f result, v##f twice) {                                          \
        return (v##f)((v##u)result & (~(v##u)(v_abs_##f(twice) < 2 * (least)) | (sign)));          \
    }                                                                                              \
    SB_INLINE v##f v_add_flushed_##f(v##f a, v##f b) {                                             \
        return v_flush_##f(a + b, 2 * (a + b));                                                    \
    }                                                                                              \
    /* In these two, `a` is far from overflow. */                                                  \
    SB_INLINE v##f v_multiply_flushed_##f(v##f a, v##f b) {                                        \
        return v_flush_##f(a * b, (a + a) * b);                                                    \
    }                                                                                              \
    SB_INLINE v##f v_fma_flushed_##f(v##f a, v##f b, v##f c) {                                     \
        return v_flush_##f(v_fma_##f(a, b, c), v_fma_##f(a + a, b, c + c));                        \
    }
SB_FLUSHED_ARITHMETIC(f32, u32, 1U << 31, FLT_MIN)
SB_FLUSHED_ARITHMETIC(f64, u64, 1ULL << 63, DBL_MIN)

/* The nearest value of the dtype, ties to even, still as float32. `x` is not NaN. */
SB_INLINE vf32 v_round_to(sb_dtype_id dtype, vf32 x) {
    vu32 bits = (vu32)x;
    if (dtype == SB_BFLOAT16) {
        return (vf32)((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000);
    }
    if (dtype == SB_FLOAT16) {
        /* The last place of `aligner` is float16's at this size. */
        vf32 size = v_min_f32(v_abs_f32(x), v_splat_f32(0x1p16F));
        vf32 binade = (vf32)((vu32)size & 0x7F800000);
        vf32 aligner = v_max_f32(binade, v_splat_f32(0x1p-14F)) * 0x1p13F;
        size = (size + aligner) - aligner;
        size = v_select_f32(size < 0x1p16F, size, v_splat_f32(__builtin_inff()));
        return (vf32)((vu32)size | (bits & 0x80000000));
    }
    return x;
}

/* Whether x * scale + shift is zero or far from subnormal, for any float32 x that is zero or from
 * 2^-40 to 2^40 in size. Then plain arithmetic gives the same result. */
SB_INLINE bool sb_needs_no_flush(sb_line scaling) {
    return scaling.scale >= 0x1p-40 && scaling.scale <= 0x1p40 &&
           (scaling.shift == 0 || __builtin_fabs(scaling.shift) >= 0x1p-40);
}

/* x * scale + shift, in two steps. */
SB_INLINE vf32 v_scale_flushed(sb_dtype_id dtype, vf32 x, vf32 scale, vf32 shift) {
    vf32 product = v_round_to(dtype, v_multiply_flushed_f32(x, scale));
    return v_round_to(dtype, v_add_flushed_f32(product, shift));
}

/* Values in [0, 1), from the low `width` bits of each word. */
SB_INLINE vf32 v_low_fraction_f32(vu32 words, int width) {
    return (vf32)(words << (32 - width) >> 9 | 0x3F800000) - 1;
}

SB_INLINE vf64 v_low_fraction_f64(vu64 words) {
    return (vf64)((words & 0xFFFFFFFFFFFFF) | 0x3FF0000000000000) - 1;
}

#endif
