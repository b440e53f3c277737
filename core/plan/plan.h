/* A request after every check, as the rest of seedbed sees it. */
#ifndef SB_PLAN_H
#define SB_PLAN_H

#include "core/engine.h"
#include "core/plan/slice.h"

struct sb_plan {
    const sb_engine *engine;
    sb_draw draw;
    sb_draw *after;
    size_t after_count;
    sb_key_step *key_path;
    bool known;     /* every dimension is; otherwise the plan cannot be filled */
    bool uses_libm; /* in any draw */
    uint64_t count; /* after slicing */
    int rank;       /* before slicing */
    sb_axis axes[];
};

/* sb_plan_create, but a shape may be unknown. */
sb_plan *sb_plan_infer(const sb_request *request, sb_error *error);

/* Refuses a plan that sb_plan_create would not have made. */
bool sb_plan_check_known(const sb_plan *plan, sb_error *error);

sb_shape sb_plan_whole_shape(const sb_plan *plan);

static inline bool sb_plan_is_sequential(const sb_plan *plan) {
    return plan->draw.sampler->next != NULL;
}

#endif
