#include "api/tensor/tensor.h"

#include "api/input/generator.h"
#include "core/plan/cost.h"

#include <stdlib.h>

static bool check_format(const sb_tensor *tensor, sb_error *error) {
    sb_part part = sb_part_of(tensor);
    return sb_format_check(tensor->format, &part, error);
}

bool sb_tensor_plan(sb_decoded *decoded, sb_tensor *tensor, sb_error *error) {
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
