#include "api/warnings.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void make_printable(const char *sentence, char out[SB_WARNING_SIZE]) {
    size_t used = 0;
    for (; *sentence && used < SB_WARNING_SIZE - sizeof "\\xNN..."; sentence++) {
        unsigned char byte = (unsigned char)*sentence;
        used += (size_t)sprintf(out + used, byte >= ' ' && byte <= '~' ? "%c" : "\\x%02X", byte);
    }
    snprintf(out + used, SB_WARNING_SIZE - used, "%s", *sentence ? "..." : "");
}

void sb_warn(sb_warnings *warnings, const char *format, ...) {
    char sentence[SB_WARNING_SIZE], printable[SB_WARNING_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    make_printable(sentence, printable);
    for (size_t i = 0; i < warnings->count; i++) {
        if (strcmp(warnings->text[i], printable) == 0) {
            return;
        }
    }
    bool is_full = warnings->count == SB_MAX_WARNINGS;
    warnings->count += !is_full;
    if (warnings->of_unused_name == warnings->count) {
        warnings->of_unused_name = 0;
    }
    snprintf(warnings->text[warnings->count - 1], SB_WARNING_SIZE, "%s",
             is_full ? "there are more warnings, which will show once these are mended"
                     : printable);
}
