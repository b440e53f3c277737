#include "api/reply/problem.h"

#include "api/base/escape.h"
#include "api/base/utf8.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *title_of(unsigned status) {
    static const struct {
        unsigned status;
        const char *title;
    } titles[] = {
        {400, "Bad Request"},
        {401, "Unauthorized"},
        {404, "Not Found"},
        {405, "Method Not Allowed"},
        {408, "Request Timeout"},
        {412, "Precondition Failed"},
        {413, "Content Too Large"},
        {414, "URI Too Long"},
        {416, "Range Not Satisfiable"},
        {422, "Unprocessable Content"},
        {431, "Request Header Fields Too Large"},
        {500, "Internal Server Error"},
        {503, "Service Unavailable"},
    };
    for (size_t i = 0; i < SB_COUNT_OF(titles); i++) {
        if (titles[i].status == status) {
            return titles[i].title;
        }
    }
    return "Error";
}

/* A message quotes the client's bytes, perhaps cut in mid-character. */
static void add_mended(sb_text *text, char *message) {
    for (char *at = message, *end = at + strlen(at); at < end;) {
        size_t length = sb_utf8_length(at, (size_t)(end - at));
        if (!length) {
            *at = '?';
        }
        at += SB_MAX(length, 1);
    }
    sb_text_add_escaped_json_string(text, message);
}

void sb_reply_problem(sb_reply *reply, unsigned status, const char *field, const char *format,
                      ...) {
    sb_error message;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message.detail, sizeof message.detail, format, arguments);
    va_end(arguments);
    snprintf(message.field, sizeof message.field, "%s", field ? field : "");

    sb_text text = {0};
    sb_text_add(&text, "{\"status\":");
    sb_text_add_integer(&text, status);
    sb_text_add(&text, ",\"title\":");
    sb_text_add_json_string(&text, title_of(status));
    sb_text_add(&text, ",\"detail\":");
    add_mended(&text, message.detail);
    sb_text_add(&text, ",\"field\":");
    if (message.field[0]) {
        add_mended(&text, message.field);
    } else {
        sb_text_add(&text, "null");
    }
    sb_text_add(&text, "}\n");

    sb_reply_init(reply);
    reply->status = text.failed ? 503 : status;
    if (text.failed) {
        free(text.data);
        reply->text = "{\"status\":503,\"title\":\"Service Unavailable\","
                      "\"detail\":\"out of memory; try again\",\"field\":null}\n";
        reply->size = strlen(reply->text);
    } else {
        sb_reply_own_text(reply, &text, &(sb_error){0});
    }
    sb_reply_fixed_header(reply, "Content-Type", "application/problem+json");
    if (reply->status == 503) {
        sb_reply_fixed_header(reply, "Retry-After", "1");
    }
}

void sb_reply_refusal(sb_reply *reply, const sb_error *error) {
    static const unsigned statuses[] = {
        [SB_INVALID] = 422, [SB_UNREADABLE] = 400, [SB_NO_MEMORY] = 503, [SB_FAULTY] = 500};
    sb_reply_problem(reply, statuses[error->status], error->field, "%s", error->detail);
}

bool sb_detail_has_place(const sb_error *error) {
    const char *field = error->field, *detail = error->detail;
    size_t same = 0;
    while (field[same] && field[same] == detail[same]) {
        same++;
    }
    return !field[same] || (field[same] == '.' && detail[same] == ':');
}
