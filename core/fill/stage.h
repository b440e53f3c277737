/* The one stage after the sampler, through which every tile passes: it encodes the working values,
 * runs the steps of `then`, writes the patches over them, and casts. */
#ifndef SB_STAGE_H
#define SB_STAGE_H

#include "core/fill/tile.h"
#include "core/plan/plan.h"

/* Whether a sampler may write straight to `out`, since the stage would have nothing to convert. */
static inline bool sb_stage_in_place(const sb_plan *plan, const void *out) {
    const sb_draw *draw = &plan->draw;
    return draw->working == draw->dtype && plan->dtype == sb_draw_dtype(draw) &&
           !((uintptr_t)out & (draw->dtype->size - 1));
}

static inline bool sb_stage_is_needless(const sb_plan *plan, const void *out) {
    return !sb_plan_has_stage(plan) && sb_stage_in_place(plan, out);
}

/* `values` is the sampler's output, and may be overwritten. It is `out` itself only in place. */
void sb_stage_run(const sb_plan *plan, const sb_tile *tile, void *values, void *out);

#endif
