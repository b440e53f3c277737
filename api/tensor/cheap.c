/* Work is counted in elements of the slower plain kernels. */
#include "api/tensor/cheap.h"

#include "core/plan/cost.h"
#include "core/plan/held.h"

#define CHEAP_WORK 16640
#define WORK_PER_TENSOR 256
#define SEQUENTIAL_SLOWDOWN 4
#define REORDER_SLOWDOWN 4

double sb_share_of_cheap(const sb_plan *plan, uint64_t size) {
    double work;
    if (sb_plan_is_sequential(plan)) {
        uint64_t count = SB_MAX(plan->count, sb_held_count(plan));
        work = SEQUENTIAL_SLOWDOWN * (sb_replay_work(plan, 0) + sb_making_work(plan, count));
    } else {
        sb_uint128 fitting = (sb_uint128)size * 8 / plan->dtype->bits;
        work = sb_making_work(plan, (uint64_t)SB_MIN(fitting, plan->count));
    }
    work *= sb_plan_is_reordered(plan) ? REORDER_SLOWDOWN : 1;
    return (WORK_PER_TENSOR + work) / CHEAP_WORK;
}
