/* Finding the request in a call. */
#include "api/input/npy.h"
#include "api/input/query.h"
#include "api/routes/routes.h"

#include <string.h>

bool sb_call_is_upload(const sb_call *call) {
    return call->method == SB_POST && strcmp(call->path, "/v1/bundle") != 0 &&
           sb_query_names_op(call->query);
}

bool sb_refuse_query(const sb_call *call, sb_error *error) {
    if (!call->query || !call->query[0]) {
        return true;
    }
    return sb_fail(error, NULL, "the query \"%.80s\" would be ignored; %s", call->query,
                   call->method == SB_POST ? "put every field in the JSON body" : "leave it out");
}

static bool read_upload(const sb_call *call, sb_fields *fields, sb_error *error) {
    sb_input *upload = sb_arena_take(sizeof *upload);
    fields->upload = upload;
    return upload ? sb_npy_read(call->body, call->body_size, upload, error)
                  : sb_fail_no_memory(error);
}

bool sb_fields_from_call(const sb_limits *limits, const sb_call *call, sb_fields *fields,
                         sb_error *error) {
    bool uploads = sb_call_is_upload(call);
    if (call->method == SB_POST && !uploads) {
        json_t *body = sb_refuse_query(call, error)
                           ? sb_json_parse(limits, call->body, call->body_size, NULL, error)
                           : NULL;
        return body && sb_fields_from_object(body, fields, error);
    }
    if (!uploads && call->body_size) {
        return sb_fail_unreadable(error, NULL, "a GET takes no body; send JSON with POST");
    }
    const char *query = call->query ? call->query : "";
    return sb_fields_from_query(limits, query, strlen(query), fields, error) &&
           (!uploads || read_upload(call, fields, error));
}
