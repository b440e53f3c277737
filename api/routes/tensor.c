/* /v1/tensor, and /v1/infer, which makes the same checks and then describes instead of sending. */
#include "api/canonical.h"
#include "api/conditional.h"
#include "api/file_body.h"
#include "api/formats/format.h"
#include "api/limits.h"
#include "api/routes/routes.h"
#include "core/plan/infer.h"

#include <stdlib.h>

typedef struct {
    sb_tensor tensor;
    sb_text header, url;
    uint64_t size; /* of the body; for a text format, a bound */
    sb_etag etag;
} checked_tensor;

static bool check_known(const sb_limits *limits, const sb_call *call, checked_tensor *checked,
                        sb_error *error) {
    const sb_tensor *tensor = &checked->tensor;
    const sb_format *format = tensor->format;
    if (format->write_header) {
        sb_part part = sb_part_of(tensor);
        format->write_header(&part, &checked->header);
    }
    checked->size = checked->header.size + sb_tensor_bytes(tensor);
    bool fits = sb_check_limit(limits, &limits->response_bytes, checked->size, "shape", error);
    fits &= !format->task || format->task->measure(limits, tensor, &checked->size, error);
    fits &= sb_tensor_check_cost(limits, tensor, 0, error);
    fits &= sb_check_memory(limits,
                            format->task ? sb_task_memory(format->task, tensor, checked->size)
                                         : sb_tensor_memory(tensor),
                            "shape", error);
    if (!fits) {
        return false;
    }
    if (!call->skips_identity) {
        checked->etag = sb_identify(tensor, &checked->url);
    }
    return (!checked->header.failed && !checked->url.failed) || sb_fail_no_memory(error);
}

static void release(checked_tensor *checked) {
    sb_tensor_free(&checked->tensor);
    free(checked->header.data);
    free(checked->url.data);
}

static void describe_in_headers(const sb_call *call, const checked_tensor *checked,
                                sb_reply *reply) {
    const sb_plan *plan = checked->tensor.plan;
    sb_shape shape = sb_plan_shape(plan);
    sb_reply_fixed_header(reply, "Content-Type", checked->tensor.format->content_type);
    sb_reply_header(reply, "Seedbed-Shape", "%s", sb_shape_text(&shape).text);
    sb_reply_fixed_header(reply, "Seedbed-Dtype", plan->dtype->name);
    sb_reply_fixed_header(reply, "Seedbed-Engine", plan->engine->name);
    if (call->method == SB_POST && checked->url.size) {
        sb_reply_header(reply, "Content-Location", "%s", checked->url.data);
    }
}

static bool send_text(const sb_call *call, checked_tensor *checked, sb_reply *reply,
                      sb_error *error) {
    reply->size = SB_SIZE_UNKNOWN;
    if (!call->skips_identity) {
        sb_reply_conditionally(call, &checked->etag, false, reply);
    }
    return reply->status >= 300 || sb_task_start(checked->tensor.format->task, &checked->tensor,
                                                 checked->size, reply, error);
}

static bool send_body(const sb_limits *limits, const sb_call *call, checked_tensor *checked,
                      sb_reply *reply, sb_error *error) {
    sb_tensor *tensor = &checked->tensor;
    uint64_t header_size = checked->header.size;
    reply->size = checked->size;
    if (!call->skips_identity) {
        sb_reply_conditionally(call, &checked->etag, true, reply);
    }
    if (reply->status >= 300) {
        return true;
    }
    uint64_t start = SB_MAX(reply->body_offset, header_size) - header_size;
    uint64_t first = (uint64_t)((sb_uint128)start * 8 / (unsigned)tensor->plan->dtype->bits);
    return (!first || sb_tensor_check_cost(limits, tensor, first, error)) &&
           (call->method == SB_HEAD || sb_body_start(&checked->header, tensor, reply, error));
}

bool sb_answer_tensor(const sb_limits *limits, const sb_call *call, const sb_fields *fields,
                      sb_reply *reply, sb_error *error) {
    checked_tensor checked = {0};
    bool answered =
        sb_tensor_plan(fields, call->resume, &checked.tensor, &reply->warnings, error) &&
        sb_plan_check_known(checked.tensor.plan, error) &&
        check_known(limits, call, &checked, error);
    if (answered) {
        describe_in_headers(call, &checked, reply);
        answered = checked.tensor.format->task ? send_text(call, &checked, reply, error)
                                               : send_body(limits, call, &checked, reply, error);
        reply->borrows_body = fields->upload && (reply->body || reply->task);
    }
    release(&checked);
    return answered;
}

bool sb_route_tensor(const sb_limits *limits, const sb_call *call, sb_reply *reply,
                     sb_error *error) {
    sb_fields fields;
    return sb_fields_from_call(limits, call, &fields, error) &&
           sb_answer_tensor(limits, call, &fields, reply, error);
}

static json_t *describe_in_json(const checked_tensor *checked, const sb_warnings *warnings) {
    const sb_plan *plan = checked->tensor.plan;
    const sb_draw *draw = &plan->draw;
    sb_shape shape = sb_plan_shape(plan);
    json_t *dims = json_array();
    for (int axis = 0; axis < shape.rank; axis++) {
        json_array_append_new(dims, json_integer(shape.dims[axis]));
    }
    sb_text seed = {0};
    sb_write_seed(draw, &seed);
    json_t *result = json_pack("{so ss ss ss ss sb}", "shape", dims, "dtype", plan->dtype->name,
                               "op", draw->op->name, "engine", plan->engine->name, "seed",
                               seed.failed ? NULL : seed.data, "libm", plan->uses_libm);
    free(seed.data);
    if (draw->sampler->takes & SB_TAKES_SEED2) {
        json_object_set_new(result, "seed2", json_string(sb_integer_text(draw->seed2).text));
    }
    if (draw->op->id == SB_OP_RANDOM_NORMAL) {
        const char *ops[3];
        sb_infer_lowering(draw, ops);
        json_object_set_new(result, "lowered", json_pack("[s s* s*]", ops[0], ops[1], ops[2]));
    }
    if (plan->known) {
        json_object_set_new(result, "bytes",
                            checked->tensor.format->task
                                ? json_null()
                                : json_integer((json_int_t)SB_MIN(checked->size, INT64_MAX)));
        json_object_set_new(result, "etag", json_string(checked->etag.text));
        json_object_set_new(result, "url",
                            checked->url.size ? json_string(checked->url.data) : json_null());
    }
    if (warnings->count) {
        json_t *list = json_array();
        for (size_t i = 0; i < warnings->count; i++) {
            json_array_append_new(list, json_string(warnings->text[i]));
        }
        json_object_set_new(result, "warnings", list);
    }
    return result;
}

bool sb_route_infer(const sb_limits *limits, const sb_call *call, sb_reply *reply,
                    sb_error *error) {
    sb_fields fields;
    checked_tensor checked = {0};
    bool answered = sb_fields_from_call(limits, call, &fields, error) &&
                    sb_tensor_plan(&fields, NULL, &checked.tensor, &reply->warnings, error) &&
                    (!checked.tensor.plan->known || check_known(limits, call, &checked, error)) &&
                    sb_reply_json(reply, describe_in_json(&checked, &reply->warnings), error);
    release(&checked);
    return answered;
}
