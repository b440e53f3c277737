/* A growing piece of text. Appending never reports failure: check `failed` once, at the end.
 * Files and ETags are written with this, not with a library whose spelling might change. */
#ifndef SB_API_BASE_TEXT_H
#define SB_API_BASE_TEXT_H

#include "core/dtypes/dtype.h"

#include <string.h>

typedef struct {
    char *data; /* from malloc, and ends in a NUL */
    size_t size, capacity;
    bool failed;
} sb_text;

bool sb_text_reserve(sb_text *text, uint64_t more);

/* Inline, so that adding a literal is a store or two. */
static inline void sb_text_add_bytes(sb_text *text, const void *bytes, size_t size) {
    if (size < text->capacity - text->size || sb_text_reserve(text, size)) {
        memcpy(text->data + text->size, bytes, size);
        text->size += size;
        text->data[text->size] = '\0';
    }
}

static inline void sb_text_add(sb_text *text, const char *string) {
    sb_text_add_bytes(text, string, strlen(string));
}

static inline bool sb_ends_with(const char *string, const char *end) {
    size_t length = strlen(string);
    return length >= strlen(end) && strcmp(string + length - strlen(end), end) == 0;
}

void sb_text_add_integer(sb_text *text, sb_int128 value);

/* The shortest digits that give this value of a float type back; or inf, -inf, nan. */
void sb_text_add_real(sb_text *text, const sb_dtype *dtype, double value);

/* The same, with those three in quotes. */
void sb_text_add_json_real(sb_text *text, const sb_dtype *dtype, double value);

/* With its quotes, and without. */
void sb_text_add_json_string(sb_text *text, const char *string);
void sb_text_add_json_characters(sb_text *text, const char *string);

void sb_text_add_percent_encoded(sb_text *text, const char *string);

#endif
