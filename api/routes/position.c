/* /v1/position: where the generator stands after a request's draw. A client gives that as the next
 * draw's `offset` and `spare`, in place of an `after` that grows with every draw. */
#include "api/routes/single.h"
#include "api/tensor/ending.h"
#include "core/fill/reader.h"

#include <stdlib.h>

static bool check_takes_offset(const sb_engine *engine, sb_error *error) {
    return engine->takes_offset ||
           sb_fail(error, "engine", "engine %s takes no offset; list the earlier draws in after",
                   engine->name);
}

static bool reply_with(const sb_position *position, sb_reply *reply, sb_error *error) {
    sb_text text = {0};
    sb_text_add(&text, "{\"offset\":\"");
    sb_text_add_integer(&text, position->offset);
    sb_text_add(&text, "\"");
    if (position->has_spare) {
        sb_text_add(&text, ",\"spare\":");
        sb_text_add_json_real(&text, &sb_dtypes[SB_FLOAT64], position->spare);
    }
    sb_text_add(&text, "}\n");
    return sb_reply_own_json(reply, &text, error);
}

static bool find_position(sb_single *single, sb_reply *reply, sb_error *error) {
    const sb_plan *plan = single->tensor.plan;
    if (!sb_plan_check_known(plan, error) ||
        !sb_check_can_finish(single->context->limits, plan, 0, error) ||
        !check_takes_offset(plan->draw.engine, error) || !sb_single_check_cost(single, 0, error) ||
        !sb_single_begin_work(single, 0, error)) {
        return false;
    }
    sb_checkpoint *ending = sb_find_ending(plan, single->context->progress, error);
    sb_position position;
    bool told = ending && sb_checkpoint_tell(ending, &position, error);
    free(ending);
    return told && reply_with(&position, reply, error);
}

bool sb_route_position(const sb_context *context, const sb_call *call, sb_reply *reply,
                       sb_error *error) {
    return sb_answer_single(find_position, context, call, NULL, reply, error);
}
