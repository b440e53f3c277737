/* A sequential engine cannot make a reordered result in the result's order. So its reader first
 * makes the boxes of the drawn tensor that the slice needs, and holds them end to end. */
#ifndef SB_HELD_H
#define SB_HELD_H

#include "core/plan/plan.h"

/* The first box has the slice's own elements. The second has those of its mirror image, unless it
 * is empty, and then the first has them too. The axes are in the drawn tensor's order. */
typedef struct {
    sb_axis boxes[2][SB_MAX_RANK];
    uint64_t counts[2];
} sb_held;

static inline bool sb_plan_holds_boxes(const sb_plan *plan) {
    return sb_plan_is_sequential(plan) && sb_plan_is_reordered(plan) && plan->count;
}

/* For a plan that holds boxes. */
void sb_held_boxes(const sb_plan *plan, sb_held *held);

/* The elements of both boxes, or 0 for a plan that holds none. */
uint64_t sb_held_count(const sb_plan *plan);

#endif
