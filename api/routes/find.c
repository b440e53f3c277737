/* /v1/find. The body is the values themselves, or a JSON object that has them. */
#include "api/find/find.h"

#include "api/base/utf8.h"
#include "api/input/query.h"
#include "api/routes/routes.h"

#include <stdlib.h>

static bool read_query(const sb_context *context, const char *query, sb_fields *fields,
                       sb_error *error) {
    if (query && !sb_fields_add_query(context, query, strlen(query), fields, error)) {
        return false;
    }
    for (size_t i = 0; i < SB_FIELD_COUNT; i++) {
        if (fields->values[i] && !(SB_FIND_FIELDS >> i & 1)) {
            return sb_fail(error, NULL,
                           "the query may have only seed, dtype and name; the values are the body");
        }
    }
    return true;
}

static bool is_object(const sb_call *call) {
    size_t at = sb_bom_length(call->body, call->body_size);
    while (at < call->body_size && call->body[at] && strchr(" \t\r\n", call->body[at])) {
        at++;
    }
    /* The length of a safetensors header may begin with a brace too. */
    return at < call->body_size && call->body[at] == '{' &&
           !memchr(call->body, '\0', SB_MIN(call->body_size, 4096));
}

static bool read_object(const sb_context *context, const sb_call *call, sb_fields *fields,
                        sb_text *text, sb_error *error) {
    static const char *const names[] = {"values", NULL};
    const sb_json *values = NULL, *body = sb_call_json(context, call, error);
    if (!body || !sb_fields_from_members(body, SB_FIND_FIELDS, names, &values, fields,
                                         context->arena, error)) {
        return false;
    }
    if (sb_json_string(values)) {
        sb_text_add(text, sb_json_string(values));
    } else if (sb_json_is(values, SB_JSON_ARRAY) || sb_json_is_number(values)) {
        sb_text_add_json_list(text, values);
    } else {
        return sb_fail_value(error, "values", "printed numbers in a string, or a list", values);
    }
    return !text->failed || sb_fail_no_memory(error);
}

static bool reply_with(const sb_findings *findings, sb_reply *reply, sb_error *error) {
    sb_text text = {0};
    sb_text_add(&text, "{\"requests\":[");
    for (size_t i = 0; i + 1 < findings->requests.size; i++) {
        const char *at = findings->requests.data + i;
        sb_text_add_bytes(&text, *at == '\n' ? "," : at, 1);
    }
    sb_text_add(&text, findings->is_certain ? "],\"certain\":true" : "],\"certain\":false");
    if (findings->note.size) {
        sb_text_add(&text, ",\"note\":");
        sb_text_add_json_string(&text, findings->note.data);
    }
    sb_text_add(&text, "}\n");
    return sb_reply_own_json(reply, &text, error);
}

bool sb_route_find(const sb_context *context, const sb_call *call, sb_reply *reply,
                   sb_error *error) {
    sb_fields fields = {0};
    sb_text text = {0};
    sb_findings findings = {0};
    bool is_json = is_object(call);
    bool answered = (!is_json || read_object(context, call, &fields, &text, error)) &&
                    read_query(context, call->query, &fields, error) &&
                    sb_find(context, is_json ? text.data : call->body,
                            is_json ? text.size : call->body_size, &fields, &findings, error) &&
                    reply_with(&findings, reply, error);
    free(text.data);
    free(findings.requests.data);
    free(findings.note.data);
    return answered;
}
