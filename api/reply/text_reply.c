#include "api/reply/text_reply.h"

#include <errno.h>

void sb_reply_own_text(sb_reply *reply, sb_text *text) {
    reply->text = reply->owned_text = text->data;
    reply->size = text->size;
    *text = (sb_text){0};
}

static int add_dumped(const char *bytes, size_t size, void *text) {
    sb_text_add_bytes(text, bytes, size);
    return 0;
}

bool sb_reply_json(sb_reply *reply, json_t *value, sb_error *error) {
    sb_text text = {0};
    bool dumped = value && json_dump_callback(value, add_dumped, &text, JSON_COMPACT) == 0;
    json_decref(value);
    sb_text_add(&text, "\n");
    dumped &= !text.failed && errno != ENOMEM;
    sb_reply_own_text(reply, &text);
    sb_reply_fixed_header(reply, "Content-Type", "application/json");
    return dumped || sb_fail_no_memory(error);
}
