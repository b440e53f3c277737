/* XLA's logarithms, in each way that a release of JAX has compiled them. The kernels work in place,
 * on at most SB_TILE values, and `count` is a multiple of 16. */
#ifndef SB_JAX_LOGARITHMS_H
#define SB_JAX_LOGARITHMS_H

#include "core/isa/dispatch.h"
#include "core/ops/draw.h"

/* But in the last way, log is a polynomial in float32 and the C library's in float64, and log1p(t)
 * is a ratio of polynomials near 0 and log(1 + t) beyond. */
typedef enum {
    SB_JAX_LOG_USUAL,
    SB_JAX_LOG_FUSES_CUBE, /* near 0, log1p fuses its cubic term and not its square */
    SB_JAX_LOG_IN_FLOAT16, /* it rounds each step to float16 */
    SB_JAX_LOG_ENDS_EARLY, /* in float64, "near" ends at sqrt(1/2) - 1 and not at 1 - sqrt(2) */
    SB_JAX_LOG_RATIO,      /* one ratio serves for all, and erfinv has other terms to suit it */
} sb_jax_logarithm;

sb_jax_logarithm sb_jax_logarithm_of(const sb_draw *draw);

/* Refuses a draw for which the release has no one way. */
bool sb_jax_check_log1p(const sb_draw *draw, sb_error *error);

/* -log(x), for x that is positive and not subnormal. float32's is rounded to `dtype`. */
SB_DECLARE_KERNEL(void, sb_jax_minus_log_f32,
                  (sb_jax_logarithm way, const sb_dtype *dtype, size_t count, float *values))
SB_DECLARE_KERNEL(void, sb_jax_minus_log_f64, (sb_jax_logarithm way, size_t count, double *values))

/* -log1p(-x), for x in [0, 1). Under SB_JAX_LOG_RATIO, 1 - x must be exact. */
SB_DECLARE_KERNEL(void, sb_jax_minus_log1p_f32, (sb_jax_logarithm way, size_t count, float *values))
SB_DECLARE_KERNEL(void, sb_jax_minus_log1p_f64,
                  (sb_jax_logarithm way, size_t count, double *values))

#endif
