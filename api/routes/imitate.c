/* /v1/imitate: a bundle request for a random checkpoint like the one whose header is sent. */
#include "api/imitate/imitate.h"
#include "api/input/values.h"
#include "api/routes/routes.h"

#include <stdlib.h>

/* {"headers": [...], "config": {...}}. No member of a header is a list. */
static bool add_shards(sb_model *model, const sb_json *body) {
    static const char *const names[] = {"headers", "config"};
    const sb_json *members[2] = {NULL, NULL};
    if (!sb_json_members(body, names, 2, members, model->context->arena, model->error)) {
        return false;
    }
    model->config = members[1];
    if (model->config && !sb_json_is(model->config, SB_JSON_OBJECT)) {
        return sb_fail_value(model->error, "config", "the object that config.json holds",
                             model->config);
    }
    for (size_t i = 0; i < sb_json_item_count(members[0]); i++) {
        if (!sb_model_add_header(model, sb_json_item(members[0], i))) {
            return sb_fail_within(model->error, "headers[%zu]", i);
        }
    }
    return true;
}

bool sb_route_imitate(const sb_context *context, const sb_call *call, sb_reply *reply,
                      sb_error *error) {
    sb_model model = {context, .error = error};
    const sb_json *body =
        sb_refuse_query(call, error) ? sb_model_parse(&model, call->body, call->body_size) : NULL;
    context->progress->has_read_body = true;
    bool has_shards = sb_json_is(sb_json_get(body, "headers"), SB_JSON_ARRAY);
    sb_text text = {0};
    if (!body || !(has_shards ? add_shards : sb_model_add_header)(&model, body) ||
        !sb_imitate(&model, &text)) {
        free(text.data);
        return false;
    }
    sb_reply_fixed_header(reply, "Content-Type", "application/json");
    return sb_reply_own_text(reply, &text, error);
}
