/* A permutation made by swaps, whole, in a walk's scratch. The engine chooses the swaps. */
#ifndef SB_DISTRIBUTIONS_SHUFFLE_H
#define SB_DISTRIBUTIONS_SHUFFLE_H

#include "core/engines/engine.h"

/* Step k swaps position `first + k`, or `first - k`, with position `partners[k]`. */
typedef struct {
    uint64_t first;
    bool downwards;
    size_t count;
    uint32_t partners[SB_TILE];
} sb_swaps;

/* Chooses the swaps after the first `done`. Returns whether they are the last. */
typedef bool sb_choose_swaps(sb_walk *walk, uint64_t done, sb_swaps *swaps);

bool sb_shuffle_prepare(sb_draw *draw, sb_error *error);
bool sb_shuffle_build(sb_walk *walk, sb_choose_swaps *choose);
void sb_shuffle_next(sb_walk *walk, size_t count, void *out);

/* `skip` and `skip_work` for any sampler whose `build` leaves nothing to draw. */
uint64_t sb_built_skip(sb_walk *walk, uint64_t count);
uint64_t sb_built_skip_work(const sb_draw *draw, uint64_t count);
#define SB_BUILT_WHOLE                                                                             \
    .slice_cost = SB_SLICE_WHOLE, .skip = sb_built_skip, .skip_work = sb_built_skip_work

#endif
