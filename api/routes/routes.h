/* The routes' handlers. Each runs with an arena entered. After returning false it may leave a part
 * of a reply, which the caller frees. */
#ifndef SB_API_ROUTES_H
#define SB_API_ROUTES_H

#include "api/api.h"
#include "api/input/fields.h"
#include "api/reply/text_reply.h"
#include "api/routes/single.h"

typedef bool sb_handler(const sb_limits *limits, const sb_call *call, sb_reply *reply,
                        sb_error *error);

sb_handler sb_route_tensor, sb_route_infer, sb_route_summary, sb_route_position, sb_route_bundle,
    sb_route_ops, sb_route_engines, sb_route_page, sb_route_openapi;

extern const sb_single_answer sb_tensor_answer;

/* Whether a request's text is a query string, as from a form, and not JSON. */
bool sb_is_query_text(const char *text, size_t size);

/* Reads such a text. It may be a whole URL, and have a byte order mark or blanks around it. */
bool sb_fields_from_query_text(const sb_limits *limits, const char *text, size_t size,
                               sb_fields *fields, sb_error *error);

bool sb_call_is_bundle(const sb_call *call);

/* The body, parsed. NULL after an error. */
const sb_json *sb_call_json(const sb_limits *limits, const sb_call *call, sb_error *error);

/* From the query, a JSON or form body, or the query and an uploaded x. */
bool sb_fields_from_call(const sb_limits *limits, const sb_call *call, sb_fields *fields,
                         sb_error *error);

/* As sb_answer_fields, with the call's own. */
static inline bool sb_answer_call(const sb_single_answer *answer, const sb_limits *limits,
                                  const sb_call *call, sb_reply *reply, sb_error *error) {
    sb_fields fields;
    return sb_fields_from_call(limits, call, &fields, error) &&
           sb_answer_fields(answer, limits, call, &fields, reply, error);
}

/* For the routes that would otherwise ignore one. */
bool sb_refuse_query(const sb_call *call, sb_error *error);

/* Calls `answer`, at once or, if the body is large, from a task that first parses it in steps. */
bool sb_answer_when_read(sb_handler *answer, const sb_limits *limits, const sb_call *call,
                         sb_reply *reply, sb_error *error);

/* Of `request`, only the size and what concerns the format count. */
bool sb_answer_bundle(const sb_limits *limits, const sb_call *call, const sb_json *json,
                      sb_text_request *request, sb_reply *reply, sb_error *error);

bool sb_answer_text(const sb_limits *limits, sb_text_request *request, sb_reply *reply,
                    sb_error *error);

#endif
