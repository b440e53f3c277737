/* /v1/imitate: a bundle request for a random checkpoint like the one whose header is sent. */
#include "api/imitate/imitate.h"
#include "api/imitate/gguf.h"
#include "api/input/values.h"
#include "api/json/file_kind.h"
#include "api/routes/routes.h"

#include <stdlib.h>

/* {"headers": [...], "config": {...}, "file": "..."}. No member of a header is a list. */
static bool add_shards(sb_model *model, const sb_json *body) {
    static const char *const names[] = {"headers", "config", "file"};
    const sb_json *members[3] = {0};
    if (!sb_json_members(body, names, 3, members, model->context->arena, model->error)) {
        return false;
    }
    model->config = members[1];
    if (model->config && !sb_json_is(model->config, SB_JSON_OBJECT)) {
        return sb_fail_value(model->error, "config", "the object that config.json holds",
                             model->config);
    }
    model->file_name = sb_json_string(members[2]);
    if (members[2] && (!model->file_name || strchr(model->file_name, '/'))) {
        return sb_fail_value(model->error, "file", "a file's name, with no slash", members[2]);
    }
    for (size_t i = 0; i < sb_json_item_count(members[0]); i++) {
        if (!sb_model_add_header(model, sb_json_item(members[0], i))) {
            return sb_fail_within(model->error, "headers[%zu]", i);
        }
    }
    return true;
}

static bool read_query(const sb_call *call, sb_model *model) {
    const char *query = call->query ? call->query : "";
    model->copies_vocabulary = strcmp(query, "copy_vocabulary=true") == 0;
    return !*query || model->copies_vocabulary || strcmp(query, "copy_vocabulary=false") == 0 ||
           sb_fail(model->error, NULL,
                   "the query \"%.80s\" would be ignored; it can only be copy_vocabulary=true",
                   query);
}

/* A GGUF's header is read where it lies, so the body is needed to the end. */
static bool add_body(const sb_call *call, sb_model *model) {
    if (sb_sniff(call->body, call->body_size) == SB_FILE_GGUF) {
        return sb_model_add_gguf(model,
                                 &(sb_gguf_source){.bytes = call->body, .size = call->body_size});
    }
    const sb_json *body = sb_model_parse(model, call->body, call->body_size);
    model->context->progress->has_read_body = true;
    bool has_shards = sb_json_is(sb_json_get(body, "headers"), SB_JSON_ARRAY);
    return body && (has_shards ? add_shards : sb_model_add_header)(model, body);
}

bool sb_route_imitate(const sb_context *context, const sb_call *call, sb_reply *reply,
                      sb_error *error) {
    sb_model model = {context, .error = error};
    sb_text text = {0};
    if (!read_query(call, &model) || !add_body(call, &model) || !sb_imitate(&model, &text)) {
        free(text.data);
        return false;
    }
    return sb_reply_own_json(reply, &text, error);
}
