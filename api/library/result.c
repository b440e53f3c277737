/* The sb_result of seedbed.h: a reply of api.h, kept safe inside another program. */
#include "api/base/turns.h"
#include "api/body/single.h"
#include "api/library/options.h"
#include "api/library/private.h"
#include "api/tensor/ending.h"
#include "api/tensor/recipe.h"
#include "core/engines/torch/torch.h"
#include "core/fill/reader.h"
#include "core/fill/selfcheck.h"
#include "core/platform/gnu_strings.h"
#include "core/platform/host.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BODY_ALIGNMENT _Alignof(max_align_t)

struct sb_result {
    sb_options options;
    sb_call call;
    sb_reply reply;
    /* Long work is put off until it is asked for, so that sb_result_step can do it in turns. */
    bool is_put_off;
    char *opened; /* the request of sb_result_open, which then stands for the call */
    sb_turns turns;
    sb_reader *finisher; /* takes the generator to the draw's end, if the reply has no reader */
    /* The call's target, and then its body, which the reply may borrow. */
    _Alignas(BODY_ALIGNMENT) char text[];
};

static sb_result *allocate(const sb_options *options, size_t text_size) {
    sb_result *result = malloc(sizeof *result + text_size);
    if (result) {
        result->options = options ? *options : sb_default_options;
        result->finisher = NULL;
        result->is_put_off = false;
        result->opened = NULL;
        result->turns.coroutine = NULL;
    }
    return result;
}

static bool answer_text(sb_result *result, const char *text, sb_progress *progress,
                        sb_error *error) {
    sb_text_request request = {.text = text, .size = strlen(text)};
    return sb_api_answer_text(&result->options.limits, progress, &request, &result->reply, error);
}

static bool only_plan(sb_progress *progress) {
    return !progress->has_planned;
}

sb_result *sb_result_open(const char *request, const sb_options *options, sb_error *error) {
    sb_error unused;
    error = error ? error : &unused;
    sb_result *result = allocate(options, 0);
    if (!result) {
        sb_fail_no_memory(error);
        return NULL;
    }
    sb_progress progress = {.hook = only_plan, .threads = 1};
    sb_host_state host = sb_host_leave();
    bool answered = sb_self_check(error) && answer_text(result, request, &progress, error);
    sb_host_return(&host);
    if (progress.was_stopped) {
        result->opened = strdup(request);
        result->is_put_off = true;
        *error = (sb_error){0};
        answered = result->opened || sb_fail_no_memory(error);
    }
    if (!answered) {
        sb_error_escape(error);
        free(result);
        return NULL;
    }
    return result;
}

static sb_result *post(sb_call call, const char *target, const void *body, size_t body_size,
                       const sb_options *options) {
    /* An upload's elements are read where they lie, so the body is aligned as if from malloc. */
    size_t target_room = (strlen(target) / BODY_ALIGNMENT + 1) * BODY_ALIGNMENT;
    sb_result *result = allocate(options, target_room + body_size);
    if (!result) {
        return NULL;
    }
    char *query = memcpy(result->text, target, strlen(target) + 1);
    call.method = SB_POST;
    call.path = sb_strsep(&query, "?");
    call.query = query;
    call.body = result->text + target_room;
    call.body_size = body_size;
    bool is_tensor = strcmp(call.path, "/v1/tensor") == 0;
    call.skips_identity &= is_tensor;
    result->call = call;

    const sb_limits *limits = &result->options.limits;
    sb_error error;
    error.status = SB_OK;
    sb_host_state host = sb_host_leave();
    if (!sb_self_check(&error)) {
        sb_reply_problem(&result->reply, error.status == SB_FAULTY ? 500 : 503, NULL, "%s",
                         error.detail);
    } else if (call.resume && !is_tensor) {
        sb_reply_problem(&result->reply, 422, NULL, "only /v1/tensor can begin at a checkpoint");
    } else if (!sb_check_body_size(limits, sb_call_is_upload(&call), body_size, &error)) {
        sb_reply_problem(&result->reply, 413, NULL, "%s", error.detail);
    } else {
        memcpy(call.body, body_size ? body : "", body_size);
        sb_attempt attempt = sb_attempt_of(1);
        sb_api_answer(limits, &attempt.progress, &result->call, &result->reply);
        result->is_put_off = attempt.progress.was_stopped;
    }
    sb_host_return(&host);
    return result;
}

sb_result *sb_result_post(const char *target, const void *body, size_t body_size,
                          const sb_options *options) {
    return post((sb_call){0}, target, body, body_size, options);
}

sb_result *sb_result_post_after(const sb_checkpoint *start, const char *target, const void *body,
                                size_t body_size, const sb_options *options) {
    return post((sb_call){.skips_identity = true, .resume = start}, target, body, body_size,
                options);
}

void sb_result_close(sb_result *result) {
    if (result) {
        sb_turns_stop(&result->turns);
        free(result->opened);
        sb_reader_close(result->finisher);
        sb_reply_free(&result->reply);
        free(result);
    }
}

static void answer_put_off(void *context) {
    sb_result *result = context;
    sb_progress *progress = &result->turns.progress;
    sb_host_state host = sb_host_leave();
    sb_error error;
    if (!result->opened) {
        sb_api_answer(&result->options.limits, progress, &result->call, &result->reply);
    } else if (!answer_text(result, result->opened, progress, &error)) {
        sb_reply_refusal(&result->reply, &error);
    }
    sb_host_return(&host);
    result->is_put_off = false;
}

static const sb_reply *finished(sb_result *result) {
    while (sb_turns_are_left(&result->turns)) {
        sb_turns_give(&result->turns, (int)result->options.threads);
    }
    if (result->is_put_off) {
        result->turns.progress = (sb_progress){.threads = (int)result->options.threads};
        answer_put_off(result);
    }
    return &result->reply;
}

bool sb_result_step(sb_result *result) {
    sb_turns *turns = &result->turns;
    if (sb_turns_are_left(turns) ||
        (result->is_put_off && sb_turns_begin(turns, answer_put_off, result))) {
        sb_turns_give(turns, (int)result->options.threads);
    } else {
        finished(result); /* with no thread to be had, all at once */
    }
    return result->is_put_off;
}

unsigned sb_result_status(sb_result *result) {
    return finished(result)->status;
}

uint64_t sb_result_size(sb_result *result) {
    return finished(result)->size;
}

const char *sb_result_header(sb_result *result, const char *name) {
    const sb_reply *reply = finished(result);
    sb_host_state host = sb_host_leave();
    size_t i = 0;
    while (i < reply->header_count && strcasecmp(reply->headers[i].name, name) != 0) {
        i++;
    }
    sb_host_return(&host);
    return i < reply->header_count ? reply->headers[i].value : NULL;
}

const char *sb_result_warning(sb_result *result, size_t index) {
    (void)result;
    (void)index;
    return NULL;
}

bool sb_result_shape(sb_result *result, sb_shape *shape) {
    const sb_reply *reply = finished(result);
    shape->rank = SB_MAX(reply->rank, 0);
    memset(shape->dims, 0, sizeof shape->dims);
    memcpy(shape->dims, reply->dims, (size_t)shape->rank * sizeof *shape->dims);
    return reply->rank >= 0;
}

static bool holds(sb_result *result, uint64_t offset, size_t size) {
    uint64_t end = sb_result_size(result);
    return offset <= end && size <= end - offset;
}

int64_t sb_result_read(sb_result *result, uint64_t offset, size_t size, void *out) {
    const sb_reply *reply = &result->reply;
    if (!holds(result, offset, size)) {
        return -1;
    }
    if (size && reply->text) {
        memcpy(out, reply->text + offset, size);
    } else if (size) {
        sb_host_state host = sb_host_leave();
        size = sb_reply_read(reply, offset, size, out, (int)result->options.threads);
        sb_host_return(&host);
    }
    return size == SB_READ_FAILED ? -1 : (int64_t)size;
}

sb_status sb_result_fill(sb_result *result, uint64_t offset, size_t size, void *out) {
    if (!holds(result, offset, size)) {
        return SB_INVALID;
    }
    for (size_t done = 0; done < size;) {
        int64_t written = sb_result_read(result, offset + done, size - done, (char *)out + done);
        if (written < 0) {
            return SB_NO_MEMORY;
        }
        done += (size_t)written;
    }
    return SB_OK;
}

int64_t sb_result_recipe(sb_result *result, size_t size, char *out) {
    const sb_plan *plan = result ? sb_single_plan(finished(result)->body) : NULL;
    sb_text text = {0};
    sb_host_state host = sb_host_leave();
    if (!result) {
        sb_recipe_add_coefficients(&text);
    } else if (plan) {
        sb_recipe_add(plan, &text);
    }
    sb_host_return(&host);
    if (text.size && text.size <= size) {
        memcpy(out, text.data, text.size);
    }
    free(text.data);
    return text.failed ? -1 : (int64_t)text.size;
}

static bool step_to_end(sb_result *result, sb_checkpoint **end, sb_error *error) {
    const sb_plan *plan = sb_single_plan(finished(result)->body);
    if (!plan) {
        return sb_fail(error, NULL, "only a single tensor's bytes end at a checkpoint");
    }
    if (!sb_check_can_finish(&result->options.limits, plan, plan->count, error)) {
        return false;
    }
    sb_reader *reader = result->reply.body->kept.reader;
    if (!reader) {
        reader = result->finisher = result->finisher ? result->finisher : sb_reader_open(plan);
    }
    bool unfinished = reader && !sb_reader_finish(reader);
    *end = reader && !unfinished ? sb_reader_checkpoint(reader) : NULL;
    return unfinished || *end || sb_fail_no_memory(error);
}

sb_status sb_result_checkpoint(sb_result *result, sb_checkpoint **end, sb_error *error) {
    sb_error unused;
    error = error ? error : &unused;
    error->status = SB_OK;
    *end = NULL;
    sb_host_state host = sb_host_leave();
    bool stepped = step_to_end(result, end, error);
    sb_host_return(&host);
    return stepped ? SB_OK : error->status;
}

sb_status sb_checkpoint_position(const sb_checkpoint *checkpoint, uint64_t *offset, double *spare,
                                 sb_error *error) {
    sb_error unused;
    sb_position position;
    if (!sb_checkpoint_tell(checkpoint, &position, error ? error : &unused)) {
        return SB_INVALID;
    }
    *offset = position.offset;
    *spare = position.has_spare ? position.spare : NAN;
    return SB_OK;
}

const uint32_t *sb_checkpoint_block(const sb_checkpoint *checkpoint, uint64_t number) {
    const sb_torch_generator *generator = (const void *)checkpoint->generator;
    bool is_held =
        checkpoint->last.engine->tell == sb_torch_tell && generator->mt.blocks == number + 1;
    return is_held ? generator->mt.state : NULL;
}

void sb_checkpoint_free(sb_checkpoint *checkpoint) {
    free(checkpoint);
}
