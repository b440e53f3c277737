/* JAX's samplers of floats. Each makes a uniform between two bounds, and transforms it. */
#ifndef SB_ENGINES_JAX_REALS_H
#define SB_ENGINES_JAX_REALS_H

#include "core/engines/sampler.h"

bool sb_jax_uniform_prepare(sb_draw *draw, sb_error *error);
bool sb_jax_normal_prepare(sb_draw *draw, sb_error *error);
bool sb_jax_truncated_normal_prepare(sb_draw *draw, sb_error *error);
bool sb_jax_exponential_prepare(sb_draw *draw, sb_error *error);
bool sb_jax_gumbel_prepare(sb_draw *draw, sb_error *error);
void sb_jax_reals_fill(const sb_draw *draw, const sb_quads *quads, void *out);

#define SB_JAX_SIZES_AT_ONCE 256

/* Before 0.5, every value depends on the tensor's size. This gives the first value of a float32 or
 * float64 draw at each size from `size` on, which is at least 2. */
void sb_jax_first_values(const sb_draw *draw, uint32_t size, double values[SB_JAX_SIZES_AT_ONCE]);

#endif
