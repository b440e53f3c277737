/* PCG64 with the XSL-RR output (O'Neill, 2014), seeded and cut into half words as NumPy does. */
#ifndef SB_GENERATORS_PCG64_H
#define SB_GENERATORS_PCG64_H

#include "core/base/error.h"

typedef struct {
    sb_uint128 state, increment;
    uint64_t words_used; /* since seeding */
    /* A word gives its low half first. Whole words pass a held half by, and leave it held. */
    bool holds_half;
    uint32_t half;
} sb_pcg64;

/* From the state that a SeedSequence gives. */
void sb_pcg64_seed(sb_pcg64 *pcg, const uint64_t words[4]);

void sb_pcg64_words(sb_pcg64 *pcg, size_t count, void *words);
void sb_pcg64_halves(sb_pcg64 *pcg, size_t count, uint32_t *halves);

/* These take a step for each bit of `count`. */
void sb_pcg64_skip_words(sb_pcg64 *pcg, uint64_t count);
void sb_pcg64_skip_halves(sb_pcg64 *pcg, uint64_t count);

#endif
