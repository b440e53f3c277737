/* Short texts returned by value, for use as an argument of a message: sb_real_text(x).text. */
#ifndef SB_BASE_PHRASE_H
#define SB_BASE_PHRASE_H

#include "core/base/basics.h"

typedef struct {
    char text[SB_MAX_RANK * 21 + 2]; /* holds any shape */
} sb_phrase;

sb_phrase sb_real_text(double value);
sb_phrase sb_integer_text(sb_int128 value);
sb_phrase sb_shape_text(const sb_shape *shape);

/* Adds `word` to a comma-separated list. */
void sb_phrase_list(sb_phrase *list, const char *word);

/* Adds as much of `more` as fits a buffer of `capacity` bytes. */
void sb_append(char *text, size_t capacity, const char *more);

#endif
