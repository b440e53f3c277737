/* The interface without a transport: a call goes in, a reply comes out. Nothing here touches a
 * socket or shared state, so any thread may answer any call. */
#ifndef SB_API_H
#define SB_API_H

#include "api/base/limits.h"
#include "api/reply/call.h"
#include "api/reply/problem.h"
#include "api/reply/reply.h"

typedef struct sb_route {
    const char *path;
    unsigned methods; /* sb_method */
    bool (*answer)(const sb_limits *limits, const sb_call *call, sb_reply *reply, sb_error *error);
} sb_route;

/* /healthz and /metrics belong to the server. */
extern const sb_route sb_routes[];
extern const size_t sb_route_count;
const sb_route *sb_route_find(const char *path);

/* Always fills `reply`, with a problem if need be, and leaves long work to `reply->task`. The
 * limits and the call must last until that is finished. The caller enforces the two limits on a
 * body's bytes. */
void sb_api_answer(const sb_limits *limits, const sb_call *call, sb_reply *reply);

/* A tensor or a bundle as text: JSON, a query string or a URL. Zero is each member's default. */
typedef struct sb_text_request {
    /* The limit on a JSON body is enforced, so a longer text may be cut just past it. */
    const char *text;
    size_t size;
    const char *format;         /* replaces the request's own */
    const char *default_format; /* for a request that names none */
    /* The caller takes a bundle's tensors one by one (parts.h), so it may be in any format that has
     * a header and then raw bytes. Otherwise it must be safetensors or indexed. The caller also has
     * a use for a single tensor's name. */
    bool by_parts;
    /* Gives the .npy file that an x of "@PATH" names. The caller keeps it as long as the reply. */
    char *(*read_upload)(const char *path, size_t *size);
    bool skips_identity; /* these two are as in sb_call */
    const void *resume;

    bool names_format; /* set by the api: the request has a format of its own */
} sb_text_request;

/* As sb_api_answer, but the reply does not borrow the text, and has a task only for the json
 * format. Returns false, with nothing to free, if the request is refused. */
bool sb_api_answer_request(const sb_limits *limits, sb_text_request *request, sb_reply *reply,
                           sb_error *error);

static inline bool sb_api_answer_text(const sb_limits *limits, const char *text, size_t size,
                                      const char *default_format, sb_reply *reply,
                                      sb_error *error) {
    sb_text_request request = {.text = text, .size = size, .default_format = default_format};
    return sb_api_answer_request(limits, &request, reply, error);
}

/* Makes a new or freed reply the page of "/", which holds none of the server's data. */
void sb_reply_page(sb_reply *reply, unsigned status);

#endif
