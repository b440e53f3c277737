/* Filling any part of a result by random access, in pieces that threads share. */
#ifndef SB_PARALLEL_H
#define SB_PARALLEL_H

#include "core/plan/plan.h"

/* For a plan that is not sequential. */
void sb_fill_parallel(const sb_plan *plan, uint64_t first, size_t count, void *out, int threads);

/* For one that is, from a copy of its whole drawn tensor. */
void sb_fill_from_whole(const sb_plan *plan, const void *whole, uint64_t first, size_t count,
                        void *out, int threads);

#endif
