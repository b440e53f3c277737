#include "core/plan/held.h"

static int64_t end_of(sb_axis axis) {
    return axis.start + axis.length;
}

static void add_mirror_image(const sb_plan *plan, sb_held *held) {
    int last = plan->rank - 1;
    sb_axis rows = held->boxes[0][last - 1], columns = held->boxes[0][last], both = rows;
    held->boxes[1][last - 1] = columns;
    held->boxes[1][last] = rows;
    held->counts[0] = columns.start < end_of(rows) ? plan->count : 0;
    held->counts[1] = rows.start < end_of(columns) ? plan->count : 0;
    if (!held->counts[0] || !held->counts[1]) {
        return;
    }
    both.start = SB_MIN(rows.start, columns.start);
    both.length = SB_MAX(end_of(rows), end_of(columns)) - both.start;
    uint64_t matrices = plan->count / (uint64_t)(rows.length * columns.length);
    uint64_t around = matrices * (uint64_t)(both.length * both.length);
    /* A second box means a second start from the seed, which only a jump makes cheap. */
    bool jumps = plan->draw.sampler->slice_cost == SB_SLICE_JUMP && !plan->after_count;
    if (!jumps || around / 2 <= plan->count) {
        held->boxes[0][last - 1] = held->boxes[0][last] = both;
        held->counts[0] = around;
        held->counts[1] = 0;
    }
}

void sb_held_boxes(const sb_plan *plan, sb_held *held) {
    *held = (sb_held){.counts = {plan->count}};
    for (int level = 0; level < plan->rank; level++) {
        held->boxes[0][plan->order[level]] = held->boxes[1][plan->order[level]] = plan->axes[level];
    }
    if (plan->symmetric) {
        add_mirror_image(plan, held);
    }
}

uint64_t sb_held_count(const sb_plan *plan) {
    if (!sb_plan_holds_boxes(plan)) {
        return 0;
    }
    sb_held held;
    sb_held_boxes(plan, &held);
    return held.counts[0] + held.counts[1];
}
