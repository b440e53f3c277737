/* What can be asked of a finished plan. planning.c makes one. */
#include "core/plan/plan.h"

#include <stdlib.h>

bool sb_plan_check_known(const sb_plan *plan, sb_error *error) {
    if (plan->known) {
        return true;
    }
    sb_shape shape = sb_plan_drawn_shape(plan);
    return sb_fail(error, "shape",
                   "shape %s is not fully known; only /v1/infer takes unknown dimensions",
                   sb_shape_text(&shape).text);
}

void sb_plan_free(sb_plan *plan) {
    if (!plan) {
        return;
    }
    for (size_t i = 0; i < plan->after_count; i++) {
        sb_draw_release(&plan->after[i]);
    }
    for (size_t i = 0; i < plan->patch_count; i++) {
        sb_draw_release(&plan->patches[i].values);
        sb_plan_free(plan->patches[i].lengths);
        free(plan->patches[i].beyond);
    }
    sb_draw_release(&plan->draw);
    free(plan->after);
    free(plan->steps);
    free(plan->patches);
    free(plan->key_path);
    free(plan->seeds);
    free(plan->axes);
    free(plan);
}

sb_shape sb_plan_drawn_shape(const sb_plan *plan) {
    sb_shape shape = {.rank = plan->rank};
    for (int axis = 0; axis < plan->rank; axis++) {
        shape.dims[plan->order[axis]] = plan->axes[axis].size;
    }
    return shape;
}

/* As many of the last axes as x has rows for, and then a row. */
static sb_shape weights_shape(const sb_plan *plan) {
    sb_shape drawn = sb_plan_drawn_shape(plan), shape = {0};
    int first = drawn.rank;
    for (uint64_t count = plan->draw.row_length; first && count < plan->draw.x_count;) {
        count *= (uint64_t)drawn.dims[--first];
    }
    while (first < drawn.rank) {
        shape.dims[shape.rank++] = drawn.dims[first++];
    }
    shape.dims[shape.rank++] = (int64_t)plan->draw.row_length;
    return shape;
}

sb_shape sb_plan_x_shape(const sb_plan *plan) {
    if (plan->draw.op->traits & SB_X_WEIGHS) {
        return weights_shape(plan);
    }
    sb_shape shape = sb_plan_drawn_shape(plan);
    if (shape.rank) {
        shape.dims[shape.rank - 1] = (int64_t)plan->draw.row_length;
    }
    return shape;
}

sb_shape sb_plan_shape(const sb_plan *plan) {
    sb_shape shape = {0};
    for (int axis = 0; axis < plan->rank; axis++) {
        if (!plan->axes[axis].dropped) {
            shape.dims[shape.rank++] = plan->axes[axis].length;
        }
    }
    return shape;
}

const char *sb_plan_dtype(const sb_plan *plan) {
    return plan->dtype->name;
}

uint64_t sb_plan_count(const sb_plan *plan) {
    return plan->count;
}

size_t sb_plan_element_size(const sb_plan *plan) {
    return plan->dtype->size;
}

const char *sb_version(void) {
    return SB_VERSION;
}
