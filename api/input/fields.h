/* A request's fields, however they arrived, and their decoding into core's request. */
#ifndef SB_API_INPUT_FIELDS_H
#define SB_API_INPUT_FIELDS_H

#include "api/input/json.h"
#include "api/input/values.h"

enum {
#define SB_FIELD(id, ...) SB_FIELD_##id,
#include "api/input/fields.def"
#undef SB_FIELD
    SB_FIELD_COUNT
};

extern const char *const sb_field_names[SB_FIELD_COUNT];

/* Each entry of `after` costs some 700 bytes, far more than its JSON. */
#define SB_MAX_AFTER 16384

typedef struct {
    const sb_json *values[SB_FIELD_COUNT]; /* NULL where not given */
    const sb_input *upload;                /* stands for x */
} sb_fields;

bool sb_fields_from_object(const sb_json *object, sb_fields *fields, sb_error *error);

/* Whether some op has an attribute of this spelling. */
bool sb_is_attr_name(const char *key);

/* A request and what it points at. It must not be moved. */
typedef struct {
    sb_request request;
    const char *name, *format;
    void *x_data; /* from malloc, for the caller to free whatever the outcome */
    sb_shape shape;
    sb_input like, x;
} sb_decoded;

bool sb_fields_decode(const sb_fields *fields, sb_decoded *decoded, sb_error *error);

#endif
