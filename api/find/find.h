/* The requests that give some values of unknown origin. */
#ifndef SB_API_FIND_FIND_H
#define SB_API_FIND_FIND_H

#include "api/base/text.h"
#include "api/input/fields.h"

#define SB_FIND_FIELDS (SB_FIELD_BIT(SEED) | SB_FIELD_BIT(DTYPE) | SB_FIELD_BIT(NAME))

/* Start with zeros. The caller frees both texts, even after an error. */
typedef struct {
    sb_text requests; /* one a line, the likeliest first */
    sb_text note;     /* a sentence for people: why there is none, or why they are in doubt */
    bool is_certain;  /* there is one, and the values rule out chance */
} sb_findings;

/* `bytes` are printed numbers or a tensor's file. Only SB_FIND_FIELDS count, and none is needed. */
bool sb_find(const sb_context *context, const char *bytes, size_t size, const sb_fields *fields,
             sb_findings *findings, sb_error *error);

/* Of numbers, strings and lists of those. */
void sb_text_add_json_list(sb_text *text, const sb_json *value);

#endif
