/* Parsing a request's JSON (RFC 8259), within the limits. The result lives in the arena.
 *
 * jansson cannot do this job: it takes up to 77 times the text's size,
 * cannot stop midway, and refuses an integer of 2^63. This takes at most 10 times. */
#ifndef SB_API_JSON_PARSE_H
#define SB_API_JSON_PARSE_H

#include "api/base/context.h"
#include "api/json/value.h"

/* `field` names the query parameter that holds the text, or is NULL for a body. */
const sb_json *sb_json_parse(const sb_context *context, const char *text, size_t size,
                             const char *field, sb_error *error);

/* The same for a body that may be a bundle, whose limit on values is higher. */
const sb_json *sb_json_parse_bundle(const sb_context *context, const char *text, size_t size,
                                    sb_error *error);

/* The same for a file's header, with \u0000 kept as SB_STORED_NUL. */
const sb_json *sb_json_parse_stored(const sb_context *context, const char *text, size_t size,
                                    const char *field, sb_error *error);

/* For the user's own files: these limits take any JSON. */
extern const sb_limits sb_any_json;

#endif
