/* jax.random.randint, in int32. */
#ifndef SB_ENGINES_JAX_INTEGERS_H
#define SB_ENGINES_JAX_INTEGERS_H

#include "core/engines/jax/keys.h"

/* `span` integers from `low` up. They take the draw's params. */
void sb_jax_integers_prepare(sb_draw *draw, sb_jax_key key, uint32_t low, uint32_t span);
void sb_jax_integers_fill(const sb_draw *draw, const sb_quads *quads, void *out);

#endif
