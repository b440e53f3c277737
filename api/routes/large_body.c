/* Parsing a large body in steps, before its route sees it. */
#include "api/routes/routes.h"
#include "api/work.h"

#include <stdlib.h>

#define LARGE_BODY_BYTES (64 << 10)

typedef struct {
    sb_work work;
    sb_handler *answer;
    const sb_limits *limits;
    sb_call call;
    sb_json_parser *parser;
} parsing;

static sb_outcome advance(sb_work *work, sb_reply *reply, sb_error *error) {
    parsing *state = (parsing *)work;
    if (state->call.json) {
        reply->memory_bytes = 0;
        return state->answer(state->limits, &state->call, reply, error) ? SB_FINISHED : SB_FAILED;
    }
    sb_outcome outcome = sb_json_advance(state->parser, &state->call.json, error);
    reply->memory_bytes = sb_memory_to_claim(state->limits, sb_json_memory(state->parser));
    reply->borrows_body = outcome == SB_UNFINISHED;
    return outcome == SB_FAILED ? SB_FAILED : SB_UNFINISHED;
}

bool sb_answer_when_read(sb_handler *answer, const sb_limits *limits, const sb_call *call,
                         sb_reply *reply, sb_error *error) {
    if (call->body_size <= LARGE_BODY_BYTES || call->method != SB_POST || sb_call_is_upload(call)) {
        return answer(limits, call, reply, error);
    }
    if (sb_is_query_text(call->body, LARGE_BODY_BYTES)) {
        return sb_fail(error, NULL, "a form may have %d bytes; send a longer request as JSON",
                       LARGE_BODY_BYTES);
    }
    sb_json_parser *parser =
        sb_json_begin(limits, call->body, call->body_size, sb_call_is_bundle(call));
    parsing *state = parser ? malloc(sizeof *state) : NULL;
    if (!state) {
        return sb_fail_no_memory(error);
    }
    *state = (parsing){{.steps.plans = true, .advance = advance}, answer, limits, *call, parser};
    return sb_work_start(&state->work, reply, error);
}
