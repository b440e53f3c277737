#include "core/plan/cost.h"

#include "core/plan/runs.h"

/* A generator passes over a few words faster than it makes one element, and over many by a jump. */
#define WORDS_PER_UNIT_OF_WORK 4
#define JUMP_WORK 65536

uint64_t sb_skip_work(const sb_draw *draw, uint64_t count) {
    return count && draw->sampler->skip_work ? draw->sampler->skip_work(draw, count) : count;
}

static size_t replayed_count(const sb_plan *plan) {
    return sb_plan_replays(plan) ? plan->after_count : 0;
}

static double passing_work(const sb_draw *draw) {
    double once = (double)draw->build_work + (double)sb_skip_work(draw, draw->count);
    return draw->count ? (double)draw->repeat * SB_MAX(once, SB_CALL_WORK) : 0;
}

static double offset_work(uint64_t offset) {
    return SB_MIN((double)offset / WORDS_PER_UNIT_OF_WORK, JUMP_WORK);
}

/* Getting to the start of the plan's own draw. */
static double earlier_work(const sb_plan *plan) {
    double work = sb_plan_replays(plan) && !plan->resume ? offset_work(plan->offset) : 0;
    for (size_t i = 0; i < replayed_count(plan); i++) {
        sb_draw earlier = sb_draw_unpack(plan->after[i]);
        work += passing_work(&earlier);
    }
    return work;
}

static double gap_work(const sb_plan *plan, const sb_runs *runs) {
    double work = 0;
    uint64_t span = runs->length;
    uint64_t blocks = plan->count / runs->length;
    for (int level = 0; level < runs->depth; level++) {
        uint64_t length = runs->outer[level].length, stride = runs->outer[level].stride;
        blocks /= length;
        work += (double)(blocks * (length - 1)) * (double)sb_skip_work(&plan->draw, stride - span);
        span += (length - 1) * stride;
    }
    return work;
}

double sb_replay_work(const sb_plan *plan, uint64_t first) {
    if (!sb_plan_is_sequential(plan) || first >= plan->count) {
        return 0;
    }
    double work = earlier_work(plan) + (double)plan->draw.build_work;
    if (sb_plan_is_reordered(plan)) {
        return work + (double)plan->draw.count;
    }
    sb_runs runs;
    sb_runs_start(&runs, plan->axes, plan->rank, first);
    return work + (double)sb_skip_work(&plan->draw, runs.source) +
           gap_work(plan, &runs) * ((double)(plan->count - 1 - first) / (double)plan->count);
}

double sb_finish_work(const sb_plan *plan) {
    if (plan->draw.settle) {
        return (double)plan->draw.count;
    }
    return sb_plan_replays(plan) ? earlier_work(plan) + passing_work(&plan->draw) : 0;
}

size_t sb_scratch_bytes(const sb_plan *plan) {
    size_t largest = plan->draw.scratch_bytes;
    for (size_t i = 0; i < replayed_count(plan); i++) {
        largest = SB_MAX(largest, sb_draw_unpack(plan->after[i]).scratch_bytes);
    }
    return largest;
}

size_t sb_whole_copy_bytes(const sb_plan *plan) {
    bool copies = sb_plan_is_sequential(plan) && sb_plan_is_reordered(plan) && plan->count;
    return copies ? plan->draw.count * plan->dtype->size : 0;
}

uint64_t sb_held_elements(const sb_plan *plan) {
    uint64_t largest = plan->draw.scratch_bytes || sb_whole_copy_bytes(plan) ? plan->draw.count : 0;
    for (size_t i = 0; i < replayed_count(plan); i++) {
        sb_draw earlier = sb_draw_unpack(plan->after[i]);
        largest = SB_MAX(largest, earlier.scratch_bytes ? earlier.count : 0);
    }
    return largest;
}

static size_t list_memory(const sb_draw *draw) {
    return (draw->value_count + draw->weight_count) * sizeof(uint64_t);
}

size_t sb_plan_memory(const sb_plan *plan) {
    size_t memory = sizeof *plan + (size_t)plan->rank * sizeof(sb_axis) + list_memory(&plan->draw) +
                    plan->draw.key_path_count * sizeof(sb_key_step) +
                    plan->draw.full_seed.count * sizeof(sb_wide_integer);
    for (size_t i = 0; i < plan->after_count; i++) {
        memory += sizeof(sb_packed_draw *) + sb_packed_bytes(plan->after[i]);
    }
    for (size_t i = 0; i < plan->patch_count; i++) {
        const sb_patch *patch = &plan->patches[i];
        memory += sizeof *patch + list_memory(&patch->values) +
                  patch->beyond_count * sizeof(int64_t) +
                  (patch->lengths ? sb_plan_memory(patch->lengths) : 0);
    }
    return memory;
}

uint64_t sb_reader_memory(const sb_plan *plan) {
    return (uint64_t)sb_scratch_bytes(plan) + sb_whole_copy_bytes(plan);
}
