/* A permutation made by a stable sort on uniform random keys, in steps that can be cancelled. */
#ifndef SB_DISTRIBUTIONS_KEY_SORT_H
#define SB_DISTRIBUTIONS_KEY_SORT_H

#include "core/engines/sampler.h"

#define SB_KEY_SORT_WORK_PER_ITEM 8

/* The scratch begins with one of these per element, in their sorted order once a round is done. */
typedef struct {
    uint32_t key, value;
} sb_keyed;

/* All zero at the start. */
typedef struct {
    unsigned round; /* the rounds that are done */
    unsigned phase;
    size_t done; /* items or buckets of this phase */
} sb_sort_progress;

/* The keys of `count` places, from a multiple of SB_TILE. `keys` has room for a whole tile. */
typedef void sb_key_source(const sb_draw *draw, unsigned round, size_t first, size_t count,
                           uint32_t *keys);

/* Sets the draw's scratch and work. The first round sorts 0 to n - 1, and each later one sorts the
 * result of the round before. */
void sb_key_sort_prepare(sb_draw *draw, unsigned rounds);

void sb_key_sort_step(const sb_walk *walk, sb_sort_progress *progress, sb_key_source *source);

/* A sampler's `next`, for the working type uint32. */
void sb_key_sort_next(sb_walk *walk, size_t count, void *out);

#endif
