#include "core/base/error.h"

#include "core/base/characters.h"

#include <stdarg.h>
#include <stdio.h>

static void set_error(sb_error *error, sb_status status, const char *field, const char *format,
                      va_list arguments) {
    error->status = status;
    snprintf(error->field, sizeof error->field, "%s", field ? field : "");
    vsnprintf(error->detail, sizeof error->detail, format, arguments);
}

bool sb_fail(sb_error *error, const char *field, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_error(error, SB_INVALID, field, format, arguments);
    va_end(arguments);
    return false;
}

bool sb_fail_unreadable(sb_error *error, const char *field, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_error(error, SB_UNREADABLE, field, format, arguments);
    va_end(arguments);
    return false;
}

bool sb_fail_no_memory(sb_error *error) {
    *error = (sb_error){.status = SB_NO_MEMORY, .detail = "out of memory; try again"};
    return false;
}

bool sb_fail_within(sb_error *error, const char *format, ...) {
    sb_error inner = *error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->field, sizeof error->field, format, arguments);
    va_end(arguments);
    snprintf(error->detail, sizeof error->detail, "%s: ", error->field);
    sb_append(error->detail, sizeof error->detail, inner.detail);
    if (inner.field[0]) {
        sb_append(error->field, sizeof error->field, ".");
        sb_append(error->field, sizeof error->field, inner.field);
    }
    return false;
}

static void escape_in_place(char *text, size_t size) {
    char escaped[SB_ESCAPE_GROWTH * sizeof(sb_error)];
    size_t length = SB_MIN((size_t)(sb_escape(escaped, text) - escaped), size - 1);
    while ((escaped[length] & 0xC0) == 0x80) { /* Do not cut a character in two. */
        length--;
    }
    snprintf(text, size, "%.*s", (int)length, escaped);
}

void sb_error_escape(sb_error *error) {
    escape_in_place(error->field, sizeof error->field);
    escape_in_place(error->detail, sizeof error->detail);
}
