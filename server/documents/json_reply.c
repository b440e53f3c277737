#include "server/documents/json_reply.h"

#include <errno.h>
#include <stdatomic.h>

static int add_dumped(const char *bytes, size_t size, void *text) {
    sb_text_add_bytes(text, bytes, size);
    return 0;
}

/* jansson leaves out any part for which it got no memory, and only errno tells. */
static bool reply_with(json_t *(*build)(void), sb_reply *reply, sb_error *error) {
    errno = 0;
    json_t *value = build();
    sb_text text = {0};
    bool dumped = value && json_dump_callback(value, add_dumped, &text, JSON_COMPACT) == 0;
    json_decref(value);
    sb_text_add(&text, "\n");
    text.failed |= !dumped || errno == ENOMEM;
    return sb_reply_own_json(reply, &text, error);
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
    if (!reply_with(build, reply, error)) {
        return false;
    }
    if (atomic_compare_exchange_strong(kept, &text, reply->owned_text)) {
        reply->owned_text = NULL;
    }
    return true;
}
