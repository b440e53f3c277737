/* A bundle's request: fields at three levels (top, rule, tensor), and how they combine. */
#ifndef SB_API_INPUT_BUNDLE_H
#define SB_API_INPUT_BUNDLE_H

#include "api/bundle/glob.h"
#include "api/input/fields.h"

typedef struct {
    const char *glob;
    const sb_glob *compiled;
    sb_fields fields;
} sb_rule;

typedef struct {
    sb_fields shared;
    sb_rule *rules;
    size_t rule_count;
    const sb_json *tensors;  /* by name */
    const sb_json *metadata; /* or NULL */
} sb_bundle;

bool sb_is_bundle(const sb_json *request);
bool sb_bundle_read(const sb_json *request, sb_bundle *bundle, sb_error *error);

/* The single request that one entry of `tensors` equals. */
bool sb_bundle_fields(const sb_bundle *bundle, const char *name, const sb_json *entry,
                      sb_fields *fields, sb_error *error);

#endif
