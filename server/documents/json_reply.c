#include "server/documents/json_reply.h"

#include <errno.h>
#include <stdatomic.h>

static int add_dumped(const char *bytes, size_t size, void *text) {
    sb_text_add_bytes(text, bytes, size);
    return 0;
}

bool sb_reply_json(sb_reply *reply, json_t *value, sb_error *error) {
    sb_text text = {0};
    bool dumped = value && json_dump_callback(value, add_dumped, &text, JSON_COMPACT) == 0;
    json_decref(value);
    sb_text_add(&text, "\n");
    text.failed |= !dumped || errno == ENOMEM;
    sb_reply_fixed_header(reply, "Content-Type", "application/json");
    return sb_reply_own_text(reply, &text, error);
}

bool sb_reply_constant(_Atomic(char *) *kept, json_t *(*build)(void), sb_reply *reply,
                       sb_error *error) {
    char *text = atomic_load(kept);
    if (text) {
        reply->text = text;
        reply->size = strlen(text);
        sb_reply_fixed_header(reply, "Content-Type", "application/json");
        return true;
    }
    errno = 0; /* for sb_reply_json */
    if (!sb_reply_json(reply, build(), error)) {
        return false;
    }
    if (atomic_compare_exchange_strong(kept, &text, reply->owned_text)) {
        reply->owned_text = NULL;
    }
    return true;
}
