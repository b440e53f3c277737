/* JAX's steps from Threefry results to floats. Each `count` is a multiple of 16. The float32 forms
 * serve float16 and bfloat16 too. */
#ifndef SB_JAX_FLOATS_H
#define SB_JAX_FLOATS_H

#include "core/distributions/flushed.h"
#include "core/engines/jax/logarithms.h"

typedef struct {
    double least, most; /* the values are clipped to these */
    sb_jax_logarithm logarithm;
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

/* A ratio of polynomials, for x below 3.84 in size. */
SB_DECLARE_KERNEL(float, sb_jax_erf, (float x))

#endif
