/* Steps that XLA compiles, for JAX's kernels. */
#ifndef SB_JAX_ARITHMETIC_H
#define SB_JAX_ARITHMETIC_H

#include "core/distributions/flushing.h"

/* A maximum and a minimum where -0 is below +0, and Horner's rule from the highest power. */
#define DEFINE_XLA_ARITHMETIC(f, u, scalar)                                                        \
    SB_INLINE v##f maximum_##f(v##f a, v##f b) {                                                   \
        return (v##f)((v##u)v_max_##f(a, b) & (v##u)v_max_##f(b, a));                              \
    }                                                                                              \
    SB_INLINE v##f minimum_##f(v##f a, v##f b) {                                                   \
        return (v##f)((v##u)v_min_##f(a, b) | (v##u)v_min_##f(b, a));                              \
    }                                                                                              \
    SB_INLINE v##f fused_horner_##f(v##f x, const scalar *terms, size_t count) {                   \
        v##f sum = v_splat_##f(terms[0]);                                                          \
        _Pragma("GCC unroll 32") for (size_t i = 1; i < count; i++) {                              \
            sum = v_fma_##f(sum, x, v_splat_##f(terms[i]));                                        \
        }                                                                                          \
        return sum;                                                                                \
    }
DEFINE_XLA_ARITHMETIC(f32, u32, float)
DEFINE_XLA_ARITHMETIC(f64, u64, double)
#define FUSED_HORNER(x, terms)                                                                     \
    _Generic((x), vf32 : fused_horner_f32, vf64 : fused_horner_f64)(x, terms, SB_COUNT_OF(terms))

#endif
