#include "api/tensor.h"

#include "api/formats/format.h"
#include "api/limits.h"
#include "core/plan/cost.h"
#include "core/spelling.h"

#include <nettle/sha2.h>
#include <stdlib.h>
#include <string.h>

static void derive_seed2(const char *name, sb_request *request) {
    if (request->has_seed2 ||
        (request->engine && !sb_spelled_as(request->engine, sb_engine_philox.name))) {
        return;
    }
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, strlen(name), (const uint8_t *)name);
    sha256_digest(&hash, sizeof request->seed2, (uint8_t *)&request->seed2);
    request->has_seed2 = true;
}

static bool plan_decoded(sb_decoded *decoded, sb_tensor *tensor, sb_error *error) {
    if (decoded->name) {
        derive_seed2(decoded->name, &decoded->request);
    }
    tensor->name = decoded->name ? decoded->name : "tensor";
    tensor->format = sb_format_find(decoded->format ? decoded->format : "raw", error);
    if (!tensor->format) {
        return false;
    }
    tensor->plan = sb_plan_infer_request(&decoded->request, error);
    if (!tensor->plan) {
        return false;
    }
    sb_part part = sb_part_of(tensor);
    return sb_format_check(tensor->format, &part, error);
}

bool sb_tensor_plan(const sb_fields *fields, sb_tensor *tensor, sb_error *error) {
    sb_decoded decoded;
    *tensor = (sb_tensor){0};
    bool planned =
        sb_fields_decode(fields, &decoded, error) && plan_decoded(&decoded, tensor, error);
    tensor->x_data = decoded.x_data;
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
    const char *culprit = first                            ? "Range"
                          : plan->after_count              ? "after"
                          : plan->count < plan->draw.count ? "slice"
                                                           : "shape";
    return sb_check_limit(limits, &limits->permutation_elements, sb_held_elements(plan), "shape",
                          error) &&
           sb_check_limit(limits, &limits->replay_draws, (sb_uint128)replay, culprit, error);
}

uint64_t sb_tensor_memory(const sb_tensor *tensor) {
    const sb_plan *plan = tensor->plan;
    return sizeof *plan + (size_t)plan->rank * sizeof(sb_axis) +
           plan->after_count * sizeof(sb_draw) + plan->draw.key_path_count * sizeof(sb_key_step) +
           sb_scratch_bytes(plan) + (tensor->x_data ? plan->draw.count * sizeof(double) : 0);
}
