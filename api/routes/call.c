/* Finding the request in a call. */
#include "api/base/utf8.h"
#include "api/input/query.h"
#include "api/input/upload.h"
#include "api/routes/routes.h"

#include <ctype.h>
#include <string.h>

#define LONGEST_FORM (64 << 10)

static bool is_bundle(const sb_call *call) {
    return strcmp(call->path, "/v1/bundle") == 0;
}

bool sb_call_is_upload(const sb_call *call) {
    return call->method == SB_POST && !is_bundle(call) && strcmp(call->path, "/v1/imitate") != 0 &&
           sb_query_names_op(call->query);
}

bool sb_refuse_query(const sb_call *call, sb_error *error) {
    if (!call->query || !call->query[0]) {
        return true;
    }
    return sb_fail(error, NULL, "the query \"%.80s\" would be ignored; %s", call->query,
                   call->method == SB_POST ? "put every field in the JSON body" : "leave it out");
}

bool sb_is_query_text(const char *text, size_t size) {
    const char *equals = size ? memchr(text, '=', size) : NULL;
    bool is_binary = size && memchr(text, '\0', SB_MIN(size, 8));
    return equals && !is_binary && !memchr(text, '{', (size_t)(equals - text));
}

bool sb_fields_from_query_text(const sb_context *context, const char *text, size_t size,
                               sb_fields *fields, sb_error *error) {
    const char *end = text + size;
    text += sb_bom_length(text, size);
    const char *equals = memchr(text, '=', (size_t)(end - text));
    const char *mark = memchr(text, '?', (size_t)(equals - text));
    mark = mark ? mark : memchr(text, '#', (size_t)(equals - text)); /* the page's link */
    text = mark ? mark + 1 : text;
    while (text < end && isspace((unsigned char)*text)) {
        text++;
    }
    while (text < end && isspace((unsigned char)end[-1])) {
        end--;
    }
    return sb_fields_from_query(context, text, (size_t)(end - text), fields, error);
}

const sb_json *sb_call_json(const sb_context *context, const sb_call *call, sb_error *error) {
    const sb_json *json = is_bundle(call)
                              ? sb_json_parse_bundle(context, call->body, call->body_size, error)
                              : sb_json_parse(context, call->body, call->body_size, NULL, error);
    context->progress->has_read_body = true;
    return json;
}

static bool read_body(const sb_context *context, const sb_call *call, sb_fields *fields,
                      sb_error *error) {
    if (sb_is_query_text(call->body, SB_MIN(call->body_size, LONGEST_FORM))) {
        return call->body_size <= LONGEST_FORM
                   ? sb_fields_from_query_text(context, call->body, call->body_size, fields, error)
                   : sb_fail(error, NULL, "a form may have %d bytes; send a longer request as JSON",
                             LONGEST_FORM);
    }
    const sb_json *body = sb_call_json(context, call, error);
    return body && sb_fields_from_object(body, fields, context->arena, error);
}

bool sb_fields_from_call(const sb_context *context, const sb_call *call, sb_fields *fields,
                         sb_error *error) {
    bool uploads = sb_call_is_upload(call);
    if (call->method == SB_POST && !uploads) {
        return read_body(context, call, fields, error) &&
               (!call->query ||
                sb_fields_add_query(context, call->query, strlen(call->query), fields, error));
    }
    if (!uploads && call->body_size) {
        return sb_fail_unreadable(error, NULL, "a GET takes no body; send JSON with POST");
    }
    const char *query = call->query ? call->query : "";
    if (!sb_fields_from_query(context, query, strlen(query), fields, error)) {
        return false;
    }
    fields->upload = uploads ? sb_upload_read(context, call->body, call->body_size, error) : NULL;
    return !uploads || fields->upload;
}
