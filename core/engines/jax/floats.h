/* JAX's steps from Threefry results to floats. Each `count` is a multiple of 16. The float32 forms
 * serve float16 and bfloat16 too. */
#ifndef SB_JAX_FLOATS_H
#define SB_JAX_FLOATS_H

#include "core/distributions/flushed.h"
#include "core/isa/dispatch.h"

typedef struct {
    double least, most; /* the values are clipped to these */
    bool is_old;        /* rounds as JAX 0.4 does */
} sb_jax_normal;

SB_DECLARE_KERNEL(void, sb_jax_uniform_f32,
                  (const sb_dtype *dtype, sb_line scaling, const uint32_t *words, size_t count,
                   float *out))
SB_DECLARE_KERNEL(void, sb_jax_uniform_f64,
                  (sb_line scaling, const uint64_t *words, size_t count, double *out))

/* sqrt(2) erfinv(x), clipped, in place. */
SB_DECLARE_KERNEL(void, sb_jax_normal_f32,
                  (const sb_dtype *dtype, sb_jax_normal normal, size_t count, float *values))
SB_DECLARE_KERNEL(void, sb_jax_normal_f64, (sb_jax_normal normal, size_t count, double *values))

/* -log(x), in place, for x that is positive and not subnormal. */
SB_DECLARE_KERNEL(void, sb_jax_minus_log, (const sb_dtype *dtype, size_t count, float *values))

/* -log1p(-x), in place, for x in [0, 1). */
SB_DECLARE_KERNEL(void, sb_jax_exponential_f32, (bool is_old, size_t count, float *values))
SB_DECLARE_KERNEL(void, sb_jax_exponential_f64, (bool is_old, size_t count, double *values))

SB_DECLARE_KERNEL(float, sb_jax_erf, (float x))

#endif
