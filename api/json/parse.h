/* Parsing a request's JSON (RFC 8259), within the limits. The result lives in the arena.
 *
 * jansson, which writes the answers, cannot do this job: it takes up to 77 times the text's size,
 * cannot stop midway, and refuses an integer of 2^63. This takes at most 10 times. */
#ifndef SB_API_JSON_PARSE_H
#define SB_API_JSON_PARSE_H

#include "api/base/arena.h"
#include "api/base/limits.h"
#include "api/json/value.h"
#include "api/step.h"

/* `field` names the query parameter that holds the text, or is NULL for a body. */
const sb_json *sb_json_parse(const sb_limits *limits, const char *text, size_t size,
                             const char *field, sb_error *error);

/* The same for a body that may be a bundle, whose limit on values is higher. */
const sb_json *sb_json_parse_bundle(const sb_limits *limits, const char *text, size_t size,
                                    sb_error *error);

/* The same for a file's header: without limits, and with \u0000 kept as the bytes C0 80, which no
 * other string has. */
const sb_json *sb_json_parse_stored(const char *text, size_t size, const char *field,
                                    sb_error *error);

/* A request, in pieces, for a long text. The parser lives in the arena too, and borrows the text.
 */
typedef struct sb_json_parser sb_json_parser;

/* NULL if memory runs out. */
sb_json_parser *sb_json_begin(const sb_limits *limits, const char *text, size_t size,
                              bool is_bundle);

/* Sets `value` when it finishes. */
sb_outcome sb_json_advance(sb_json_parser *parser, const sb_json **value, sb_error *error);

/* What the parser and its result occupy, once it knows. */
uint64_t sb_json_memory(const sb_json_parser *parser);

#endif
