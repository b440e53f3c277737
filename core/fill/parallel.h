/* Filling any part of a result by random access, in pieces that threads share. */
#ifndef SB_PARALLEL_H
#define SB_PARALLEL_H

#include "core/plan/plan.h"

#define SB_ENDLESS_TURN UINT64_MAX

/* Returns how many elements it wrote. It stops soon after `turn_end`, but writes two elements at
 * least, which is a byte. `held` has a sequential plan's boxes (plan/held.h), and is NULL for any
 * other plan. */
size_t sb_fill_parallel(const sb_plan *plan, const void *held, uint64_t first, size_t count,
                        void *out, int threads, uint64_t turn_end);

#endif
