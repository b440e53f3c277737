/* Filling any part of a result by random access, in pieces that threads share. */
#ifndef SB_PARALLEL_H
#define SB_PARALLEL_H

#include "core/plan/plan.h"

/* `whole` is a copy of a sequential plan's drawn tensor, and NULL for any other plan. */
void sb_fill_parallel(const sb_plan *plan, const void *whole, uint64_t first, size_t count,
                      void *out, int threads);

#endif
