/* What a search needs of JAX, beyond requests. */
#ifndef SB_ENGINES_JAX_JAX_H
#define SB_ENGINES_JAX_JAX_H

#include "core/ops/draw.h"

#define SB_JAX_SIZES_AT_ONCE 256

/* Before 0.5, every value depends on the tensor's size. This gives the first value of a float32 or
 * float64 draw at each size from `size` on, which is at least 2. */
void sb_jax_first_values(const sb_draw *draw, uint32_t size, double values[SB_JAX_SIZES_AT_ONCE]);

#endif
