/* Driving a sequential sampler through one draw, a turn at a time. */
#ifndef SB_WALK_H
#define SB_WALK_H

#include "core/plan/plan.h"

typedef struct {
    sb_walk walk;
    bool built;
    uint64_t spent; /* work since the last look at the clock */
    uint64_t turn_end;
} sb_walker;

void sb_walker_start_turn(sb_walker *walker);

void sb_walker_begin(sb_walker *walker, const sb_draw *draw);

/* Moves forward to `position`. Returns false if the turn ended first. */
bool sb_walker_advance(sb_walker *walker, uint64_t position);

/* Makes some of the plan's next `count` elements, at least one, and returns how many. The walker
 * has been advanced to them. */
size_t sb_walker_make(sb_walker *walker, const sb_plan *plan, size_t count, void *out, int threads);

#endif
