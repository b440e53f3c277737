#include "api/input/fields.h"

#include "api/input/arrays.h"
#include "api/input/attrs.h"
#include "api/input/generator.h"
#include "api/input/model_files.h"
#include "api/input/patches.h"
#include "api/input/steps.h"
#include "core/base/spelling.h"

#include <math.h>
#include <string.h>

#define INPUTS (SB_FIELD_BIT(SHAPE) | SB_FIELD_BIT(LIKE) | SB_FIELD_BIT(X))
#define LONGEST_NAME (1 << 20)

const char *const sb_field_names[SB_FIELD_COUNT] = {
#define SB_FIELD(id, name, spelling) name,
#include "api/input/fields.def"
#undef SB_FIELD
};

bool sb_fields_from_members(const sb_json *object, sb_field_set allowed,
                            const char *const *extra_names, const sb_json **extras,
                            sb_fields *fields, sb_arena *arena, sb_error *error) {
    const char *names[SB_FIELD_COUNT + SB_MOST_EXTRAS];
    const sb_json *members[SB_FIELD_COUNT + SB_MOST_EXTRAS];
    size_t count = 0;
    for (; count < SB_FIELD_COUNT; count++) {
        names[count] = allowed >> count & 1 ? sb_field_names[count] : NULL;
    }
    while (extra_names && *extra_names) {
        names[count++] = *extra_names++;
    }
    bool read = sb_json_members(object, names, count, members, arena, error);
    fields->upload = NULL;
    memcpy(fields->values, members, sizeof fields->values);
    for (size_t i = SB_FIELD_COUNT; i < count; i++) {
        extras[i - SB_FIELD_COUNT] = members[i];
    }
    return read;
}

bool sb_fields_from_object(const sb_json *object, sb_fields *fields, sb_arena *arena,
                           sb_error *error) {
    fields->upload = NULL;
    if (!sb_json_is(object, SB_JSON_OBJECT)) {
        return sb_fail(
            error, NULL,
            "a request must be a JSON object, such as {\"op\":\"normal\",\"shape\":[2]}");
    }
    if (sb_json_members(object, sb_field_names, SB_FIELD_COUNT, fields->values, arena, error)) {
        return true;
    }
    sb_error unknown = *error; /* sb_fail overwrites the field that it is given */
    if (sb_spelled_as(unknown.field, "tensors rules draws")) {
        return sb_fail(error, unknown.field,
                       "unknown field \"%s\"; a bundle goes to POST /v1/bundle", unknown.field);
    }
    return sb_fail_if_model_file(object, error);
}

static bool decode_seed2(const sb_json *value, sb_spec *spec, sb_error *error) {
    sb_int128 seed2 = 0;
    spec->has_seed2 = sb_json_read_integer(value, "seed2", INT64_MIN, UINT64_MAX, &seed2, error);
    spec->seed2 = (uint64_t)seed2;
    spec->seed2_passes_int64 = seed2 > INT64_MAX;
    return spec->has_seed2;
}

static bool decode_offset(const sb_json *value, sb_spec *spec, sb_error *error) {
    sb_int128 offset = 0;
    spec->has_offset = sb_json_read_integer(value, "offset", 0, UINT64_MAX, &offset, error);
    spec->offset = (uint64_t)offset;
    return spec->has_offset;
}

static bool decode_spare(const sb_json *value, sb_spec *spec, sb_error *error) {
    sb_attr number = {0};
    spec->has_spare = sb_json_number(value, "spare", &number, error) &&
                      (isfinite(number.value) || sb_fail_value(error, "spare", "finite", value));
    spec->spare = number.value;
    return spec->has_spare;
}

/* In a bundle, the version beside one engine does not pass to another that has none. */
static bool decode_engine(const sb_json *value, sb_spec *spec, sb_arena *arena, sb_error *error) {
    bool inherits_version = spec->engine && spec->version;
    if (!sb_json_name(value, "engine", &spec->engine, arena, error)) {
        return false;
    }
    const sb_engine *engine = inherits_version ? sb_engine_find(spec->engine, error) : NULL;
    spec->version = engine && !engine->versions ? NULL : spec->version;
    return engine || !inherits_version;
}

static bool decode_version(const sb_json *value, sb_spec *spec, sb_arena *arena, sb_error *error) {
    return sb_json_is_number(value)
               ? sb_fail_value(error, "version", "a string, since 2.1 and 2.10 are one number",
                               value)
               : sb_json_word(value, "version", &spec->version, arena, error);
}

static bool decode_transpose(const sb_json *value, sb_spec *spec, sb_arena *arena,
                             sb_error *error) {
    sb_shape *axes = sb_take(sizeof *axes, arena, error);
    size_t count;
    if (!axes ||
        !sb_decode_integers(value, "transpose", SB_MAX_RANK, axes->dims, &count, arena, error)) {
        return false;
    }
    axes->rank = (int)count;
    spec->transpose = axes;
    return true;
}

bool sb_check_name_length(const char *name, sb_error *error) {
    return strnlen(name, LONGEST_NAME + 1) <= LONGEST_NAME ||
           sb_fail(error, "name", "the limit on a tensor's name is 1 MiB");
}

/* The request that gives a patch its lengths. */
static const sb_spec *decode_lengths(const sb_json *object, sb_arena *arena, sb_error *error) {
    sb_field_set barred = SB_FIELD_BIT(X) | SB_FIELD_BIT(FORMAT) | SB_FIELD_BIT(PATCHES);
    sb_fields fields;
    sb_decoded *decoded = sb_take(sizeof *decoded, arena, error);
    if (!decoded ||
        !sb_fields_from_members(object, SB_ALL_FIELDS & ~barred, NULL, NULL, &fields, arena,
                                error) ||
        !sb_fields_decode(&fields, decoded, arena, error)) {
        return NULL;
    }
    if (decoded->name && decoded->spec.has_seed2) {
        sb_fail(error, "name",
                "name only stands in for seed2, which is given; leave one of them out");
        return NULL;
    }
    sb_derive_seed2(decoded->name, &decoded->spec);
    return &decoded->spec;
}

/* All but shape, like and x, which go together. */
static bool decode_field(size_t field, const sb_json *value, sb_decoded *decoded, sb_arena *arena,
                         sb_error *error) {
    sb_spec *spec = &decoded->spec;
    const char *name = sb_field_names[field];
    switch (field) {
    case SB_FIELD_OP:
        spec->attr_count = 0;
        return sb_json_name(value, name, &spec->op, arena, error);
    case SB_FIELD_DTYPE:
        return sb_json_name(value, name, &spec->dtype, arena, error);
    case SB_FIELD_SEED:
        return sb_decode_seed(value, spec, arena, error);
    case SB_FIELD_SEED2:
        return decode_seed2(value, spec, error);
    case SB_FIELD_ATTRS:
        return sb_decode_attrs(value, false, &spec->attrs, &spec->attr_count, arena, error);
    case SB_FIELD_ENGINE:
        return decode_engine(value, spec, arena, error);
    case SB_FIELD_VERSION:
        return decode_version(value, spec, arena, error);
    case SB_FIELD_NAME:
        decoded->name = sb_json_quoted(value);
        return decoded->name ? sb_check_name_length(decoded->name, error)
                             : sb_fail_value(error, name, "a string", value);
    case SB_FIELD_SLICE:
        return sb_json_word(value, name, &spec->slice, arena, error);
    case SB_FIELD_FORMAT:
        return sb_json_name(value, name, &decoded->format, arena, error);
    case SB_FIELD_AFTER:
        return sb_decode_after(value, spec, arena, error);
    case SB_FIELD_KEY_PATH:
        return sb_decode_key_path(value, spec, arena, error);
    case SB_FIELD_OFFSET:
        return decode_offset(value, spec, error);
    case SB_FIELD_SPARE:
        return decode_spare(value, spec, error);
    case SB_FIELD_DEVICE:
        return sb_decode_device(value, spec, arena, error);
    case SB_FIELD_THEN:
        return sb_decode_steps(value, spec, arena, error);
    case SB_FIELD_PATCHES:
        return sb_decode_patches(value, decode_lengths, spec, arena, error);
    case SB_FIELD_CAST:
        return sb_json_name(value, name, &spec->cast, arena, error);
    case SB_FIELD_SYMMETRIC:
        return sb_json_truth(value, name, &spec->symmetric, arena, error);
    case SB_FIELD_TRANSPOSE:
        return decode_transpose(value, spec, arena, error);
    default:
        return true;
    }
}

bool sb_fields_overlay(const sb_fields *fields, sb_decoded *decoded, sb_arena *arena,
                       sb_error *error) {
    const sb_json *const *values = fields->values;
    sb_spec *spec = &decoded->spec;
    sb_field_set given = fields->upload ? SB_FIELD_BIT(X) : 0;
    if (fields->upload && values[SB_FIELD_X]) {
        return sb_fail(error, "x", "x is given twice: in the query and as the body");
    }
    for (size_t field = 0; field < SB_FIELD_COUNT; field++) {
        given |= values[field] ? 1U << field : 0;
        if (values[field] && !decode_field(field, values[field], decoded, arena, error)) {
            return false;
        }
    }
    if (given & INPUTS) {
        if (!sb_decode_inputs(values[SB_FIELD_SHAPE], values[SB_FIELD_LIKE], values[SB_FIELD_X],
                              spec, &decoded->x_data, arena, error)) {
            return false;
        }
        spec->x = fields->upload ? fields->upload : spec->x;
    }
    return true;
}

bool sb_fields_decode(const sb_fields *fields, sb_decoded *decoded, sb_arena *arena,
                      sb_error *error) {
    *decoded = (sb_decoded){0};
    return sb_fields_overlay(fields, decoded, arena, error);
}
