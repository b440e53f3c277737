/* Work is counted in elements of the slower plain kernels. */
#include "api/tensor/cheap.h"

#include "core/plan/cost.h"
#include "core/plan/runs.h"

#define CHEAP_WORK 16640
#define WORK_PER_TENSOR 256
#define WORK_PER_RUN 16
#define WORK_PER_PERMUTED_ROW 256
#define SEQUENTIAL_SLOWDOWN 4
#define PERMUTATION_SLOWDOWN 4
#define BISECTION_SLOWDOWN 256
#define PATCH_SLOWDOWN 4
#define REORDER_SLOWDOWN 8

static double work_per_element(const sb_draw *draw) {
    if (draw->op->id == SB_OP_PERMUTATION) {
        return PERMUTATION_SLOWDOWN + WORK_PER_PERMUTED_ROW / (double)SB_MAX(draw->row_length, 1);
    }
    return draw->op->id == SB_OP_OFFSETS ? BISECTION_SLOWDOWN : draw->parts;
}

double sb_share_of_cheap(const sb_plan *plan, uint64_t size) {
    double count = (double)plan->count, each = work_per_element(&plan->draw), before = 0;
    if (sb_plan_is_sequential(plan)) {
        each = SEQUENTIAL_SLOWDOWN;
        before = SEQUENTIAL_SLOWDOWN * sb_replay_work(plan, 0);
    } else {
        count = SB_MIN(count, (double)size * 8 / plan->dtype->bits);
    }
    if (plan->count && plan->count < plan->draw.count) {
        sb_runs runs;
        sb_runs_start(&runs, plan->axes, plan->rank, 0);
        each *= 1 + WORK_PER_RUN / (double)runs.length;
    }
    for (size_t i = 0; i < plan->patch_count; i++) {
        const sb_patch *patch = &plan->patches[i];
        each += patch->lengths ? BISECTION_SLOWDOWN : PATCH_SLOWDOWN;
    }
    each *= sb_plan_is_reordered(plan) ? REORDER_SLOWDOWN : 1;
    return (WORK_PER_TENSOR + before + count * each) / CHEAP_WORK;
}
