/* A request after every check, as the rest of seedbed sees it. Its result is made in this order:
 * the draw, the steps of `then`, the patches, the cast, symmetric, transpose, the slice. */
#ifndef SB_PLAN_H
#define SB_PLAN_H

#include "core/plan/slice.h"
#include "core/plan/spec.h"

/* A region of the drawn tensor, and what is written there. Only the members of its keys are set. */
typedef struct {
    unsigned keys; /* sb_where_key, less those that have their default */
    bool inverted;
    sb_shape shape; /* of the drawn tensor */
    sb_draw chance; /* p: a bernoulli over the grid of blocks */
    sb_shape block;
    int64_t band[2];
    sb_draw subsets; /* n_of_m: a randint for each group of m */
    int n, m;
    sb_plan *lengths; /* beyond, as a request; or else the list */
    int64_t *beyond;
    size_t beyond_count;
    int axis; /* from 0 */
    sb_axis slice[SB_MAX_RANK];
    sb_draw values; /* a random-access draw of the whole shape */
} sb_patch;

/* Why a request's bytes are not those that an earlier release gave for it. The set enters the
 * ETag, so a number here never changes. */
typedef enum {
    SB_CORRECTED_CAST = 1,    /* it can reach values at which the engine's cast has its own rule */
    SB_CORRECTED_COMPLEX = 2, /* a real value or mean stays out of the imaginary parts */
    SB_CORRECTED_DRAW = 4,    /* its sampler says so */
} sb_correction;

struct sb_plan {
    const sb_engine *engine;
    sb_draw draw;
    const sb_dtype *dtype; /* the result's; it is a cast if it differs from sb_draw_dtype */
    uint64_t offset;       /* as the request gave it */

    sb_draw *after;
    size_t after_count;
    const sb_checkpoint *resume;
    void *key_path, *seeds; /* what the draws point into */

    sb_planned_step *steps;
    size_t step_count;
    sb_patch *patches;
    size_t patch_count;
    bool symmetric, transposed;

    bool known;                 /* every dimension is; otherwise the plan cannot be filled */
    bool uses_libm;             /* in any draw */
    unsigned corrections;       /* sb_correction */
    uint64_t count;             /* after slicing */
    int rank;                   /* before slicing */
    uint8_t order[SB_MAX_RANK]; /* axis i of the result is axis order[i] of the drawn tensor */
    sb_axis *axes;              /* of the result */
};

/* The shape may be unknown. Returns NULL, and says why in `error`, if the request is refused. */
sb_plan *sb_plan_infer(const sb_spec *spec, sb_error *error);

/* Refuses a plan with an unknown dimension. */
bool sb_plan_check_known(const sb_plan *plan, sb_error *error);

/* The request's `shape`, before `transpose` and `slice`. */
sb_shape sb_plan_drawn_shape(const sb_plan *plan);
sb_shape sb_plan_x_shape(const sb_plan *plan);

/* What a draw of whole numbers can give. */
static inline sb_range sb_draw_range(const sb_draw *draw) {
    return draw->op->range ? draw->op->range(draw)
                           : (sb_range){sb_dtype_min(draw->dtype), sb_dtype_max(draw->dtype)};
}

/* The result's size in a body, where 4-bit elements are packed. */
static inline uint64_t sb_plan_bytes(const sb_plan *plan) {
    return sb_dtype_bytes(plan->dtype, plan->count);
}

static inline bool sb_plan_is_sequential(const sb_plan *plan) {
    return plan->draw.sampler->next != NULL;
}

/* Whether the generator gets past the earlier draws only by making them. */
static inline bool sb_plan_replays(const sb_plan *plan) {
    return sb_plan_is_sequential(plan) && !plan->engine->advance;
}

/* Whether the stage does anything to the sampler's output. Every way of filling asks this before it
 * leaves the stage out, so a new step in fill/stage.c needs only a term here. */
static inline bool sb_plan_has_stage(const sb_plan *plan) {
    const sb_draw *draw = &plan->draw;
    return draw->working != draw->dtype || plan->step_count || plan->patch_count ||
           plan->dtype != sb_draw_dtype(draw);
}

static inline bool sb_plan_is_reordered(const sb_plan *plan) {
    return plan->symmetric || plan->transposed;
}

#endif
