/* /v1/summary. */
#include "api/summary/summary.h"

#include "api/formats/format.h"
#include "api/routes/routes.h"

static bool check(const sb_limits *limits, const sb_tensor *tensor, uint64_t *text_bound,
                  sb_error *error) {
    if (tensor->format != &sb_format_raw) {
        return sb_fail(error, "format",
                       "a summary is of the raw bytes, so format %s would be ignored",
                       tensor->format->name);
    }
    if (!sb_plan_check_known(tensor->plan, error)) {
        return false;
    }
    bool fits = sb_summary_task.measure(limits, tensor, text_bound, error);
    fits &= sb_tensor_check_cost(limits, tensor, 0, error);
    fits &= sb_check_memory(limits, sb_task_memory(&sb_summary_task, tensor, *text_bound), "shape",
                            error);
    return fits;
}

static bool summarise(sb_single *single, sb_reply *reply, sb_error *error) {
    uint64_t text_bound = 0;
    sb_reply_fixed_header(reply, "Content-Type", "application/json");
    return check(single->limits, &single->tensor, &text_bound, error) &&
           sb_task_start(&sb_summary_task, &single->tensor, text_bound, reply, error);
}

bool sb_route_summary(const sb_limits *limits, const sb_call *call, sb_reply *reply,
                      sb_error *error) {
    static const sb_single_answer answer = {.reply = summarise};
    return sb_answer_call(&answer, limits, call, reply, error);
}
