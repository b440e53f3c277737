/* jax.random.permutation: a few stable sorts by fresh random keys. */
#ifndef SB_ENGINES_JAX_PERMUTATION_H
#define SB_ENGINES_JAX_PERMUTATION_H

#include "core/engine.h"

void sb_jax_permutation_prepare(sb_draw *draw, uint64_t key);
bool sb_jax_permutation_build(sb_walk *walk);
void sb_jax_permutation_next(sb_walk *walk, size_t count, void *out);
uint64_t sb_jax_permutation_skip(sb_walk *walk, uint64_t count);
uint64_t sb_jax_permutation_skip_work(const sb_draw *draw, uint64_t count);

#endif
