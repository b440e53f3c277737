/* A reply: its status, its headers, and a body that is text or is made as it is read. */
#ifndef SB_API_REPLY_REPLY_H
#define SB_API_REPLY_REPLY_H

#include "core/base/error.h"

#define SB_MAX_HEADERS 12
#define SB_SIZE_UNKNOWN UINT64_MAX
#define SB_READ_FAILED SIZE_MAX

typedef struct sb_reply sb_reply;

typedef struct {
    const char *name;
    const char *value; /* printable ASCII; lives as long as the reply */
} sb_header;

/* Work to finish before a reply is final: planning a bundle, a summary, or a tensor as JSON. Each
 * kind of work has this as the first member of its own struct. */
typedef struct sb_steps sb_steps;
struct sb_steps {
    /* Returns true once it has made the reply final. `reply->task` is NULL meanwhile. */
    bool (*step)(sb_steps *steps, sb_reply *reply, int threads);
    /* Optional. Does the bulk of the next step beforehand. Several threads may call it at once, and
     * share that work; `step` must wait until they have all returned. */
    void (*share)(sb_steps *steps);
    void (*free)(sb_steps *steps);
    bool plans; /* it reads or plans the request, so its work is bounded by the request's size */
    double progress; /* from 0 to 1 */
};

/* Bytes that are made when they are read. segments.h has the one kind. */
typedef struct sb_body sb_body;
struct sb_body {
    size_t (*read)(sb_body *body, uint64_t offset, size_t size, void *out, int threads);
    void (*free)(sb_body *body);
};

/* What is sent is `size` bytes of `text` or of `body`. With a `task`, step that first: any member
 * may change until it is finished. A reply to HEAD, and a 304, have the real `size` (a 304 for the
 * json format: SB_SIZE_UNKNOWN) but may have neither text nor body. A reply must not be moved in
 * memory, and is used by one thread at a time, except as `parallel` and `share` say. */
struct sb_reply {
    unsigned status;
    size_t header_count;
    uint64_t size;
    const char *text;
    sb_body *body;
    sb_steps *task;
    bool parallel;         /* the body may be read at any offset, by several threads at once */
    bool cheap;            /* the task, or reading all of the body, takes some 50 us or less */
    bool borrows_body;     /* the call's body is still needed */
    bool is_bundle;        /* and not a single tensor */
    uint64_t memory_bytes; /* what the reply occupies, and what its next step may add */

    /* The api's own. */
    uint64_t body_offset;
    char *owned_text;
    size_t header_text_used;

    /* These come last, so that a new reply need not clear them. */
    sb_header headers[SB_MAX_HEADERS]; /* all but Content-Length */
    char header_text[3072];
};

/* Makes an empty 200. */
void sb_reply_init(sb_reply *reply);
void sb_reply_free(sb_reply *reply);

void sb_reply_header(sb_reply *reply, const char *name, const char *format, ...) SB_PRINTF(3);
void sb_reply_copied_header(sb_reply *reply, const char *name, const char *value);

/* `value` is not copied. */
void sb_reply_fixed_header(sb_reply *reply, const char *name, const char *value);

/* Some milliseconds of the task. It is finished when `reply->task` is NULL. */
void sb_reply_step(sb_reply *reply, int threads);

/* How much of the task is done, from 0 to 1. */
double sb_reply_progress(const sb_reply *reply);

/* Writes up to `size` bytes of the body, from `offset`, and returns how many. It stops after some
 * milliseconds of a replay or of a bundle's small tensors, so call again for the rest. A parallel
 * body writes at least one byte. A bundle's returns SB_READ_FAILED if memory runs out. */
size_t sb_reply_read(const sb_reply *reply, uint64_t offset, size_t size, void *out, int threads);

#endif
