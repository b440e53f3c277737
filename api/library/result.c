/* The sb_result of seedbed.h: a reply of api.h, kept safe inside another program. */
#include "api/body/single.h"
#include "api/library/options.h"
#include "api/routes/position.h"
#include "core/fill/reader.h"
#include "core/fill/selfcheck.h"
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
    sb_reader *finisher; /* takes the generator to the draw's end, if the reply has no reader */
    /* The call's target, and then its body, which the reply may borrow. */
    _Alignas(BODY_ALIGNMENT) char text[];
};

static sb_result *allocate(const sb_options *options, size_t text_size) {
    sb_result *result = malloc(sizeof *result + text_size);
    if (result) {
        result->options = options ? *options : sb_default_options;
        result->finisher = NULL;
    }
    return result;
}

sb_result *sb_result_open(const char *request, const sb_options *options, sb_error *error) {
    sb_error unused;
    error = error ? error : &unused;
    sb_result *result = allocate(options, 0);
    if (!result) {
        sb_fail_no_memory(error);
        return NULL;
    }
    sb_host_state host = sb_host_leave();
    bool answered =
        sb_self_check(error) && sb_api_answer_text(&result->options.limits, request,
                                                   strlen(request), NULL, &result->reply, error);
    sb_host_return(&host);
    if (!answered) {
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
    call.path = strsep(&query, "?");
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
        sb_api_answer(limits, &result->call, &result->reply);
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
        sb_reader_close(result->finisher);
        sb_reply_free(&result->reply);
        free(result);
    }
}

bool sb_result_step(sb_result *result) {
    if (result->reply.task) {
        sb_host_state host = sb_host_leave();
        sb_reply_step(&result->reply, (int)result->options.threads);
        sb_host_return(&host);
    }
    return result->reply.task != NULL;
}

static const sb_reply *finished(sb_result *result) {
    while (sb_result_step(result)) {
    }
    return &result->reply;
}

unsigned sb_result_status(sb_result *result) {
    return finished(result)->status;
}

uint64_t sb_result_size(sb_result *result) {
    return finished(result)->size;
}

const char *sb_result_header(sb_result *result, const char *name) {
    const sb_reply *reply = finished(result);
    for (size_t i = 0; i < reply->header_count; i++) {
        if (strcasecmp_l(reply->headers[i].name, name, sb_plain_locale()) == 0) {
            return reply->headers[i].value;
        }
    }
    return NULL;
}

const char *sb_result_warning(sb_result *result, size_t index) {
    (void)result;
    (void)index;
    return NULL;
}

bool sb_result_shape(sb_result *result, sb_shape *shape) {
    const char *list = sb_result_header(result, "Seedbed-Shape");
    *shape = (sb_shape){0};
    for (const char *at = list; at && (at = strpbrk(at, "0123456789"));) {
        char *end;
        shape->dims[shape->rank++] = strtoll(at, &end, 10);
        at = end;
    }
    return list != NULL;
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

static bool step_to_end(sb_result *result, sb_checkpoint **end, sb_error *error) {
    const sb_plan *plan = sb_reply_plan(finished(result));
    if (!plan) {
        return sb_fail(error, NULL, "only a single tensor's bytes end at a checkpoint");
    }
    if (!sb_check_can_finish(&result->options.limits, plan, plan->count, error)) {
        return false;
    }
    sb_reader *reader = sb_reply_reader(&result->reply);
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

void sb_checkpoint_free(sb_checkpoint *checkpoint) {
    free(checkpoint);
}
