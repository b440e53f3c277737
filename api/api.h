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
    bool (*answer)(const sb_context *context, const sb_call *call, sb_reply *reply,
                   sb_error *error);
} sb_route;

/* A program's own routes, up to a row with no path. It sets this before its first call. */
extern const sb_route *sb_more_routes;

/* The api's routes, then those, and then NULL. */
const sb_route *sb_route_at(size_t index);
const sb_route *sb_route_of_path(const char *path);

/* Both of these block, and call the hook of `progress` meanwhile. After a stop, `reply` is empty.
 */

/* Otherwise this always fills `reply`, with a problem if need be. The caller enforces the two
 * limits on a body's bytes. */
void sb_api_answer(const sb_limits *limits, sb_progress *progress, const sb_call *call,
                   sb_reply *reply);

/* The reply does not borrow the text. Returns false, with nothing to free, after an error. */
bool sb_api_answer_text(const sb_limits *limits, sb_progress *progress, sb_text_request *request,
                        sb_reply *reply, sb_error *error);

#endif
