#include "api/reply/reply.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void sb_reply_init(sb_reply *reply) {
    memset(reply, 0, offsetof(sb_reply, dims));
    reply->status = 200;
    reply->rank = -1;
}

void sb_reply_free(sb_reply *reply) {
    sb_body_free(reply->body);
    free(reply->owned_text);
    sb_reply_init(reply);
}

void sb_reply_fixed_header(sb_reply *reply, const char *name, const char *value) {
    assert(reply->header_count < SB_MAX_HEADERS);
    reply->headers[reply->header_count++] = (sb_header){name, value};
}

void sb_reply_copied_header(sb_reply *reply, const char *name, const char *value) {
    size_t size = strlen(value) + 1;
    assert(size <= sizeof reply->header_text - reply->header_text_used);
    sb_reply_fixed_header(reply, name,
                          memcpy(reply->header_text + reply->header_text_used, value, size));
    reply->header_text_used += size;
}

void sb_reply_header(sb_reply *reply, const char *name, const char *format, ...) {
    char value[sizeof reply->header_text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    sb_reply_copied_header(reply, name, value);
}

bool sb_reply_own_text(sb_reply *reply, sb_text *text, sb_error *error) {
    bool is_whole = !text->failed;
    reply->text = reply->owned_text = text->data;
    reply->size = text->size;
    reply->memory_bytes = text->capacity;
    *text = (sb_text){0};
    return is_whole || sb_fail_no_memory(error);
}

bool sb_reply_own_json(sb_reply *reply, sb_text *text, sb_error *error) {
    sb_reply_fixed_header(reply, "Content-Type", "application/json");
    return sb_reply_own_text(reply, text, error);
}

size_t sb_reply_read(const sb_reply *reply, uint64_t offset, size_t size, void *out, int threads) {
    size = offset < reply->size ? SB_MIN(size, reply->size - offset) : 0;
    return size ? sb_body_read(reply->body, reply->body_offset + offset, size, out, threads) : 0;
}
