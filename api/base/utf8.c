#include "api/base/utf8.h"

#include <string.h>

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
