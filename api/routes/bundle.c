/* /v1/bundle: many named tensors as one safetensors file. */
#include "api/input/bundle.h"

#include "api/conditional.h"
#include "api/formats/format.h"
#include "api/limits.h"
#include "api/routes/routes.h"
#include "api/stream.h"

#include <stdlib.h>
#include <string.h>

/* A few bytes of JSON can make a tensor, so the body's limit does not bound their plans. */
#define PLAN_MEMORY_LIMIT ((uint64_t)48 << 20)

typedef struct {
    sb_tensor *tensors;
    size_t count;
    sb_text header, scratch;
} planned_bundle;

static bool plan_tensors(const sb_bundle *bundle, planned_bundle *planned, sb_error *error) {
    planned->tensors = sb_arena_take(sb_json_member_count(bundle->tensors) * sizeof(sb_tensor));
    if (!planned->tensors) {
        return sb_fail_no_memory(error);
    }
    uint64_t memory = 0;
    for (size_t at = 0; at < sb_json_member_count(bundle->tensors); at++) {
        const char *name = sb_json_key_at(bundle->tensors, at);
        const sb_json *entry = sb_json_value_at(bundle->tensors, at);
        if (strcmp(name, SB_SAFETENSORS_METADATA) == 0) {
            continue;
        }
        sb_fields fields;
        sb_tensor *tensor = &planned->tensors[planned->count];
        if (!sb_bundle_fields(bundle, name, entry, &fields, error) ||
            !sb_tensor_plan(&fields, tensor, error)) {
            return sb_fail_within(error, "tensors.%.200s", name);
        }
        planned->count++;
        tensor->format = &sb_format_safetensors;
        if (!sb_plan_check_known(tensor->plan, error)) {
            return sb_fail_within(error, "tensors.%.200s", name);
        }
        memory += sb_tensor_memory(tensor);
        if (memory > PLAN_MEMORY_LIMIT) {
            return sb_fail(
                error, "tensors",
                "the limit on a bundle's description is 48 MiB in memory, which this one "
                "reaches after %zu of its %zu tensors; split it",
                planned->count, sb_json_member_count(bundle->tensors));
        }
    }
    return true;
}

/* Widest first keeps every tensor aligned without gaps. */
static int compare_in_file(const void *left, const void *right) {
    const sb_tensor *a = left, *b = right;
    int wider = (int)b->plan->draw.dtype->size - (int)a->plan->draw.dtype->size;
    return wider ? wider : strcmp(a->name, b->name);
}

static bool send_bundle(const sb_limits *limits, const sb_call *call, const sb_json *metadata,
                        planned_bundle *planned, sb_reply *reply, sb_error *error) {
    qsort(planned->tensors, planned->count, sizeof(sb_tensor), compare_in_file);
    sb_safetensors_header(planned->tensors, planned->count, metadata, &planned->header);
    if (planned->header.failed) {
        return sb_fail_no_memory(error);
    }
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, planned->header.size, (const uint8_t *)planned->header.data);
    sb_uint128 size = planned->header.size;
    for (size_t i = 0; i < planned->count; i++) {
        sb_identity_add(&planned->tensors[i], &hash, &planned->scratch);
        size += sb_tensor_bytes(&planned->tensors[i]);
    }
    if (planned->scratch.failed) {
        return sb_fail_no_memory(error);
    }
    if (!sb_check_limit(limits, &limits->response_bytes, size, "tensors", error)) {
        return false;
    }
    sb_etag etag = sb_identity_finish(&hash);
    reply->size = (uint64_t)size;
    sb_reply_fixed_header(reply, "Content-Type", sb_format_safetensors.content_type);
    sb_reply_fixed_header(reply, "Seedbed-Engine", sb_engine_philox.name);
    sb_reply_conditionally(call, &etag, true, reply);
    return reply->status >= 300 ||
           sb_stream_start(&planned->header, planned->tensors, planned->count, reply, error);
}

bool sb_answer_bundle(const sb_limits *limits, const sb_call *call, const sb_json *request,
                      sb_reply *reply, sb_error *error) {
    sb_bundle bundle;
    planned_bundle planned = {0};
    bool answered = sb_bundle_read(request, &bundle, error) &&
                    plan_tensors(&bundle, &planned, error) &&
                    send_bundle(limits, call, bundle.metadata, &planned, reply, error);
    for (size_t i = 0; i < planned.count; i++) {
        sb_tensor_free(&planned.tensors[i]);
    }
    free(planned.header.data);
    free(planned.scratch.data);
    return answered;
}

bool sb_route_bundle(const sb_limits *limits, const sb_call *call, sb_reply *reply,
                     sb_error *error) {
    const sb_json *request =
        sb_refuse_query(call, error) ? sb_call_json(limits, call, error) : NULL;
    return request && sb_answer_bundle(limits, call, request, reply, error);
}
