#include "core/plan/cost.h"

#include "core/plan/runs.h"

uint64_t sb_skip_draws(const sb_draw *draw, uint64_t count) {
    return count && draw->sampler->skip_draws ? draw->sampler->skip_draws(draw, count) : count;
}

static double gap_draws(const sb_plan *plan, const sb_runs *runs) {
    double draws = 0;
    uint64_t span = runs->length;
    uint64_t blocks = plan->count / runs->length;
    for (int level = 0; level < runs->depth; level++) {
        uint64_t length = runs->outer[level].length, stride = runs->outer[level].stride;
        blocks /= length;
        draws +=
            (double)(blocks * (length - 1)) * (double)sb_skip_draws(&plan->draw, stride - span);
        span += (length - 1) * stride;
    }
    return draws;
}

double sb_replay_draws(const sb_plan *plan, uint64_t first) {
    if (!sb_plan_is_sequential(plan) || first >= plan->count) {
        return 0;
    }
    sb_runs runs;
    sb_runs_start(&runs, plan, first);
    double draws = (double)plan->draw.build_draws + (double)sb_skip_draws(&plan->draw, runs.source);
    draws += gap_draws(plan, &runs) * ((double)(plan->count - 1 - first) / (double)plan->count);
    for (const sb_draw *draw = plan->after; draw && draw < plan->after + plan->after_count;
         draw++) {
        double once = (double)draw->build_draws + (double)sb_skip_draws(draw, draw->count);
        draws += draw->count ? (double)draw->repeat * SB_MAX(once, SB_CALL_DRAWS) : 0;
    }
    return draws;
}

size_t sb_scratch_bytes(const sb_plan *plan) {
    size_t largest = plan->draw.scratch_bytes;
    for (size_t i = 0; i < plan->after_count; i++) {
        largest = SB_MAX(largest, plan->after[i].scratch_bytes);
    }
    return largest;
}

uint64_t sb_held_elements(const sb_plan *plan) {
    uint64_t largest = plan->draw.scratch_bytes ? plan->draw.count : 0;
    for (size_t i = 0; i < plan->after_count; i++) {
        largest = SB_MAX(largest, plan->after[i].scratch_bytes ? plan->after[i].count : 0);
    }
    return largest;
}
