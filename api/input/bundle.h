/* A bundle's request: fields at three levels (top, rule, tensor), and how they combine. */
#ifndef SB_API_INPUT_BUNDLE_H
#define SB_API_INPUT_BUNDLE_H

#include "api/input/fields.h"

typedef struct {
    const char *glob;
    sb_fields fields;
} sb_rule;

typedef struct {
    sb_fields shared;
    sb_rule *rules;
    size_t rule_count;
    json_t *tensors;  /* by name, without the metadata */
    json_t *metadata; /* or NULL */
} sb_bundle;

bool sb_is_bundle(json_t *request);
bool sb_bundle_read(json_t *request, sb_bundle *bundle, sb_error *error);

/* The single request that one entry of `tensors` equals. */
bool sb_bundle_fields(const sb_bundle *bundle, const char *name, json_t *entry, sb_fields *fields,
                      sb_error *error);

#endif
