/* Parsing JSON text, within the limits. The result lives in the arena. */
#ifndef SB_API_INPUT_JSON_H
#define SB_API_INPUT_JSON_H

#include "api/arena.h"
#include "api/limits.h"

/* `field` names the query parameter that holds the text, or is NULL for a body. */
json_t *sb_json_parse(const sb_limits *limits, const char *text, size_t size, const char *field,
                      sb_error *error);

#endif
