/* /v1/bundle: many named tensors as one file. */
#include "api/bundle/files.h"
#include "api/bundle/planner.h"
#include "api/formats/format.h"
#include "api/input/query.h"
#include "api/reply/conditional.h"
#include "api/routes/routes.h"
#include "core/base/spelling.h"

/* Reading plans each tensor again, which takes a few microseconds. */
#define MOST_CHEAP_TENSORS 8

static void name_engines(uint64_t used, sb_reply *reply) {
    sb_phrase names = {""};
    for (size_t i = 0; i < sb_engine_count; i++) {
        if (used >> i & 1) {
            sb_phrase_list(&names, sb_engines[i]->name);
        }
    }
    sb_reply_copied_header(reply, "Seedbed-Engine", used ? names.text : sb_engine_philox.name);
}

static bool send_bundle(const sb_context *context, const sb_call *call, sb_index *index,
                        bool by_parts, sb_reply *reply, sb_error *error) {
    sb_body *body = &index->body;
    sb_bundle_cost cost;
    sb_etag etag;
    if (!sb_bundle_plan(context, index, by_parts, &cost, error) ||
        (!call->skips_identity && !sb_bundle_identify(context, index, &etag, error))) {
        return false;
    }
    reply->is_bundle = true;
    reply->size = sb_body_size(body);
    sb_reply_fixed_header(reply, "Content-Type", body->format->content_type);
    name_engines(cost.engines, reply);
    if (!call->skips_identity) {
        sb_reply_conditionally(call, &etag, true, reply);
    }
    if (reply->status >= 300) {
        return true;
    }
    if (context->arena->failed ||
        (reply->body_offset && !sb_bundle_check_range(context, index, reply->body_offset, error))) {
        return false;
    }
    reply->memory_bytes = sb_bundle_memory(context, index, &cost);
    reply->cheap =
        !cost.keeps_plans && cost.share_of_cheap <= 1 && body->segment_count <= MOST_CHEAP_TENSORS;
    reply->body = body;
    body->parallel = !cost.keeps_plans;
    index->arena = *context->arena;
    *context->arena = (sb_arena){0};
    return true;
}

static const sb_format *settle_format(const char *own, sb_text_request *request, sb_error *error) {
    request->names_format = own != NULL;
    const char *name = request->format ? request->format : own ? own : request->default_format;
    const sb_format *format = name ? sb_format_find(name, error) : &sb_format_safetensors;
    if (format == &sb_format_gguf && request->by_parts) {
        sb_fail(error, "format", "a GGUF bundle is one file; write -o NAME.gguf");
        return NULL;
    }
    if (!format || format->container || (request->by_parts && !format->write_text)) {
        return format;
    }
    sb_fail(error, "format",
            "a bundle is safetensors or gguf, not %s; format indexed holds any dtype, and seedbed "
            "get -o DIR/ writes a file for each tensor as npy, raw or onnx",
            format->name);
    return NULL;
}

bool sb_answer_bundle(const sb_context *context, const sb_call *call, const sb_json *json,
                      sb_text_request *request, sb_reply *reply, sb_error *error) {
    sb_index *index = sb_index_create(context->arena, error);
    if (!index || !sb_bundle_read(context, json, &index->bundle, error) ||
        !sb_files_read(index->bundle.files, &index->body.files, context->arena, error)) {
        return false;
    }
    index->body.format = settle_format(index->bundle.format, request, error);
    const char *meant = index->bundle.format ? index->bundle.format : request->default_format;
    index->bundle.is_for_gguf = index->body.format == &sb_format_gguf ||
                                index->bundle.gguf_metadata ||
                                (meant && sb_spelled_as(meant, sb_format_gguf.name));
    bool answered =
        index->body.format && send_bundle(context, call, index, request->by_parts, reply, error);
    if (!reply->body) {
        sb_body_free(&index->body);
    }
    return answered;
}

/* The one field that a query may give here, as it may beside a single request's JSON. */
static bool read_format(const sb_context *context, const sb_call *call, const char **format,
                        sb_error *error) {
    const char *query = call->query ? call->query : "";
    sb_fields fields;
    if (!sb_fields_from_query(context, query, strlen(query), &fields, error)) {
        return error->status != SB_NO_MEMORY && sb_refuse_query(call, error);
    }
    for (size_t i = 0; i < SB_FIELD_COUNT; i++) {
        if (fields.values[i] && i != SB_FIELD_FORMAT) {
            return sb_refuse_query(call, error);
        }
    }
    return sb_json_name(fields.values[SB_FIELD_FORMAT], "format", format, context->arena, error);
}

bool sb_route_bundle(const sb_context *context, const sb_call *call, sb_reply *reply,
                     sb_error *error) {
    sb_text_request request = {0};
    const sb_json *json = read_format(context, call, &request.default_format, error)
                              ? sb_call_json(context, call, error)
                              : NULL;
    return json && sb_answer_bundle(context, call, json, &request, reply, error) &&
           (!request.names_format || !request.default_format ||
            sb_fail(error, "format", "format is given twice: in the query and in the body"));
}
