/* /v1/bundle: many named tensors as one file. */
#include "api/bundle/planner.h"
#include "api/formats/format.h"
#include "api/input/query.h"
#include "api/reply/conditional.h"
#include "api/routes/routes.h"
#include "api/work.h"

#include <stdlib.h>

/* Reading plans each tensor again, which takes a few microseconds. */
#define MOST_CHEAP_TENSORS 8

typedef struct {
    sb_work work;
    sb_call call;
    sb_planner planner; /* its index is NULL once the reply has that */
} planning;

static void name_engines(uint64_t used, sb_reply *reply) {
    sb_phrase names = {""};
    for (size_t i = 0; i < sb_engine_count; i++) {
        if (used >> i & 1) {
            sb_phrase_list(&names, sb_engines[i]->name);
        }
    }
    sb_reply_copied_header(reply, "Seedbed-Engine", used ? names.text : sb_engine_philox.name);
}

static bool send_bundle(planning *state, sb_reply *reply, sb_error *error) {
    sb_planner *planner = &state->planner;
    sb_index *index = planner->index;
    const sb_bundle_cost *cost = &planner->survey.cost;
    reply->size = index->ends[index->body.segment_count - 1];
    sb_reply_fixed_header(reply, "Content-Type", sb_format_safetensors.content_type);
    name_engines(cost->engines, reply);
    sb_reply_conditionally(&state->call, &planner->etag, true, reply);
    if (reply->status >= 300) {
        reply->memory_bytes = 0;
        return true;
    }
    if (reply->body_offset && !sb_planner_check_range(planner, reply->body_offset, error)) {
        return false;
    }
    reply->cheap = !cost->needs_cursor && cost->share_of_cheap <= 1 &&
                   index->placed_count <= MOST_CHEAP_TENSORS;
    index->body.parallel = !cost->needs_cursor;
    index->arena = sb_arena_move();
    sb_segments_attach(&index->body, reply);
    planner->index = NULL;
    return true;
}

static sb_outcome advance(sb_work *work, sb_reply *reply, sb_error *error) {
    planning *state = (planning *)work;
    sb_outcome outcome = sb_planner_advance(&state->planner, error);
    reply->memory_bytes =
        sb_memory_to_claim(state->planner.limits, sb_planner_memory(&state->planner));
    return outcome != SB_FINISHED || send_bundle(state, reply, error) ? outcome : SB_FAILED;
}

static void release(sb_work *work) {
    sb_planner *planner = &((planning *)work)->planner;
    sb_planner_release(planner);
    if (planner->index) {
        sb_index_release(planner->index);
    }
}

static const sb_format *settle_format(const char *own, sb_text_request *request, sb_error *error) {
    request->names_format = own != NULL;
    const char *name = request->format ? request->format : own ? own : request->default_format;
    const sb_format *format = name ? sb_format_find(name, error) : &sb_format_safetensors;
    if (!format || format == &sb_format_safetensors || format == &sb_format_indexed ||
        (request->by_parts && !format->task)) {
        return format;
    }
    sb_fail(error, "format",
            "a bundle is always safetensors, not %s; format indexed has its layout for any dtype, "
            "and seedbed get -o DIR/ writes a file for each "
            "tensor as npy, raw or onnx",
            format->name);
    return NULL;
}

bool sb_answer_bundle(const sb_limits *limits, const sb_call *call, const sb_json *json,
                      sb_text_request *request, sb_reply *reply, sb_error *error) {
    sb_index *index = sb_take(sizeof *index, error);
    if (!index) {
        return false;
    }
    *index = (sb_index){.body.layout = &sb_index_layout};
    if (sb_bundle_read(limits, json, &index->bundle, error)) {
        index->body.format = settle_format(index->bundle.format, request, error);
    }
    if (!index->body.format) {
        return false;
    }
    planning *state = malloc(sizeof *state);
    if (!state) {
        return sb_fail_no_memory(error);
    }
    *state = (planning){{.steps.plans = true, .advance = advance, .release = release},
                        *call,
                        {limits, request->size, index, .by_parts = request->by_parts}};
    reply->is_bundle = true;
    return sb_work_start(&state->work, reply, error);
}

/* The one field that a query may give here, as it may beside a single request's JSON. */
static bool read_format(const sb_limits *limits, const sb_call *call, const char **format,
                        sb_error *error) {
    const char *query = call->query ? call->query : "";
    sb_fields fields;
    if (!sb_fields_from_query(limits, query, strlen(query), &fields, error)) {
        return error->status != SB_NO_MEMORY && sb_refuse_query(call, error);
    }
    for (size_t i = 0; i < SB_FIELD_COUNT; i++) {
        if (fields.values[i] && i != SB_FIELD_FORMAT) {
            return sb_refuse_query(call, error);
        }
    }
    return sb_json_name(fields.values[SB_FIELD_FORMAT], "format", format, error);
}

bool sb_route_bundle(const sb_limits *limits, const sb_call *call, sb_reply *reply,
                     sb_error *error) {
    sb_text_request request = {.size = call->body_size};
    const sb_json *json = read_format(limits, call, &request.default_format, error)
                              ? sb_call_json(limits, call, error)
                              : NULL;
    return json && sb_answer_bundle(limits, call, json, &request, reply, error) &&
           (!request.names_format || !request.default_format ||
            sb_fail(error, "format", "format is given twice: in the query and in the body"));
}
