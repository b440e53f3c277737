/* Users' text on its way to a terminal, a log or a file name, where it must stay text. */
#ifndef SB_API_BASE_ESCAPE_H
#define SB_API_BASE_ESCAPE_H

#include "api/base/text.h"
#include "core/base/characters.h"

/* As sb_escape. */
void sb_text_add_escaped(sb_text *text, const char *string);

/* As sb_text_add_json_string, for JSON that people read. */
void sb_text_add_escaped_json_string(sb_text *text, const char *string);

#endif
