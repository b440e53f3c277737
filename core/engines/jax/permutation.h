/* jax.random.permutation: a few stable sorts by fresh random keys. */
#ifndef SB_ENGINES_JAX_PERMUTATION_H
#define SB_ENGINES_JAX_PERMUTATION_H

#include "core/engines/jax/keys.h"

void sb_jax_permutation_prepare(sb_draw *draw, sb_jax_key key);
bool sb_jax_permutation_build(sb_walk *walk);

#endif
