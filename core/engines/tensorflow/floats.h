/* TensorFlow's steps from Philox words to floats. Each `count` is a multiple of 32, at most
 * SB_TILE. The float32 forms serve float16 and bfloat16 too. */
#ifndef SB_TENSORFLOW_FLOATS_H
#define SB_TENSORFLOW_FLOATS_H

#include "core/distributions/flushed.h"
#include "core/isa/dispatch.h"

/* In [0, 1): from one word each, or two for float64. */
SB_DECLARE_KERNEL(void, sb_tensorflow_fractions_f32,
                  (const sb_dtype *dtype, const uint32_t *words, size_t count, float *out))
SB_DECLARE_KERNEL(void, sb_tensorflow_fractions_f64,
                  (const uint32_t *words, size_t count, double *out))

SB_DECLARE_KERNEL(void, sb_tensorflow_normals_f32,
                  (const uint32_t *words, size_t count, float *out))

SB_DECLARE_KERNEL(void, sb_tensorflow_scale_f32,
                  (const sb_dtype *dtype, sb_line scaling, size_t count, float *values))
SB_DECLARE_KERNEL(void, sb_tensorflow_scale_f64, (sb_line scaling, size_t count, double *values))

#endif
