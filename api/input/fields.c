#include "api/input/fields.h"

#include "api/input/arrays.h"
#include "core/op.h"
#include "core/spelling.h"

#include <stdio.h>

const char *const sb_field_names[SB_FIELD_COUNT] = {
#define SB_FIELD(id, name, spelling) name,
#include "api/input/fields.def"
#undef SB_FIELD
};

bool sb_is_attr_name(const char *key) {
    for (size_t i = 0; i < SB_OP_COUNT; i++) {
        if (sb_op_attr_find(&sb_ops[i], key)) {
            return true;
        }
    }
    return false;
}

bool sb_fields_from_object(const sb_json *object, sb_fields *fields, sb_error *error) {
    fields->upload = NULL;
    if (!sb_json_is(object, SB_JSON_OBJECT)) {
        return sb_fail(
            error, NULL,
            "a request must be a JSON object, such as {\"op\":\"normal\",\"shape\":[2]}");
    }
    if (sb_json_members(object, sb_field_names, SB_FIELD_COUNT, fields->values, error)) {
        return true;
    }
    sb_error unknown = *error;
    if (sb_is_attr_name(unknown.field)) {
        sb_fail(error, unknown.field,
                "unknown field \"%s\"; in JSON, attributes stand in \"attrs\"", unknown.field);
    } else if (sb_spelled_as(unknown.field, "tensors rules")) {
        sb_fail(error, unknown.field, "unknown field \"%s\"; a bundle goes to POST /v1/bundle",
                unknown.field);
    }
    return false;
}

static bool decode_seed(const sb_json *value, const char *field, uint64_t *seed, sb_error *error) {
    sb_int128 whole = 0;
    if (value && !sb_json_whole(value, field, INT64_MIN, UINT64_MAX, &whole, error)) {
        return false;
    }
    *seed = (uint64_t)whole;
    return true;
}

static bool decode_attrs(const sb_json *object, const sb_attr **attrs, size_t *count,
                         sb_error *error) {
    if (!object) {
        return true;
    }
    if (!sb_json_is(object, SB_JSON_OBJECT)) {
        return sb_fail_value(error, "attrs", "an object, such as {\"std\":0.02}", object);
    }
    sb_attr *next = sb_arena_take(sb_json_member_count(object) * sizeof *next);
    if (!next) {
        return sb_fail_no_memory(error);
    }
    *attrs = next;
    *count = sb_json_member_count(object);
    for (size_t at = 0; at < sb_json_member_count(object); at++) {
        const char *key = sb_json_key_at(object, at);
        const sb_json *value = sb_json_value_at(object, at);
        char field[96];
        snprintf(field, sizeof field, "attrs.%.80s", key);
        next->name = key;
        if (!sb_json_number(value, field, next++, error)) {
            return false;
        }
    }
    return true;
}

static bool decode_earlier_draw(const sb_json *object, void *item, sb_error *error) {
    enum { OP, SHAPE, DTYPE, ATTRS, REPEAT, COUNT };
    static const char *const names[COUNT] = {"op", "shape", "dtype", "attrs", "repeat"};
    const sb_json *members[COUNT];
    sb_earlier_draw *draw = item;
    *draw = (sb_earlier_draw){0};
    sb_int128 repeat = 1;
    if (!sb_json_members(object, names, COUNT, members, error) ||
        !sb_json_word(members[OP], "op", &draw->op, error) ||
        !sb_json_word(members[DTYPE], "dtype", &draw->dtype, error) ||
        !sb_decode_shape(members[SHAPE], "shape", &draw->shape, error) ||
        !decode_attrs(members[ATTRS], &draw->attrs, &draw->attr_count, error) ||
        (members[REPEAT] &&
         !sb_json_whole(members[REPEAT], "repeat", 0, INT64_MAX, &repeat, error))) {
        return false;
    }
    draw->repeat = (uint64_t)repeat;
    if (!repeat) { /* No draws at all are one empty draw. */
        draw->shape = (sb_shape){1, {0}};
    }
    return true;
}

static bool decode_key_step(const sb_json *object, void *item, sb_error *error) {
    static const char *const names[] = {[SB_KEY_SPLIT] = "split",
                                        [SB_KEY_FOLD_IN] = "fold_in",
                                        [SB_KEY_INITIALIZER] = "initializer"};
    const sb_json *members[SB_COUNT_OF(names)];
    if (!sb_json_members(object, names, SB_COUNT_OF(names), members, error)) {
        return false;
    }
    if (sb_json_member_count(object) != 1) {
        return sb_fail_value(error, NULL,
                             "one of {\"split\":[n,i]}, {\"fold_in\":d} and {\"initializer\":k}",
                             object);
    }
    sb_key_step_kind kind = members[SB_KEY_SPLIT]     ? SB_KEY_SPLIT
                            : members[SB_KEY_FOLD_IN] ? SB_KEY_FOLD_IN
                                                      : SB_KEY_INITIALIZER;
    const sb_json *value = members[kind];
    sb_int128 parts = 0, index;
    if (kind == SB_KEY_SPLIT) {
        if (sb_json_item_count(value) != 2) {
            return sb_fail_value(error, "split", "[n, i], for part i of n", value);
        }
        if (!sb_json_whole(sb_json_item(value, 0), "split", 1, INT64_MAX, &parts, error)) {
            return false;
        }
        value = sb_json_item(value, 1);
    }
    if (!sb_json_whole(value, names[kind], 0, parts ? parts - 1 : INT64_MAX, &index, error)) {
        return false;
    }
    *(sb_key_step *)item = (sb_key_step){kind, (uint64_t)index, (uint64_t)parts};
    return true;
}

/* Returns NULL after an error. */
static void *decode_list(const sb_json *list, const char *field, size_t item_size,
                         bool (*decode)(const sb_json *, void *, sb_error *), sb_error *error) {
    if (!sb_json_is(list, SB_JSON_ARRAY)) {
        sb_fail_value(error, field, "a list of objects", list);
        return NULL;
    }
    char *items = sb_arena_take(sb_json_item_count(list) * item_size);
    if (!items) {
        sb_fail_no_memory(error);
        return NULL;
    }
    for (size_t i = 0; i < sb_json_item_count(list); i++) {
        if (!decode(sb_json_item(list, i), items + i * item_size, error)) {
            sb_fail_within(error, "%s[%zu]", field, i);
            return NULL;
        }
    }
    return items;
}

static bool decode_history(const sb_json *const *values, sb_request *request, sb_error *error) {
    const sb_json *after = values[SB_FIELD_AFTER], *key_path = values[SB_FIELD_KEY_PATH];
    request->after_count = sb_json_item_count(after);
    request->key_path_count = sb_json_item_count(key_path);
    if (request->after_count > SB_MAX_AFTER) {
        return sb_fail(error, "after", "after lists %zu draws; the limit is %d. Use repeat",
                       request->after_count, SB_MAX_AFTER);
    }
    if (after) {
        request->after =
            decode_list(after, "after", sizeof(sb_earlier_draw), decode_earlier_draw, error);
        if (!request->after) {
            return false;
        }
    }
    if (key_path) {
        request->key_path =
            decode_list(key_path, "key_path", sizeof(sb_key_step), decode_key_step, error);
    }
    return !key_path || request->key_path;
}

static bool decode_inputs(const sb_fields *fields, sb_decoded *decoded, sb_error *error) {
    const sb_json *shape = fields->values[SB_FIELD_SHAPE], *like = fields->values[SB_FIELD_LIKE],
                  *x = fields->values[SB_FIELD_X];
    if (x && fields->upload) {
        return sb_fail(error, "x", "x is given twice: in the query and as the body");
    }
    decoded->request.shape = shape ? &decoded->shape : NULL;
    decoded->request.like = like ? &decoded->like : NULL;
    decoded->request.x = x ? &decoded->x : fields->upload;
    return (!shape || sb_decode_shape(shape, "shape", &decoded->shape, error)) &&
           (!like || sb_decode_like(like, &decoded->like, error)) &&
           (!x || sb_decode_x(x, &decoded->x, &decoded->x_data, error));
}

bool sb_fields_decode(const sb_fields *fields, sb_decoded *decoded, sb_error *error) {
    const sb_json *const *values = fields->values;
    sb_request *request = &decoded->request;
    *request = (sb_request){.has_seed2 = values[SB_FIELD_SEED2] != NULL};
    decoded->x_data = NULL;
    decoded->format = NULL;
    decoded->name = sb_json_string(values[SB_FIELD_NAME]);
    if (values[SB_FIELD_NAME] && !decoded->name) {
        return sb_fail_value(error, "name", "a string", values[SB_FIELD_NAME]);
    }
    return sb_json_word(values[SB_FIELD_OP], "op", &request->op, error) &&
           sb_json_word(values[SB_FIELD_DTYPE], "dtype", &request->dtype, error) &&
           sb_json_word(values[SB_FIELD_ENGINE], "engine", &request->engine, error) &&
           sb_json_word(values[SB_FIELD_SLICE], "slice", &request->slice, error) &&
           sb_json_word(values[SB_FIELD_FORMAT], "format", &decoded->format, error) &&
           decode_seed(values[SB_FIELD_SEED], "seed", &request->seed, error) &&
           decode_seed(values[SB_FIELD_SEED2], "seed2", &request->seed2, error) &&
           decode_attrs(values[SB_FIELD_ATTRS], &request->attrs, &request->attr_count, error) &&
           decode_inputs(fields, decoded, error) && decode_history(values, request, error);
}
