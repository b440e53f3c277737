/* /v1/position: where the generator stands after a request's draw. A client gives that as the next
 * draw's `offset` and `spare`, in place of an `after` that grows with every draw. */
#include "api/routes/position.h"

#include "api/routes/routes.h"
#include "api/tensor/tensor.h"
#include "api/work.h"
#include "core/fill/reader.h"
#include "core/plan/cost.h"

#include <stdlib.h>

typedef struct {
    sb_work work;
    sb_tensor tensor;
    sb_reader *reader;
} position_work;

bool sb_check_can_finish(const sb_limits *limits, const sb_plan *plan, uint64_t elements_read,
                         sb_error *error) {
    const sb_engine *engine = plan->draw.engine;
    if (!engine->takes_after) {
        return sb_fail(error, "engine",
                       "engine %s has no generator that goes on from draw to draw; give each draw "
                       "its own seeds or key_path",
                       engine->name);
    }
    double work = SB_MIN(SB_MAX(sb_finish_work(plan) - (double)elements_read, 0), 0x1p126);
    return sb_check_limit(limits, &limits->replay_draws, (sb_uint128)work, "shape", error);
}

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
    bool written = !text.failed;
    sb_reply_own_text(reply, &text);
    sb_reply_fixed_header(reply, "Content-Type", "application/json");
    return written || sb_fail_no_memory(error);
}

static sb_outcome advance(sb_work *work, sb_reply *reply, sb_error *error) {
    sb_reader *reader = ((position_work *)work)->reader;
    if (!sb_reader_finish(reader)) {
        return SB_UNFINISHED;
    }
    sb_checkpoint *end = sb_reader_checkpoint(reader);
    sb_position position;
    bool told = (end || sb_fail_no_memory(error)) && sb_checkpoint_tell(end, &position, error);
    free(end);
    return told && reply_with(&position, reply, error) ? SB_FINISHED : SB_FAILED;
}

static void release(sb_work *work) {
    position_work *own = (position_work *)work;
    sb_reader_close(own->reader);
    sb_tensor_free(&own->tensor);
}

/* Takes the tensor over, if it gets as far as the work. */
static bool start(sb_tensor *tensor, sb_reply *reply, sb_error *error) {
    position_work *own = malloc(sizeof *own);
    sb_reader *reader = sb_reader_open(tensor->plan);
    if (!own || !reader) {
        free(own);
        sb_reader_close(reader);
        return sb_fail_no_memory(error);
    }
    reply->memory_bytes = sb_tensor_memory(tensor);
    *own = (position_work){{.advance = advance, .release = release}, *tensor, reader};
    *tensor = (sb_tensor){0};
    return sb_work_start(&own->work, reply, error);
}

static bool find_position(sb_single *single, sb_reply *reply, sb_error *error) {
    const sb_limits *limits = single->limits;
    sb_tensor *tensor = &single->tensor;
    return sb_plan_check_known(tensor->plan, error) &&
           sb_check_can_finish(limits, tensor->plan, 0, error) &&
           check_takes_offset(tensor->plan->draw.engine, error) &&
           sb_tensor_check_cost(limits, tensor, 0, error) &&
           sb_check_memory(limits, sb_tensor_memory(tensor), "shape", error) &&
           start(tensor, reply, error);
}

bool sb_route_position(const sb_limits *limits, const sb_call *call, sb_reply *reply,
                       sb_error *error) {
    static const sb_single_answer answer = {.reply = find_position};
    return sb_answer_call(&answer, limits, call, reply, error);
}
