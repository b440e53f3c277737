/* /v1/tensor, and /v1/infer, which makes the same checks and then describes instead of sending. */
#include "api/body/single.h"
#include "api/reply/conditional.h"
#include "api/routes/single.h"
#include "api/tensor/canonical.h"
#include "api/tensor/cheap.h"
#include "core/plan/infer.h"

#include <stdlib.h>

/* How a tensor is written. */
typedef struct {
    sb_text header;
    uint64_t size; /* of the body; for a text format, a bound */
} layout;

/* The caller frees the header, whatever the outcome. */
static bool lay_out(const sb_single *single, layout *file, sb_error *error) {
    const sb_limits *limits = single->context->limits;
    const sb_tensor *tensor = &single->tensor;
    const sb_format *format = tensor->format;
    if (format->write_header) {
        sb_part part = sb_part_of(tensor);
        format->write_header(&part, &file->header);
    }
    file->size = file->header.size + sb_tensor_padded_bytes(tensor);
    bool fits = sb_check_limit(limits, &limits->response_bytes, file->size, "shape", error);
    fits &= !format->write_text || format->measure_text(limits, tensor->plan, &file->size, error);
    fits &= sb_single_check_cost(single, format->write_text ? file->size : 0, error);
    return fits && (!file->header.failed || sb_fail_no_memory(error));
}

static void describe_in_headers(const sb_single *single, sb_reply *reply) {
    const sb_plan *plan = single->tensor.plan;
    sb_shape shape = sb_plan_shape(plan);
    reply->rank = shape.rank;
    memcpy(reply->dims, shape.dims, (size_t)shape.rank * sizeof *shape.dims);
    sb_reply_fixed_header(reply, "Content-Type", single->tensor.format->content_type);
    sb_reply_copied_header(reply, "Seedbed-Shape", sb_shape_text(&shape).text);
    sb_reply_fixed_header(reply, "Seedbed-Dtype", plan->dtype->name);
    sb_reply_fixed_header(reply, "Seedbed-Engine", plan->engine->name);
    if (single->call->method == SB_POST && single->url.size) {
        sb_reply_copied_header(reply, "Content-Location", single->url.data);
    }
}

static bool send_body(sb_single *single, sb_text *header, sb_reply *reply, sb_error *error) {
    sb_tensor *tensor = &single->tensor;
    uint64_t start = SB_MAX(reply->body_offset, header->size) - header->size;
    uint64_t first = sb_element_at_byte(tensor, start);
    if (first && !sb_tensor_check_cost(single->context->limits, tensor, first, error)) {
        return false;
    }
    if (single->call->method == SB_HEAD) {
        return true;
    }
    reply->memory_bytes = header->capacity + strlen(tensor->name) + sb_tensor_memory(tensor);
    reply->cheap = sb_share_of_cheap(tensor->plan, reply->size) <= 1;
    reply->body = sb_single_body(header, tensor, error);
    return reply->body != NULL;
}

static bool send_text(const sb_single *single, uint64_t most_bytes, sb_reply *reply,
                      sb_error *error) {
    const sb_tensor *tensor = &single->tensor;
    sb_text text = {0};
    bool sent = sb_single_begin_work(single, most_bytes, error) &&
                (sb_text_reserve(&text, most_bytes) || sb_fail_no_memory(error)) &&
                tensor->format->write_text(tensor->plan, single->context->progress, &text, error) &&
                sb_reply_own_text(reply, &text, error);
    free(text.data);
    return sent;
}

static bool send_laid_out(sb_single *single, layout *file, sb_reply *reply, sb_error *error) {
    bool is_text = single->tensor.format->write_text != NULL;
    describe_in_headers(single, reply);
    reply->size = is_text ? SB_SIZE_UNKNOWN : file->size;
    if (!single->call->skips_identity) {
        sb_reply_conditionally(single->call, &single->etag, !is_text, reply);
    }
    return reply->status >= 300 || (is_text ? send_text(single, file->size, reply, error)
                                            : send_body(single, &file->header, reply, error));
}

static bool send_tensor(sb_single *single, sb_reply *reply, sb_error *error) {
    layout file = {0};
    bool answered = sb_plan_check_known(single->tensor.plan, error) &&
                    lay_out(single, &file, error) && sb_single_identify(single, error) &&
                    send_laid_out(single, &file, reply, error);
    free(file.header.data);
    return answered;
}

bool sb_answer_tensor(const sb_context *context, const sb_call *call, const sb_fields *fields,
                      sb_reply *reply, sb_error *error) {
    return sb_answer_single(send_tensor, context, call, fields, reply, error);
}

bool sb_route_tensor(const sb_context *context, const sb_call *call, sb_reply *reply,
                     sb_error *error) {
    return sb_answer_single(send_tensor, context, call, NULL, reply, error);
}

/* `key` comes with its punctuation. NULL is null. */
static void add_string(sb_text *text, const char *key, const char *value) {
    sb_text_add(text, key);
    if (value) {
        sb_text_add_json_string(text, value);
    } else {
        sb_text_add(text, "null");
    }
}

static void describe_draw(const sb_plan *plan, sb_text *text) {
    const sb_draw *draw = &plan->draw;
    sb_shape shape = sb_plan_shape(plan);
    sb_text_add(text, "{\"shape\":");
    sb_text_add(text, sb_shape_text(&shape).text);
    add_string(text, ",\"dtype\":", plan->dtype->name);
    add_string(text, ",\"op\":", draw->op->name);
    add_string(text, ",\"engine\":", plan->engine->name);
    sb_text_add(text, ",\"seed\":\"");
    sb_write_seed(draw, text);
    sb_text_add(text, plan->uses_libm ? "\",\"libm\":true" : "\",\"libm\":false");
    if ((draw->sampler->takes & SB_TAKES_SEED2) && (!draw->is_unseeded || draw->key_path_count)) {
        add_string(text,
                   ",\"seed2\":", sb_integer_text(sb_seed_as_written(draw, draw->seed2)).text);
    }
    if (draw->sampler->ulp) {
        sb_text_add(text, ",\"ulp\":");
        sb_text_add_integer(text, draw->sampler->ulp);
    }
    if (plan->engine == &sb_engine_torch_cuda) {
        bool is_matched = sb_dtype_in(draw->dtype, draw->sampler->matched_dtypes);
        add_string(text, ",\"evidence\":", is_matched ? "gpu" : "source");
    }
    if (draw->op->id == SB_OP_RANDOM_NORMAL) {
        const char *ops[3];
        sb_infer_lowering(draw, ops);
        for (size_t i = 0; i < SB_COUNT_OF(ops); i++) {
            if (ops[i]) {
                add_string(text, i ? "," : ",\"lowered\":[", ops[i]);
            }
        }
        sb_text_add(text, "]");
    }
}

static void describe_file(const sb_single *single, uint64_t size, sb_text *text) {
    sb_text_add(text, ",\"bytes\":");
    if (single->tensor.format->write_text) {
        sb_text_add(text, "null");
    } else {
        sb_text_add_integer(text, SB_MIN(size, INT64_MAX));
    }
    add_string(text, ",\"etag\":", single->etag.text);
    add_string(text, ",\"url\":", single->url.size ? single->url.data : NULL);
}

static bool describe(sb_single *single, sb_reply *reply, sb_error *error) {
    layout file = {0};
    bool fits = !single->tensor.plan->known ||
                (lay_out(single, &file, error) && sb_single_identify(single, error));
    free(file.header.data);
    if (!fits) {
        return false;
    }
    sb_text text = {0};
    describe_draw(single->tensor.plan, &text);
    if (single->tensor.plan->known) {
        describe_file(single, file.size, &text);
    }
    sb_text_add(&text, "}\n");
    return sb_reply_own_json(reply, &text, error);
}

bool sb_route_infer(const sb_context *context, const sb_call *call, sb_reply *reply,
                    sb_error *error) {
    return sb_answer_single(describe, context, call, NULL, reply, error);
}
