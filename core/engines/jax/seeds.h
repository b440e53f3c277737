/* From a request's seed and key path to the key of its draw. */
#ifndef SB_ENGINES_JAX_SEEDS_H
#define SB_ENGINES_JAX_SEEDS_H

#include "core/engines/jax/keys.h"

/* Whether the draw is made with jax_enable_x64. */
bool sb_jax_is_64_bit(const sb_draw *draw);
/* How many random bits an element takes. */
unsigned sb_jax_element_bits(const sb_draw *draw);

bool sb_jax_check_key(const sb_draw *draw, sb_error *error);
sb_jax_key sb_jax_key_of(const sb_draw *draw);

#endif
