/* What a plan costs, known before any work starts. */
#ifndef SB_COST_H
#define SB_COST_H

#include "core/plan/plan.h"

/* The fixed work of a call to a sampler. */
#define SB_CALL_WORK 16

uint64_t sb_skip_work(const sb_draw *draw, uint64_t count);

/* Roughly the work of making `count` neighbouring elements of the result, once they are reached. */
double sb_making_work(const sb_plan *plan, uint64_t count);

/* The work that a sequential plan throws away in reading from element `first` to the end: the
 * earlier draws, what lies before that element, and the gaps between a slice's runs. */
double sb_replay_work(const sb_plan *plan, uint64_t first);

/* The work of sb_reader_finish, if nothing is read. */
double sb_finish_work(const sb_plan *plan);

/* The largest `scratch_bytes` of any draw. */
size_t sb_scratch_bytes(const sb_plan *plan);

/* The elements of the largest tensor, or part of one, that a reader holds. */
uint64_t sb_held_elements(const sb_plan *plan);

/* What the plan occupies, and what a reader of it does. */
size_t sb_plan_memory(const sb_plan *plan);
uint64_t sb_reader_memory(const sb_plan *plan);

#endif
