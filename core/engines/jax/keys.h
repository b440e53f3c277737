/* How a JAX key becomes other keys, and random words. */
#ifndef SB_ENGINES_JAX_KEYS_H
#define SB_ENGINES_JAX_KEYS_H

#include "core/engines/sampler.h"

/* The old layout numbers its words in 32 bits, and JAX starts further keys beyond this many. */
#define SB_JAX_MOST_OLD_WORDS (UINT32_MAX - 1)

typedef struct {
    uint64_t words;
    bool has_old_layout; /* jax_threefry_partitionable is off */
} sb_jax_key;

/* split(key, parts)[index] */
sb_jax_key sb_jax_split(sb_jax_key key, uint64_t parts, uint64_t index);
sb_jax_key sb_jax_fold_in(sb_jax_key key, uint64_t value);

/* The random bits of the elements in `quads`, in a tensor of `count` elements. An element gets the
 * low `bits` of its word: 8, 16 or 32. */
void sb_jax_words(sb_jax_key key, uint64_t count, unsigned bits, const sb_quads *quads,
                  uint32_t *words);
void sb_jax_wide_words(sb_jax_key key, uint64_t count, const sb_quads *quads, uint64_t *words);

#endif
