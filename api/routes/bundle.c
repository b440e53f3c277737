/* /v1/bundle: many named tensors as one safetensors file. */
#include "api/input/bundle.h"

#include "api/conditional.h"
#include "api/formats/format.h"
#include "api/formats/safetensors.h"
#include "api/limits.h"
#include "api/routes/routes.h"
#include "api/segments.h"

#include <stdlib.h>
#include <string.h>

/* A few bytes of JSON can make a tensor, so the body's limit does not bound their plans. */
#define PLAN_MEMORY_LIMIT ((uint64_t)48 << 20)

typedef struct {
    sb_segments body;
    sb_arena arena;
    sb_tensor *tensors;
    size_t count;
    sb_text header, scratch, metadata;
} planned_bundle;

static bool open_segment(const sb_segments *body, size_t index, sb_segment *segment) {
    const planned_bundle *planned = (const planned_bundle *)body;
    segment->literal = index ? NULL : planned->header.data;
    segment->plan = index ? planned->tensors[index - 1].plan : NULL;
    return true;
}

static sb_part part_at(const sb_segments *body, size_t index) {
    sb_part part = sb_part_of(&((const planned_bundle *)body)->tensors[index]);
    part.offset = body->ends[index];
    return part;
}

static void free_bundle(sb_segments *body) {
    planned_bundle *planned = (planned_bundle *)body;
    for (size_t i = 0; i < planned->count; i++) {
        sb_tensor_free(&planned->tensors[i]);
    }
    free(planned->header.data);
    free(planned->scratch.data);
    free(planned->metadata.data);
    sb_arena_free(&planned->arena);
    free(planned);
}

static const sb_layout layout = {open_segment, part_at, free_bundle};

static int compare_keys(const void *a, const void *b) {
    return strcmp(((const sb_json *)a)->string, ((const sb_json *)b)->string);
}

static void write_metadata(const sb_json *metadata, sb_text *text) {
    qsort(metadata->items, metadata->size, 2 * sizeof(sb_json), compare_keys);
    sb_text_add(text, "\"" SB_SAFETENSORS_METADATA "\":{");
    for (size_t i = 0; i < 2 * sb_json_member_count(metadata); i++) {
        sb_text_add(text, i % 2 ? ":" : i ? "," : "");
        sb_text_add_json_string(text, metadata->items[i].string);
    }
    sb_text_add(text, "}");
}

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
            !sb_tensor_plan(&fields, NULL, tensor, NULL, error)) {
            return sb_fail_within(error, "tensors.%.200s", name);
        }
        planned->count++;
        tensor->format = &sb_format_safetensors;
        sb_part part = sb_part_of(tensor);
        if (!sb_plan_check_known(tensor->plan, error) ||
            !sb_format_check(planned->body.format, &part, error)) {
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
    int wider = (int)b->plan->dtype->size - (int)a->plan->dtype->size;
    return wider ? wider : strcmp(a->name, b->name);
}

static bool send_bundle(const sb_limits *limits, const sb_call *call, const sb_json *metadata,
                        planned_bundle *planned, sb_reply *reply, sb_error *error) {
    qsort(planned->tensors, planned->count, sizeof(sb_tensor), compare_in_file);
    if (metadata) {
        write_metadata(metadata, &planned->metadata);
    }
    sb_safetensors_begin(planned->metadata.data, &planned->header);
    uint64_t *ends = sb_arena_take((planned->count + 1) * sizeof *ends), start = 0;
    for (size_t i = 0; i < planned->count; i++) {
        sb_part part = sb_part_of(&planned->tensors[i]);
        sb_safetensors_add(&part, start, i || metadata, &planned->header);
        start += part.size;
    }
    sb_safetensors_finish(&planned->header);
    if (!ends || planned->header.failed || planned->metadata.failed) {
        return sb_fail_no_memory(error);
    }
    ends[0] = planned->header.size;
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, planned->header.size, (const uint8_t *)planned->header.data);
    sb_uint128 size = planned->header.size;
    for (size_t i = 0; i < planned->count; i++) {
        sb_identity_add(&planned->tensors[i], &hash, &planned->scratch);
        size += sb_tensor_bytes(&planned->tensors[i]);
        ends[i + 1] = (uint64_t)size;
        reply->memory_bytes += sb_tensor_memory(&planned->tensors[i]);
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
    planned->body.ends = ends;
    planned->body.segment_count = planned->count + 1;
    planned->body.part_count = planned->count;
    planned->body.metadata = planned->metadata.data;
    planned->arena = sb_arena_move();
    reply->memory_bytes += planned->arena.bytes;
    reply->is_bundle = true;
    sb_reply_conditionally(call, &etag, true, reply);
    return true;
}

static const sb_format *settle_format(const sb_json *own, sb_text_request *text, sb_error *error) {
    const char *name = text->default_format ? text->default_format : sb_format_safetensors.name;
    text->names_format = own != NULL;
    const sb_format *format = sb_json_word(own, "format", &name, error)
                                  ? sb_format_find(text->format ? text->format : name, error)
                                  : NULL;
    if (!format || format == &sb_format_safetensors || (text->by_parts && !format->task)) {
        return format;
    }
    sb_fail(error, "format",
            "a bundle is always safetensors, not %s; seedbed get -o DIR/ writes a file for each "
            "tensor in any format but json",
            format->name);
    return NULL;
}

bool sb_answer_bundle(const sb_limits *limits, const sb_call *call, const sb_json *request,
                      sb_text_request *text, sb_reply *reply, sb_error *error) {
    sb_bundle bundle;
    const sb_format *format = sb_bundle_read(request, &bundle, error)
                                  ? settle_format(bundle.shared.values[SB_FIELD_FORMAT],
                                                  text ? text : &(sb_text_request){0}, error)
                                  : NULL;
    planned_bundle *planned = format ? calloc(1, sizeof *planned) : NULL;
    if (!planned) {
        return format ? sb_fail_no_memory(error) : false;
    }
    planned->body =
        (sb_segments){.layout = &layout, .header_count = 1, .format = format, .parallel = true};
    sb_segments_attach(&planned->body, reply);
    return plan_tensors(&bundle, planned, error) &&
           send_bundle(limits, call, bundle.metadata, planned, reply, error);
}

bool sb_route_bundle(const sb_limits *limits, const sb_call *call, sb_reply *reply,
                     sb_error *error) {
    const sb_json *request =
        sb_refuse_query(call, error) ? sb_call_json(limits, call, error) : NULL;
    return request && sb_answer_bundle(limits, call, request, NULL, reply, error);
}
