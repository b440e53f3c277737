#include "core/base/characters.h"

#include <stdio.h>
#include <string.h>

size_t sb_utf8_length(const char *text, size_t size) {
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80) {
        return 1;
    }
    size_t length = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    unsigned code = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if (i == size || (bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
        code = code << 6 | (bytes[i] & 0x3F);
    }
    static const unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
    int valid = bytes[0] >= 0xC0 && bytes[0] < 0xF8 && code >= least[length] && code <= 0x10FFFF &&
                (code < 0xD800 || code > 0xDFFF);
    return valid ? length : 0;
}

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
