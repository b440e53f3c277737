#include "api/routes/constant.h"

#include <errno.h>
#include <stdatomic.h>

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
