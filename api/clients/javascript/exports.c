/* What seedbed.mjs calls. It opens, reads and closes one reply without a pause, so one is enough.
 * Sizes travel as doubles, which are JavaScript's numbers. */
#include "api/library/options.h"
#include "core/fill/selfcheck.h"

#include <stdlib.h>

SB_PUBLIC unsigned sb_js_get(const char *text, size_t size, const char *format);
SB_PUBLIC unsigned sb_js_post(char *text, size_t size, const char *path);
SB_PUBLIC double sb_js_size(void);
SB_PUBLIC const char *sb_js_header(const char *name);
SB_PUBLIC int sb_js_read(double offset, size_t size, void *out);
SB_PUBLIC void sb_js_close(void);

/* Debian 12 builds Clang's 128-bit division with a stack guard, which its wasi-libc lacks. */
// NOLINTBEGIN(bugprone-reserved-identifier)
__attribute__((weak)) uintptr_t __stack_chk_guard = 0xFF0A0D00;
void __stack_chk_fail(void);
__attribute__((weak)) void __stack_chk_fail(void) {
    abort();
}
// NOLINTEND(bugprone-reserved-identifier)

static sb_reply reply;

/* As `seedbed get`. `format` is NULL, or replaces the request's own. Returns an HTTP status. */
unsigned sb_js_get(const char *text, size_t size, const char *format) {
    sb_text_request request = {.text = text, .size = size, .format = format};
    sb_error error;
    if (!sb_self_check(&error) ||
        !sb_api_answer_text(&sb_default_options.limits, &(sb_progress){.threads = 1}, &request,
                            &reply, &error)) {
        sb_reply_refusal(&reply, &error);
    }
    return reply.status;
}

unsigned sb_js_post(char *text, size_t size, const char *path) {
    const sb_limits *limits = &sb_default_options.limits;
    sb_call call = {.method = SB_POST, .path = path, .body_size = size};
    call.body = text;
    sb_error error = {0};
    if (sb_self_check(&error) && sb_check_body_size(limits, false, size, &error)) {
        sb_api_answer(limits, &(sb_progress){.threads = 1}, &call, &reply);
    } else {
        sb_reply_refusal(&reply, &error);
    }
    return reply.status;
}

double sb_js_size(void) {
    return (double)reply.size;
}

const char *sb_js_header(const char *name) {
    for (size_t i = 0; i < reply.header_count; i++) {
        if (strcmp(reply.headers[i].name, name) == 0) {
            return reply.headers[i].value;
        }
    }
    return "";
}

/* Returns how many bytes it wrote, perhaps none, or -1 if memory ran out. */
int sb_js_read(double offset, size_t size, void *out) {
    if (reply.text) {
        memcpy(out, reply.text + (size_t)offset, size);
    } else {
        size = sb_reply_read(&reply, (uint64_t)offset, size, out, 1);
    }
    return size == SB_READ_FAILED ? -1 : (int)size;
}

void sb_js_close(void) {
    sb_reply_free(&reply);
}
