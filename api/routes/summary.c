/* /v1/summary. */
#include "api/summary/summary.h"

#include "api/routes/single.h"

static bool summarise(sb_single *single, sb_reply *reply, sb_error *error) {
    const sb_limits *limits = single->context->limits;
    const sb_tensor *tensor = &single->tensor;
    if (tensor->format != &sb_format_raw) {
        return sb_fail(error, "format",
                       "a summary is of the raw bytes, so format %s would be ignored",
                       tensor->format->name);
    }
    if (!sb_plan_check_known(tensor->plan, error)) {
        return false;
    }
    uint64_t memory = sb_summary_memory(tensor->plan);
    bool fits =
        sb_check_limit(limits, &limits->summary_bytes, sb_tensor_bytes(tensor), "shape", error);
    fits &= sb_single_check_cost(single, memory, error);
    sb_text text = {0};
    return fits && sb_single_begin_work(single, memory, error) &&
           sb_write_summary(tensor->plan, single->context->progress, &text, error) &&
           sb_reply_own_json(reply, &text, error);
}

bool sb_route_summary(const sb_context *context, const sb_call *call, sb_reply *reply,
                      sb_error *error) {
    return sb_answer_single(summarise, context, call, NULL, reply, error);
}
