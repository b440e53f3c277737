/* Checking and writing UTF-8. */
#ifndef SB_API_BASE_UTF8_H
#define SB_API_BASE_UTF8_H

#include "core/base/characters.h"

bool sb_is_utf8(const char *text);

/* The length of the byte order mark that begins the text, or 0. */
size_t sb_bom_length(const char *text, size_t size);

/* Writes a code point, and returns where it ends. */
char *sb_utf8_put(char *out, unsigned code);

#endif
