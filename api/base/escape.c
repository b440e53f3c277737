#include "api/base/escape.h"

#include <stdlib.h>

void sb_text_add_escaped(sb_text *text, const char *string) {
    if (sb_text_reserve(text, SB_ESCAPE_GROWTH * strlen(string))) {
        text->size = (size_t)(sb_escape(text->data + text->size, string) - text->data);
    }
}

void sb_text_add_escaped_json_string(sb_text *text, const char *string) {
    sb_text quoted = {0};
    sb_text_add_json_string(&quoted, string);
    text->failed |= quoted.failed;
    sb_text_add_escaped(text, quoted.failed ? "" : quoted.data);
    free(quoted.data);
}
