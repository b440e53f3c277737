#include "core/plan/plan.h"

#include "core/math/fp_mode.h"
#include "core/plan/attrs.h"
#include "core/plan/infer.h"

#include <stdlib.h>
#include <string.h>

static bool fail_ignored(const sb_engine *engine, const sb_draw *draw, const char *field,
                         sb_error *error) {
    return sb_fail(error, field, "%s under engine %s takes no %s; leave it out", draw->op->name,
                   engine->name, field);
}

static bool check_nothing_ignored(const sb_engine *engine, const sb_request *request,
                                  const sb_draw *draw, sb_error *error) {
    unsigned takes = draw->sampler->takes;
    if ((request->has_seed2 || request->seed2) && !(takes & SB_TAKES_SEED2)) {
        return fail_ignored(engine, draw, "seed2", error);
    }
    if (request->key_path && !(takes & SB_TAKES_KEY_PATH)) {
        return fail_ignored(engine, draw, "key_path", error);
    }
    if (request->x && !(takes & SB_TAKES_X)) {
        return fail_ignored(engine, draw, "x", error);
    }
    if (request->after && !engine->takes_after) {
        return fail_ignored(engine, draw, "after", error);
    }
    return true;
}

static bool resolve_draw(const sb_engine *engine, const sb_request *request, sb_draw *draw,
                         sb_shape *shape, sb_error *error) {
    *draw = (sb_draw){.op = sb_op_find(request->op, error),
                      .repeat = 1,
                      .seed = request->seed,
                      .seed2 = request->seed2,
                      .key_path = request->key_path,
                      .key_path_count = request->key_path_count};
    if (!draw->op || !sb_infer_dtype(engine, request, draw, error) ||
        !check_nothing_ignored(engine, request, draw, error) ||
        !sb_infer_shape(draw->op, request, shape, error)) {
        return false;
    }
    if (draw->op->id == SB_OP_RANDOM_NORMAL && (draw->sampler->takes & SB_TAKES_SEED2) &&
        !request->has_seed2 && !request->seed2) {
        draw->seed2 = request->seed;
    }
    draw->count = sb_shape_count(shape);
    draw->uses_libm = sb_dtype_in(draw->dtype, draw->sampler->libm_dtypes);
    return sb_attrs_resolve(request, shape, draw, error) &&
           (!engine->check_seeds || engine->check_seeds(draw, error)) &&
           (!draw->sampler->prepare || draw->sampler->prepare(draw, error));
}

static bool resolve_earlier(const sb_plan *plan, const sb_earlier_draw *earlier, sb_draw *draw,
                            sb_error *error) {
    sb_request request = {.op = earlier->op,
                          .shape = &earlier->shape,
                          .dtype = earlier->dtype,
                          .seed = plan->draw.seed,
                          .attrs = earlier->attrs,
                          .attr_count = earlier->attr_count};
    sb_shape shape;
    if (!resolve_draw(plan->engine, &request, draw, &shape, error)) {
        return false;
    }
    draw->repeat = SB_MAX(earlier->repeat, 1);
    return sb_shape_is_known(&shape) ||
           sb_fail(error, "shape", "an earlier draw needs a known shape; got %s",
                   sb_shape_text(&shape).text);
}

static bool resolve_after(sb_plan *plan, const sb_request *request, sb_error *error) {
    if (!request->after_count) {
        return true;
    }
    plan->after = calloc(request->after_count, sizeof *plan->after);
    if (!plan->after) {
        return sb_fail_no_memory(error);
    }
    plan->after_count = request->after_count;
    for (size_t i = 0; i < plan->after_count; i++) {
        if (!resolve_earlier(plan, &request->after[i], &plan->after[i], error)) {
            return sb_fail_within(error, "after[%zu]", i);
        }
        plan->uses_libm |= plan->after[i].count && plan->after[i].uses_libm;
    }
    return true;
}

static bool keep_key_path(sb_plan *plan, sb_error *error) {
    size_t size = plan->draw.key_path_count * sizeof *plan->key_path;
    if (size) {
        plan->key_path = malloc(size);
        if (!plan->key_path) {
            return sb_fail_no_memory(error);
        }
        memcpy(plan->key_path, plan->draw.key_path, size);
    }
    plan->draw.key_path = plan->key_path;
    return true;
}

static sb_plan *make_plan(const sb_request *request, sb_error *error) {
    const sb_engine *engine =
        request->engine ? sb_engine_find(request->engine, error) : &sb_engine_philox;
    sb_draw draw;
    sb_shape shape;
    if (!engine || !resolve_draw(engine, request, &draw, &shape, error)) {
        return NULL;
    }
    sb_plan *plan = malloc(sizeof *plan + (size_t)shape.rank * sizeof(sb_axis));
    if (!plan) {
        sb_fail_no_memory(error);
        return NULL;
    }
    *plan = (sb_plan){.engine = engine,
                      .draw = draw,
                      .known = sb_shape_is_known(&shape),
                      .uses_libm = draw.uses_libm,
                      .rank = shape.rank};
    if (!sb_slice_parse(request->slice, &shape, plan->axes, error) ||
        !resolve_after(plan, request, error) || !keep_key_path(plan, error)) {
        sb_plan_free(plan);
        return NULL;
    }
    shape = sb_plan_shape(plan);
    plan->count = plan->known ? sb_shape_count(&shape) : 0;
    return plan;
}

sb_plan *sb_plan_infer(const sb_request *request, sb_error *error) {
    femode_t callers = sb_fp_mode_enter();
    error->status = SB_OK;
    sb_plan *plan = make_plan(request, error);
    sb_fp_mode_leave(&callers);
    return plan;
}

bool sb_plan_check_known(const sb_plan *plan, sb_error *error) {
    if (plan->known) {
        return true;
    }
    sb_shape shape = sb_plan_whole_shape(plan);
    return sb_fail(error, "shape",
                   "shape %s is not fully known; only /v1/infer takes unknown dimensions",
                   sb_shape_text(&shape).text);
}

sb_plan *sb_plan_create(const sb_request *request, sb_error *error) {
    sb_plan *plan = sb_plan_infer(request, error);
    if (plan && !sb_plan_check_known(plan, error)) {
        sb_plan_free(plan);
        return NULL;
    }
    return plan;
}

void sb_plan_free(sb_plan *plan) {
    if (plan) {
        free(plan->after);
        free(plan->key_path);
        free(plan);
    }
}

sb_shape sb_plan_whole_shape(const sb_plan *plan) {
    sb_shape shape = {.rank = plan->rank};
    for (int axis = 0; axis < plan->rank; axis++) {
        shape.dims[axis] = plan->axes[axis].size;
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
    return plan->draw.dtype->name;
}

uint64_t sb_plan_count(const sb_plan *plan) {
    return plan->count;
}

size_t sb_plan_element_size(const sb_plan *plan) {
    return plan->draw.dtype->size;
}

const char *sb_version(void) {
    return SB_VERSION;
}
