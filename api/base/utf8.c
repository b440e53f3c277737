#include "api/base/utf8.h"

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

bool sb_is_utf8(const char *text) {
    for (size_t left = strlen(text), length; left; left -= length, text += length) {
        length = sb_utf8_length(text, left);
        if (!length) {
            return false;
        }
    }
    return true;
}

size_t sb_bom_length(const char *text, size_t size) {
    return size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

char *sb_utf8_put(char *out, unsigned code) {
    static const unsigned char leads[] = {0, 0xC0, 0xE0, 0xF0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(leads[more] | code >> 6 * more);
    while (more--) {
        *out++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    }
    return out;
}
