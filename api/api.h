/* The interface without a transport: a call goes in, a reply comes out. Nothing here touches a
 * socket or shared state, so any thread may answer any call. */
#ifndef SB_API_H
#define SB_API_H

#include "core/error.h"

typedef struct {
#define SB_LIMIT(member, ...) uint64_t member;
#include "api/limits.def"
#undef SB_LIMIT
} sb_limits;

typedef enum { SB_GET = 1, SB_HEAD = 2, SB_POST = 4, SB_OTHER_METHOD = 8 } sb_method;

typedef struct {
    sb_method method;
    const char *path;
    const char *query; /* as sent, still percent-encoded, without "?"; NULL if there is none */
    const char *if_none_match, *range, *if_range; /* or NULL */
    char *body;                                   /* from malloc; an upload is reordered in place */
    size_t body_size;
    bool private_cache; /* the server demands a token */
} sb_call;

/* Bytes made on demand. */
typedef struct sb_stream sb_stream;

/* Work to finish before a reply's text exists: a summary, or a tensor as JSON. */
typedef struct sb_task sb_task;

#define SB_MAX_HEADERS 12

typedef struct {
    const char *name;
    const char *value; /* printable ASCII; lives as long as the reply */
} sb_header;

/* The body is `size` bytes of `text` or of `stream`. With a `task`, step that first: status and
 * headers are final only afterwards. A reply to HEAD, and a 304, have the real `size` (a 304 for
 * the json format: SB_SIZE_UNKNOWN) but may have neither text nor stream. A reply must not be moved
 * in memory, and is used by one thread at a time, except as sb_reply_read says. */
#define SB_SIZE_UNKNOWN UINT64_MAX
typedef struct {
    unsigned status;
    sb_header headers[SB_MAX_HEADERS]; /* all but Content-Length */
    size_t header_count;
    uint64_t size;
    const char *text;
    sb_stream *stream;
    sb_task *task;
    bool parallel;         /* the stream may be read at any offset, by several threads at once */
    bool cheap;            /* reading all of the stream takes some 50 us or less */
    bool borrows_body;     /* the call's body must outlive the reply */
    uint64_t memory_bytes; /* what the reply will occupy, if more than a little */

    /* The api's own. */
    uint64_t stream_offset;
    char *owned_text;
    size_t header_text_used;
    char header_text[3072];
} sb_reply;

typedef struct sb_route {
    const char *path;
    unsigned methods; /* sb_method */
    bool (*answer)(const sb_limits *limits, const sb_call *call, sb_reply *reply, sb_error *error);
} sb_route;

/* /healthz and /metrics belong to the server. */
extern const sb_route sb_routes[];
extern const size_t sb_route_count;
const sb_route *sb_route_find(const char *path);

/* Whether the body is a .npy file rather than JSON. It looks at method, path and query only. */
bool sb_call_is_upload(const sb_call *call);

/* Always fills `reply`, with a problem if need be. The time grows with the body's size, but not
 * with the tensor's. The caller enforces the two limits on a body's bytes. */
void sb_api_answer(const sb_limits *limits, const sb_call *call, sb_reply *reply);

/* The same for a tensor or bundle given as JSON or as a query string. `default_format` may be NULL;
 * a bundle refuses any but its own. Returns false, with nothing to free, if the request is refused.
 */
bool sb_api_answer_text(const sb_limits *limits, const char *text, size_t size,
                        const char *default_format, sb_reply *reply, sb_error *error);

/* Makes a new or freed reply an application/problem+json. `field` may be NULL. A 503 gets
 * Retry-After. */
void sb_reply_problem(sb_reply *reply, unsigned status, const char *field, const char *format, ...)
    SB_PRINTF(4);

/* Makes a new or freed reply the page of "/", which holds none of the server's data. */
void sb_reply_page(sb_reply *reply, unsigned status);

/* Copies the value. */
void sb_reply_header(sb_reply *reply, const char *name, const char *format, ...) SB_PRINTF(3);

/* Some milliseconds of the task. It is finished when `reply->task` is NULL. */
void sb_reply_step(sb_reply *reply, int threads);

/* How much of the task is done, from 0 to 1. */
double sb_reply_progress(const sb_reply *reply);

/* Writes up to `size` bytes of a stream's body, from `offset`, and returns how many. A parallel
 * stream writes them all. Any other is read in order, and stops after some milliseconds, perhaps
 * with none written. It cannot fail. */
size_t sb_reply_read(const sb_reply *reply, uint64_t offset, size_t size, void *out, int threads);

void sb_reply_free(sb_reply *reply);

#endif
