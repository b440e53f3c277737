/* seedbed.h's frozen sb_request, translated into a spec. */
#include "core/fill/selfcheck.h"
#include "core/plan/plan.h"

#include <stdlib.h>

static sb_spec_attr *translate_attrs(const sb_attr *attrs, size_t count, sb_spec_attr *next) {
    for (size_t i = 0; next && i < count; i++) {
        *next++ = (sb_spec_attr){.name = attrs[i].name,
                                 .number = {.value = attrs[i].value, .offset = attrs[i].offset}};
    }
    return next;
}

static sb_plan *plan_translated(const sb_request *request, sb_earlier_spec *after,
                                sb_spec_attr *attrs, sb_error *error) {
    sb_spec spec = {.engine = request->engine,
                    .op = request->op,
                    .dtype = request->dtype,
                    .shape = request->shape,
                    .like = request->like,
                    .x = request->x,
                    .attrs = attrs,
                    .attr_count = request->attr_count,
                    .seed = request->seed,
                    .seed2 = request->seed2,
                    .has_seed = true,
                    .has_seed2 = request->has_seed2,
                    .key_path = request->key_path,
                    .key_path_count = request->key_path_count,
                    .after = request->after ? after : NULL,
                    .after_count = request->after_count,
                    .slice = request->slice};
    attrs = translate_attrs(request->attrs, request->attr_count, attrs);
    for (size_t i = 0; i < request->after_count; i++) {
        const sb_earlier_draw *earlier = &request->after[i];
        after[i] = (sb_earlier_spec){.op = earlier->op,
                                     .dtype = earlier->dtype,
                                     .shape = {earlier->shape.dims, earlier->shape.rank, NULL},
                                     .attrs = attrs,
                                     .attr_count = earlier->attr_count,
                                     .repeat = earlier->repeat};
        attrs = translate_attrs(earlier->attrs, earlier->attr_count, attrs);
    }
    return sb_plan_infer(&spec, error);
}

static sb_plan *plan_request(const sb_request *request, sb_error *error) {
    size_t attr_count = request->attr_count;
    for (size_t i = 0; i < request->after_count; i++) {
        attr_count += request->after[i].attr_count;
    }
    sb_earlier_spec *after =
        request->after_count ? calloc(request->after_count, sizeof *after) : NULL;
    sb_spec_attr *attrs = attr_count ? calloc(attr_count, sizeof *attrs) : NULL;
    sb_plan *plan = NULL;
    if ((after || !request->after_count) && (attrs || !attr_count)) {
        plan = plan_translated(request, after, attrs, error);
    } else {
        sb_fail_no_memory(error);
    }
    free(after);
    free(attrs);
    return plan;
}

sb_plan *sb_plan_create(const sb_request *request, sb_error *error) {
    sb_error unread;
    error = error ? error : &unread;
    sb_plan *plan = sb_self_check(error) ? plan_request(request, error) : NULL;
    if (plan && !sb_plan_check_known(plan, error)) {
        sb_plan_free(plan);
        plan = NULL;
    }
    if (!plan) {
        sb_error_escape(error);
    }
    return plan;
}
