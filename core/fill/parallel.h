/* Filling from a random-access sampler: runs, tiles and threads. */
#ifndef SB_PARALLEL_H
#define SB_PARALLEL_H

#include "core/plan/plan.h"

/* On one thread below 16K elements, at most four up to 128K, and then all. */
void sb_fill_parallel(const sb_plan *plan, uint64_t first, size_t count, void *out, int threads);

#endif
