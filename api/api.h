/* The interface without a transport: a call goes in, a reply comes out. Nothing here touches a
 * socket or shared state, so any thread may answer any call. */
#ifndef SB_API_H
#define SB_API_H

#include "api/call.h"
#include "api/limits.h"
#include "api/problem.h"
#include "api/reply.h"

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

/* The same for a tensor or bundle given as JSON or as a query string. It borrows nothing, and
 * leaves a task only for the json format. `default_format` may be NULL; a bundle refuses any but
 * its own. It enforces the limit on a JSON body, so a longer text may be cut just past that.
 * Returns false, with nothing to free, if the request is refused. */
bool sb_api_answer_text(const sb_limits *limits, const char *text, size_t size,
                        const char *default_format, sb_reply *reply, sb_error *error);

/* Makes a new or freed reply the page of "/", which holds none of the server's data. */
void sb_reply_page(sb_reply *reply, unsigned status);

#endif
