/* What a sequential plan costs beyond its own elements, known before any work starts. */
#ifndef SB_COST_H
#define SB_COST_H

#include "core/plan/plan.h"

/* The fixed cost, in draws, of a call to a sampler. */
#define SB_CALL_DRAWS 16

uint64_t sb_skip_draws(const sb_draw *draw, uint64_t count);

/* Draws made and thrown away in reading from element `first` to the end: `after`, what lies before
 * that element, and the gaps between a slice's runs. */
double sb_replay_draws(const sb_plan *plan, uint64_t first);

/* The largest `scratch_bytes` of any draw. */
size_t sb_scratch_bytes(const sb_plan *plan);

/* The elements of the largest draw that is built whole. */
uint64_t sb_held_elements(const sb_plan *plan);

#endif
