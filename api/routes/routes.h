/* The routes' handlers. One that returns false may leave a part of a reply, which the caller frees.
 */
#ifndef SB_API_ROUTES_ROUTES_H
#define SB_API_ROUTES_ROUTES_H

#include "api/input/fields.h"
#include "api/reply/call.h"
#include "api/reply/reply.h"

typedef bool sb_handler(const sb_context *context, const sb_call *call, sb_reply *reply,
                        sb_error *error);

sb_handler sb_route_tensor, sb_route_infer, sb_route_summary, sb_route_position, sb_route_bundle,
    sb_route_imitate, sb_route_find;

/* Whether a request's text is a query string, as from a form, and not JSON. */
bool sb_is_query_text(const char *text, size_t size);

/* Reads such a text. It may be a whole URL, and have a byte order mark or blanks around it. */
bool sb_fields_from_query_text(const sb_context *context, const char *text, size_t size,
                               sb_fields *fields, sb_error *error);

/* The body, parsed. NULL after an error. */
const sb_json *sb_call_json(const sb_context *context, const sb_call *call, sb_error *error);

/* From the query, a JSON or form body, or the query and an uploaded x. */
bool sb_fields_from_call(const sb_context *context, const sb_call *call, sb_fields *fields,
                         sb_error *error);

/* For the routes that would otherwise ignore one. */
bool sb_refuse_query(const sb_call *call, sb_error *error);

/* What /v1/tensor answers, once the fields are read. */
bool sb_answer_tensor(const sb_context *context, const sb_call *call, const sb_fields *fields,
                      sb_reply *reply, sb_error *error);

/* Of `request`, only what concerns the format counts. */
bool sb_answer_bundle(const sb_context *context, const sb_call *call, const sb_json *json,
                      sb_text_request *request, sb_reply *reply, sb_error *error);

bool sb_answer_text(const sb_context *context, sb_text_request *request, sb_reply *reply,
                    sb_error *error);

#endif
