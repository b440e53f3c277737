/* Making part of a drawn tensor in C order, tile by tile, on this thread. */
#ifndef SB_DIRECT_H
#define SB_DIRECT_H

#include "core/plan/plan.h"

/* `count` elements, from element `first`, of the box that `axes` cut from the drawn tensor. `whole`
 * is that tensor, past the stage, for a sequential plan; and NULL for any other. */
void sb_fill_direct(const sb_plan *plan, const void *whole, const sb_axis *axes, uint64_t first,
                    size_t count, void *out);

#endif
