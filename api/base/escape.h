/* Users' text on its way to a terminal, a log or a file name, where it must stay text. */
#ifndef SB_API_BASE_ESCAPE_H
#define SB_API_BASE_ESCAPE_H

#include "api/base/text.h"

/* No byte of a text takes more than this many in its escaped form. */
#define SB_ESCAPE_GROWTH 6

/* The length of the character that begins `text`. It is 0 for one that would steer its reader: a
 * C0 or C1 control, DEL, a line separator, a mark of direction, or a byte that is not UTF-8. */
size_t sb_inert_length(const char *text);

/* Writes those as \u001B or \xFF, and the rest as it is. Returns the end, where it puts a NUL. */
char *sb_escape(char *out, const char *text);

void sb_text_add_escaped(sb_text *text, const char *string);

/* As sb_text_add_json_string, for JSON that people read. */
void sb_text_add_escaped_json_string(sb_text *text, const char *string);

#endif
