/* The characters of users' text, which must stay text in a terminal, a log or a file name. */
#ifndef SB_BASE_CHARACTERS_H
#define SB_BASE_CHARACTERS_H

#include <stdbool.h>
#include <stddef.h>

/* The length of the well-formed character that begins the `size` bytes of `text`, or 0. */
size_t sb_utf8_length(const char *text, size_t size);

/* No byte of a text takes more than this many in its escaped form. */
#define SB_ESCAPE_GROWTH 6

/* The length of the character that begins `text`. It is 0 for one that would steer its reader: a
 * C0 or C1 control, DEL, a line separator, a mark of direction, or a byte that is not UTF-8. */
size_t sb_inert_length(const char *text);

/* Writes those as \u001B or \xFF, and the rest as it is. Returns the end, where it puts a NUL. */
char *sb_escape(char *out, const char *text);

#endif
