/* `symmetric` and `transpose`. Samplers are fast only along the drawn tensor's rows, so the result
 * is cut into small boxes, each of which is drawn in that order and then scattered. */
#ifndef SB_REORDER_H
#define SB_REORDER_H

#include "core/plan/plan.h"

/* `count` elements of the result, on this thread. `held` is as for sb_fill_parallel. */
void sb_fill_reordered(const sb_plan *plan, const void *held, uint64_t first, size_t count,
                       void *out);

#endif
