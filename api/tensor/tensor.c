#include "api/tensor/tensor.h"

#include "api/base/limits.h"
#include "api/formats/format.h"
#include "api/input/generator.h"
#include "core/plan/cost.h"

#include <stdlib.h>

static bool check_format(const sb_tensor *tensor, sb_error *error) {
    sb_part part = sb_part_of(tensor);
    return sb_format_check(tensor->format, &part, error);
}

/* For a name that is written nowhere. */
static bool check_name_seeds(const sb_decoded *decoded, const sb_engine *engine, sb_error *error) {
    if (decoded->name && engine != &sb_engine_philox) {
        return sb_fail(error, "name",
                       "under engine %s every name gives the same values, and this format holds "
                       "none; leave it out, and for other values give another seed%s",
                       engine->name, engine->takes_after ? ", or after" : "");
    }
    return !decoded->name || !decoded->spec.has_seed2 ||
           sb_fail(error, "name",
                   "name only stands in for seed2, which is given, and this format holds no name; "
                   "leave one of them out");
}

bool sb_tensor_plan_decoded(sb_decoded *decoded, sb_tensor *tensor, sb_error *error) {
    *tensor =
        (sb_tensor){.x_data = decoded->x_data, .name = decoded->name ? decoded->name : "tensor"};
    decoded->x_data = NULL;
    sb_spec spec = decoded->spec;
    sb_derive_seed2(decoded->name, &spec);
    tensor->format = decoded->format ? sb_format_find(decoded->format, error) : &sb_format_raw;
    tensor->plan = tensor->format ? sb_plan_infer(&spec, error) : NULL;
    bool planned = tensor->plan && check_format(tensor, error);
    if (!planned) {
        sb_tensor_free(tensor);
    }
    return planned;
}

bool sb_tensor_plan(const sb_fields *fields, const sb_call *call, sb_tensor *tensor,
                    sb_error *error) {
    sb_decoded decoded;
    if (!sb_fields_decode(fields, &decoded, error)) {
        free(decoded.x_data);
        *tensor = (sb_tensor){0};
        return false;
    }
    decoded.spec.resume = call->resume;
    decoded.spec.defers_x = true;
    if (!sb_tensor_plan_decoded(&decoded, tensor, error)) {
        return false;
    }
    if (!tensor->format->carries_name && !call->uses_name &&
        !check_name_seeds(&decoded, tensor->plan->engine, error)) {
        sb_tensor_free(tensor);
        return false;
    }
    return true;
}

void sb_tensor_free(sb_tensor *tensor) {
    sb_plan_free(tensor->plan);
    free(tensor->x_data);
    *tensor = (sb_tensor){0};
}

bool sb_tensor_check_cost(const sb_limits *limits, const sb_tensor *tensor, uint64_t first,
                          sb_error *error) {
    const sb_plan *plan = tensor->plan;
    double replay = SB_MIN(sb_replay_work(plan, first), 0x1p126);
    const char *culprit = first                                               ? "Range"
                          : plan->after_count                                 ? "after"
                          : plan->offset                                      ? "offset"
                          : plan->count < plan->draw.count / plan->draw.parts ? "slice"
                                                                              : "shape";
    bool fits = sb_check_limit(limits, &limits->permutation_elements, sb_held_elements(plan),
                               "shape", error);
    return sb_check_limit(limits, &limits->replay_draws, (sb_uint128)replay, culprit, error) &&
           fits;
}

uint64_t sb_tensor_memory(const sb_tensor *tensor) {
    const sb_plan *plan = tensor->plan;
    return sb_plan_memory(plan) + sb_reader_memory(plan) +
           (tensor->x_data ? plan->draw.x_count * plan->draw.x_dtype->size : 0);
}
