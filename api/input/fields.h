/* A request's fields, however they arrived, and their decoding into core's spec. */
#ifndef SB_API_INPUT_FIELDS_H
#define SB_API_INPUT_FIELDS_H

#include "api/input/members.h"
#include "api/json/parse.h"
#include "core/plan/spec.h"

enum {
#define SB_FIELD(id, ...) SB_FIELD_##id,
#include "api/input/fields.def"
#undef SB_FIELD
    SB_FIELD_COUNT
};

typedef uint32_t sb_field_set;
#define SB_FIELD_BIT(id) (1U << SB_FIELD_##id)
#define SB_ALL_FIELDS ((1U << SB_FIELD_COUNT) - 1)

extern const char *const sb_field_names[SB_FIELD_COUNT];

typedef struct {
    const sb_json *values[SB_FIELD_COUNT]; /* NULL where not given */
    const sb_input *upload;                /* stands for x */
} sb_fields;

/* Of a single request. */
bool sb_fields_from_object(const sb_json *object, sb_fields *fields, sb_arena *arena,
                           sb_error *error);

/* Of an object that may have the `allowed` fields, and the keys in `extra_names`, which ends at
 * NULL and may be NULL itself. */
#define SB_MOST_EXTRAS 6
bool sb_fields_from_members(const sb_json *object, sb_field_set allowed,
                            const char *const *extra_names, const sb_json **extras,
                            sb_fields *fields, sb_arena *arena, sb_error *error);

/* A name is hashed and written without a pause. */
bool sb_check_name_length(const char *name, sb_error *error);

/* All that it points at is in the arena, except `x_data`. */
typedef struct {
    sb_spec spec;
    const char *name, *format;
    void *x_data; /* from malloc, for the caller to free whatever the outcome */
} sb_decoded;

bool sb_fields_decode(const sb_fields *fields, sb_decoded *decoded, sb_arena *arena,
                      sb_error *error);

/* Decodes the given fields over what `decoded` holds. An op replaces the attributes too, and any of
 * shape, like and x replaces all three. */
bool sb_fields_overlay(const sb_fields *fields, sb_decoded *decoded, sb_arena *arena,
                       sb_error *error);

#endif
