#include "core/plan/cost.h"

#include "core/plan/held.h"
#include "core/plan/runs.h"

/* A generator passes over a few words faster than it makes one element, and over many by a jump. */
#define WORDS_PER_UNIT_OF_WORK 4
#define JUMP_WORK 65536

/* PyTorch splits a larger tensor into launches, and each run has to search for its own. */
#define SURELY_ONE_LAUNCH ((uint64_t)1 << 28)
/* A reordered result is drawn in small boxes, whose rows are seldom longer. */
#define BOX_SIDE 64

/* Measured, and rounded up. The clock makes up for an error of a few times. */
typedef struct {
    double element, run;
} rate;

static rate rate_of(const sb_draw *draw) {
    const sb_sampler *sampler = draw->sampler;
    double plain = draw->parts * (draw->working->size > 4 ? 2 : 1);
    if (sampler->next) {
        bool searches = (sampler->takes & SB_TAKES_POPULATION) && sb_draw_has_weights(draw);
        return (rate){searches ? 32 : plain, SB_CALL_WORK};
    }
    if (sampler->fill_quads) {
        double slowdown = draw->weight_count ? 8 : draw->op->id == SB_OP_TRUNCATED_NORMAL ? 4 : 1;
        return (rate){slowdown * plain, 8 * slowdown * plain};
    }
    if (draw->op->id == SB_OP_PERMUTATION) {
        return (rate){4 + 256 / (double)SB_MAX(draw->row_length, 1), 1024};
    }
    if (draw->op->id == SB_OP_OFFSETS) {
        return (rate){32, 1024};
    }
    double search = sampler->fill_share && draw->count > SURELY_ONE_LAUNCH ? 4096 : 0;
    return draw->settle ? (rate){16 * plain, 512 + search} : (rate){plain, 64 + search};
}

static void add_patch(rate *sum, const sb_patch *patch) {
    rate values = rate_of(&patch->values);
    sum->element += 4 + values.element;
    sum->run += SB_CALL_WORK + values.run;
    if (patch->lengths) {
        rate lengths = rate_of(&patch->lengths->draw);
        sum->element += lengths.element + lengths.run / 64;
    }
}

/* Of the runs in which `count` neighbouring elements of the result are drawn. */
static uint64_t run_length(const sb_plan *plan, uint64_t count) {
    if (!sb_plan_is_reordered(plan)) {
        sb_runs runs;
        sb_runs_start(&runs, plan->axes, plan->rank, 0);
        return runs.length;
    }
    uint64_t shortest = BOX_SIDE;
    for (int level = plan->rank; level-- > 0;) {
        uint64_t length = (uint64_t)plan->axes[level].length;
        if (plan->order[level] >= plan->rank - 1 - plan->symmetric) {
            shortest = SB_MIN(shortest, SB_MIN(length, count));
        }
        count /= length;
    }
    return SB_MAX(shortest, 1);
}

double sb_making_work(const sb_plan *plan, uint64_t count) {
    if (!count) {
        return 0;
    }
    rate sum = rate_of(&plan->draw);
    sum.element += (double)plan->step_count * (plan->draw.dtype->bits < 16 ? 4 : 1);
    for (size_t i = 0; i < plan->patch_count; i++) {
        add_patch(&sum, &plan->patches[i]);
    }
    uint64_t runs = (count - 1) / run_length(plan, count) + 1;
    return (double)count * sum.element + (double)runs * sum.run;
}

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
        work += passing_work(&plan->after[i]);
    }
    return work;
}

static double gap_work(const sb_plan *plan, const sb_runs *runs, uint64_t count) {
    double work = 0;
    uint64_t span = runs->length;
    uint64_t blocks = count / runs->length;
    for (int level = 0; level < runs->depth; level++) {
        uint64_t length = runs->outer[level].length, stride = runs->outer[level].stride;
        blocks /= length;
        work += (double)(blocks * (length - 1)) * (double)sb_skip_work(&plan->draw, stride - span);
        span += (length - 1) * stride;
    }
    return work;
}

/* Of a box of `count` elements, from its element `first`. */
static double skipping_work(const sb_plan *plan, const sb_axis *box, uint64_t count,
                            uint64_t first) {
    sb_runs runs;
    sb_runs_start(&runs, box, plan->rank, first);
    return (double)sb_skip_work(&plan->draw, runs.source) +
           gap_work(plan, &runs, count) * ((double)(count - 1 - first) / (double)count);
}

double sb_replay_work(const sb_plan *plan, uint64_t first) {
    if (!sb_plan_is_sequential(plan) || first >= plan->count) {
        return 0;
    }
    double work = earlier_work(plan) + (double)plan->draw.build_work;
    if (!sb_plan_holds_boxes(plan)) {
        return work + skipping_work(plan, plan->axes, plan->count, first);
    }
    sb_held held;
    sb_held_boxes(plan, &held);
    for (size_t i = 0; i < SB_COUNT_OF(held.counts); i++) {
        uint64_t count = held.counts[i];
        work += count ? (double)count + skipping_work(plan, held.boxes[i], count, 0) : 0;
    }
    return work;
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
        largest = SB_MAX(largest, plan->after[i].scratch_bytes);
    }
    return largest;
}

uint64_t sb_held_elements(const sb_plan *plan) {
    uint64_t largest = plan->draw.scratch_bytes ? sb_draw_held(&plan->draw) : 0;
    largest = SB_MAX(largest, sb_held_count(plan));
    for (size_t i = 0; i < replayed_count(plan); i++) {
        const sb_draw *earlier = &plan->after[i];
        largest = SB_MAX(largest, earlier->scratch_bytes ? sb_draw_held(earlier) : 0);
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
        memory += sizeof(sb_draw) + list_memory(&plan->after[i]);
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
    return (uint64_t)sb_scratch_bytes(plan) + sb_held_count(plan) * plan->dtype->size;
}
