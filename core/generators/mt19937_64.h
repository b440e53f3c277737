/* MT19937-64 (Nishimura, 2000), as C++ seeds it from a std::seed_seq. */
#ifndef SB_GENERATORS_MT19937_64_H
#define SB_GENERATORS_MT19937_64_H

#include "core/isa/dispatch.h"

#define SB_MT64_BLOCK 312

typedef struct {
    uint64_t state[SB_MT64_BLOCK + 1]; /* the last repeats the first, so the twist need not wrap */
    size_t used;                       /* of `state` */
    uint64_t words_used;               /* since seeding */
} sb_mt64;

/* From std::seed_seq{seed}. */
void sb_mt64_seed(sb_mt64 *mt, uint32_t seed);

/* Passes over any number of words, within a few milliseconds. */
void sb_mt64_skip(sb_mt64 *mt, uint64_t count);
uint64_t sb_mt64_skip_work(uint64_t count);

/* A NULL `words` passes over them. */
SB_DECLARE_KERNEL(void, sb_mt64_words, (sb_mt64 * mt, size_t count, uint64_t *words))

/* libstdc++'s generate_canonical before GCC 16, as sb_unit_draws. Either type takes one word. */
SB_DECLARE_KERNEL(void, sb_mt64_units_f32, (void *generator, size_t count, void *units))
SB_DECLARE_KERNEL(void, sb_mt64_units_f64, (void *generator, size_t count, void *units))

#endif
