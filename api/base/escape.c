#include "api/base/escape.h"

#include "api/base/utf8.h"

#include <stdio.h>
#include <stdlib.h>

static size_t character_length(const char *text) {
    return sb_utf8_length(text, strnlen(text, 4));
}

static unsigned code_point(const char *text, size_t length) {
    unsigned code = (unsigned char)text[0] & (length == 1 ? 0x7FU : 0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        code = code << 6 | ((unsigned char)text[i] & 0x3F);
    }
    return code;
}

/* Unicode's categories Cc, Zl and Zp, and its property Bidi_Control. */
static bool steers(unsigned code) {
    return code < 0x20 || (code >= 0x7F && code <= 0x9F) || code == 0x61C || code == 0x200E ||
           code == 0x200F || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

size_t sb_inert_length(const char *text) {
    size_t length = character_length(text);
    return length && !steers(code_point(text, length)) ? length : 0;
}

char *sb_escape(char *out, const char *text) {
    while (*text) {
        size_t length = character_length(text);
        if (!length) {
            out += snprintf(out, SB_ESCAPE_GROWTH + 1, "\\x%02X", (unsigned char)*text++);
        } else if (steers(code_point(text, length))) {
            out += snprintf(out, SB_ESCAPE_GROWTH + 1, "\\u%04X", code_point(text, length));
        } else {
            out = (char *)memcpy(out, text, length) + length;
        }
        text += length;
    }
    *out = '\0';
    return out;
}

void sb_text_add_escaped(sb_text *text, const char *string) {
    if (sb_text_reserve(text, SB_ESCAPE_GROWTH * strlen(string))) {
        text->size = (size_t)(sb_escape(text->data + text->size, string) - text->data);
    }
}

void sb_text_add_escaped_json_string(sb_text *text, const char *string) {
    sb_text quoted = {0};
    sb_text_add_json_string(&quoted, string);
    text->failed |= quoted.failed;
    sb_text_add_escaped(text, quoted.failed ? "" : quoted.data);
    free(quoted.data);
}
