/* What the frameworks' choice, choices and sample share. Each picks indices below n, which are its
 * result or stand for the request's values. */
#ifndef SB_DISTRIBUTIONS_POPULATION_H
#define SB_DISTRIBUTIONS_POPULATION_H

#include "core/engines/sampler.h"

#define SB_POPULATION_TAKES (SB_TAKES_POPULATION | SB_TAKES_X)
#define SB_POPULATION_DTYPES (SB_WIDE_FLOATS | SB_ONLY(INT32) | SB_ONLY(INT64))

static inline uint64_t sb_population(const sb_draw *draw) {
    return (uint64_t)draw->integer[SB_N];
}

/* A sampler's `next`, where the scratch begins with all the indices, as uint64_t. */
void sb_population_next(sb_walk *walk, size_t count, void *out);

/* The same by way of `pick`, which writes the walk's next `count` indices. */
void sb_population_pick(sb_walk *walk, void (*pick)(sb_walk *, size_t, uint64_t *), size_t count,
                        void *out);

#endif
