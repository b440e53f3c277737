/* jax.random.choice and categorical. In JAX's default mode, weights and logits are float32. */
#ifndef SB_ENGINES_JAX_CHOICE_H
#define SB_ENGINES_JAX_CHOICE_H

#include "core/distributions/population.h"

bool sb_jax_choice_prepare(sb_draw *draw, sb_error *error);
bool sb_jax_choice_take_weights(sb_draw *draw, const sb_weight_tally *tally, sb_error *error);
bool sb_jax_choice_build(sb_walk *walk);
void sb_jax_choice_next(sb_walk *walk, size_t count, void *out);

/* The build leaves the indices for sb_shuffle_next. */
bool sb_jax_categorical_prepare(sb_draw *draw, sb_error *error);
bool sb_jax_categorical_build(sb_walk *walk);

#endif
