#include "api/reply.h"

#include "api/stream.h"
#include "api/task.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void sb_reply_init(sb_reply *reply) {
    memset(reply, 0, offsetof(sb_reply, header_text));
    reply->status = 200;
}

void sb_reply_free(sb_reply *reply) {
    sb_stream_free(reply->stream);
    sb_task_free(reply->task);
    free(reply->owned_text);
    sb_reply_init(reply);
}

void sb_reply_fixed_header(sb_reply *reply, const char *name, const char *value) {
    assert(reply->header_count < SB_MAX_HEADERS);
    reply->headers[reply->header_count++] = (sb_header){name, value};
}

void sb_reply_header(sb_reply *reply, const char *name, const char *format, ...) {
    char *value = reply->header_text + reply->header_text_used;
    size_t room = sizeof reply->header_text - reply->header_text_used;
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(value, room, format, arguments);
    va_end(arguments);
    assert(length < room);
    reply->header_text_used += length + 1;
    sb_reply_fixed_header(reply, name, value);
}

void sb_reply_own_text(sb_reply *reply, sb_text *text) {
    reply->text = reply->owned_text = text->data;
    reply->size = text->size;
    *text = (sb_text){0};
}

static int add_dumped(const char *bytes, size_t size, void *text) {
    sb_text_add_bytes(text, bytes, size);
    return 0;
}

bool sb_reply_json(sb_reply *reply, const json_t *value, sb_error *error) {
    sb_text text = {0};
    bool dumped = value && json_dump_callback(value, add_dumped, &text, JSON_COMPACT) == 0;
    sb_text_add(&text, "\n");
    dumped &= !text.failed;
    sb_reply_own_text(reply, &text);
    sb_reply_fixed_header(reply, "Content-Type", "application/json");
    return dumped || sb_fail_no_memory(error);
}
