/* Naming the cause when what was sent is not JSON. As in error.h, a refusal returns false. */
#ifndef SB_API_JSON_MISTAKES_H
#define SB_API_JSON_MISTAKES_H

#include "core/base/error.h"

/* Refuses an empty text, and one that begins like a file of another kind. `field` names the query
 * parameter that holds the text, or is NULL for a body. */
bool sb_check_is_text(const char *text, size_t size, const char *field, sb_error *error);

/* Refuses JSON for a fault at byte `at`, with the place and the likely cause. */
bool sb_fail_json(const char *text, size_t size, size_t at, const char *fault, const char *field,
                  sb_error *error);

#endif
