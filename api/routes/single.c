#include "api/routes/single.h"

#include "api/work.h"
#include "core/plan/x_values.h"

#include <stdlib.h>

#define PIECE_VALUES 16384

typedef struct {
    sb_work work;
    const sb_single_answer *answer;
    sb_single single;
    sb_upload *upload; /* or NULL */
    sb_x_check check;
    bool identifies;
    struct sha256_ctx hash;
} answering;

static bool take_in_piece(answering *state, sb_error *error) {
    const sb_tensor *tensor = &state->single.tensor;
    uint64_t first = state->check.checked;
    if (!sb_check_x_values(tensor->plan, &state->check, PIECE_VALUES, error)) {
        return false;
    }
    if (state->identifies) {
        sb_identity_add_x(tensor, first, state->check.checked, &state->hash);
    }
    return true;
}

static bool finish(answering *state, sb_reply *reply, sb_error *error) {
    sb_single *single = &state->single;
    if (state->identifies) {
        single->etag = sb_identity_finish(&state->hash);
        sb_complete_url(&single->tensor, &single->url);
    }
    reply->memory_bytes = 0;
    bool answered =
        single->url.failed ? sb_fail_no_memory(error) : state->answer->reply(single, reply, error);
    reply->borrows_body = state->upload && (reply->body || reply->task);
    return answered;
}

static sb_outcome advance(sb_work *work, sb_reply *reply, sb_error *error) {
    answering *state = (answering *)work;
    if (state->upload && !sb_upload_advance(state->upload)) {
        return SB_UNFINISHED;
    }
    if (state->check.checked < state->single.tensor.plan->draw.x_count) {
        return take_in_piece(state, error) ? SB_UNFINISHED : SB_FAILED;
    }
    return finish(state, reply, error) ? SB_FINISHED : SB_FAILED;
}

static void release(sb_work *work) {
    sb_single *single = &((answering *)work)->single;
    sb_tensor_free(&single->tensor);
    free(single->url.data);
}

bool sb_answer_fields(const sb_single_answer *answer, const sb_limits *limits, const sb_call *call,
                      const sb_fields *fields, sb_reply *reply, sb_error *error) {
    answering state = {{.steps.plans = true, .advance = advance, .release = release},
                       answer,
                       {.limits = limits, .call = *call},
                       .upload = fields->upload};
    sb_tensor *tensor = &state.single.tensor;
    if (!sb_tensor_plan(fields, call, tensor, error)) {
        return false;
    }
    state.identifies = answer->needs_identity && !call->skips_identity && tensor->plan->known;
    if (state.identifies) {
        sha256_init(&state.hash);
        sb_identity_begin(tensor, &state.hash, &state.single.url);
    }
    answering *lasting = tensor->plan->draw.x ? malloc(sizeof *lasting) : NULL;
    if (!lasting) {
        bool answered =
            tensor->plan->draw.x ? sb_fail_no_memory(error) : finish(&state, reply, error);
        release(&state.work);
        return answered;
    }
    *lasting = state;
    reply->borrows_body = state.upload != NULL;
    reply->memory_bytes = sb_memory_to_claim(limits, sb_arena_entered()->bytes);
    return sb_work_start(&lasting->work, reply, error);
}
