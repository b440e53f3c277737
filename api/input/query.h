/* A request spelled as a query string. */
#ifndef SB_API_INPUT_QUERY_H
#define SB_API_INPUT_QUERY_H

#include "api/input/fields.h"

typedef enum { SB_AS_TEXT, SB_AS_JSON, SB_AS_EITHER, SB_AS_SPREAD } sb_query_spelling;

extern const sb_query_spelling sb_query_spellings[SB_FIELD_COUNT];

bool sb_fields_from_query(const sb_context *context, const char *query, size_t size,
                          sb_fields *fields, sb_error *error);

/* Adds to fields that are there already, and refuses one that is in both. */
bool sb_fields_add_query(const sb_context *context, const char *query, size_t size,
                         sb_fields *fields, sb_error *error);

bool sb_query_names_op(const char *query);

#endif
