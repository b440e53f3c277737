#include "api/input/arrays.h"

#include "core/plan/infer.h"

#include <stdlib.h>

static int nesting_depth(const sb_json *value) {
    int depth = 0;
    for (; sb_json_is(value, SB_JSON_ARRAY); value = sb_json_item(value, 0)) {
        depth++;
    }
    return depth;
}

/* From a list, or from one number. */
static bool decode_dims(const sb_json *value, const char *field, sb_shape *shape, sb_error *error) {
    size_t rank = sb_json_is(value, SB_JSON_ARRAY) ? sb_json_item_count(value) : 1;
    if (rank > SB_MAX_RANK) {
        return sb_fail_rank(error, field, rank);
    }
    shape->rank = (int)rank;
    for (size_t axis = 0; axis < rank; axis++) {
        const sb_json *item = sb_json_is(value, SB_JSON_ARRAY) ? sb_json_item(value, axis) : value;
        sb_int128 dim = SB_UNKNOWN_DIM;
        if (!sb_json_is(item, SB_JSON_NULL) &&
            !sb_json_whole(item, field, INT64_MIN, INT64_MAX, &dim, error)) {
            return sb_fail(error, field,
                           "%s must hold whole numbers, within the limit of 2^60 elements; "
                           "dimension %zu is %s",
                           field, axis, sb_json_text(item).text);
        }
        shape->dims[axis] = (int64_t)dim;
    }
    if (!sb_json_is(value, SB_JSON_ARRAY) && shape->dims[0] < 0) {
        return sb_fail_value(error, field, "0 or more (a list may hold -1, for unknown)", value);
    }
    return true;
}

static bool decode_tensor_object(const sb_json *object, const char *field, const char **dtype,
                                 const sb_json **data, sb_error *error) {
    static const char *const names[] = {"dtype", "data"};
    const sb_json *members[2];
    if (!sb_json_members(object, names, 2, members, error) ||
        !sb_json_word(members[0], "dtype", dtype, error)) {
        return sb_fail_within(error, "%s", field);
    }
    *data = members[1];
    return *data || sb_fail(error, field, "%s, as an object, needs \"data\"", field);
}

bool sb_decode_shape(const sb_json *value, const char *field, sb_shape *shape, sb_error *error) {
    if (sb_json_is(value, SB_JSON_ARRAY) || sb_json_is_number(value)) {
        return decode_dims(value, field, shape, error);
    }
    if (!sb_json_is(value, SB_JSON_OBJECT)) {
        return sb_fail_value(error, field,
                             "an integer, a list such as [2,3], or a tensor such as "
                             "{\"dtype\":\"int32\",\"data\":[2,3]}",
                             value);
    }
    const char *dtype = "int64";
    const sb_json *data = NULL;
    if (!decode_tensor_object(value, field, &dtype, &data, error)) {
        return false;
    }
    int rank = nesting_depth(data);
    bool readable = !sb_json_is(data, SB_JSON_NULL) && rank <= 1;
    sb_shape values;
    return (!readable || decode_dims(data, field, &values, error)) &&
           sb_infer_shape_tensor(dtype, rank, readable ? &values : NULL, field, shape, error);
}

bool sb_decode_like(const sb_json *value, sb_input *like, sb_error *error) {
    static const char *const names[] = {"shape", "dtype"};
    const sb_json *members[2];
    like->dtype = NULL;
    like->data = NULL;
    return (sb_json_members(value, names, 2, members, error) &&
            sb_json_word(members[1], "dtype", &like->dtype, error) &&
            sb_decode_shape(members[0], "shape", &like->shape, error)) ||
           sb_fail_within(error, "like");
}

static bool is_rectangular(const sb_json *value, const sb_shape *shape, int axis) {
    if (axis == shape->rank) {
        return !sb_json_is(value, SB_JSON_ARRAY);
    }
    if (!sb_json_is(value, SB_JSON_ARRAY) ||
        sb_json_item_count(value) != (size_t)shape->dims[axis]) {
        return false;
    }
    for (size_t i = 0; i < sb_json_item_count(value); i++) {
        if (!is_rectangular(sb_json_item(value, i), shape, axis + 1)) {
            return false;
        }
    }
    return true;
}

static bool copy_values(const sb_json *value, bool wide, void *data, size_t *count,
                        sb_error *error) {
    if (sb_json_is(value, SB_JSON_ARRAY)) {
        for (size_t i = 0; i < sb_json_item_count(value); i++) {
            if (!copy_values(sb_json_item(value, i), wide, data, count, error)) {
                return false;
            }
        }
        return true;
    }
    sb_attr number;
    if (!sb_json_number(value, "x", &number, error)) {
        return sb_fail(error, "x", "x must hold numbers; at flat index %zu it has %s", *count,
                       sb_json_text(value).text);
    }
    if (wide) {
        ((double *)data)[(*count)++] = number.value;
    } else {
        ((float *)data)[(*count)++] = (float)number.value;
    }
    return true;
}

bool sb_decode_x(const sb_json *value, sb_input *x, void **data, sb_error *error) {
    x->dtype = "float32";
    if (sb_json_is(value, SB_JSON_OBJECT) &&
        !decode_tensor_object(value, "x", &x->dtype, &value, error)) {
        return false;
    }
    const sb_dtype *dtype = sb_dtype_find(x->dtype, "x", error);
    if (!dtype) {
        return false;
    }
    x->shape.rank = nesting_depth(value);
    if (x->shape.rank > SB_MAX_RANK) {
        return sb_fail_rank(error, "x", (size_t)x->shape.rank);
    }
    const sb_json *first = value;
    for (int axis = 0; axis < x->shape.rank; axis++, first = sb_json_item(first, 0)) {
        x->shape.dims[axis] = (int64_t)sb_json_item_count(first);
    }
    if (!is_rectangular(value, &x->shape, 0)) {
        return sb_fail(error, "x",
                       "x is ragged: its first entries have shape %s, and others differ",
                       sb_shape_text(&x->shape).text);
    }
    bool wide = dtype->id == SB_FLOAT64;
    x->data = *data = calloc(sb_shape_count(&x->shape) + 1, wide ? sizeof(double) : sizeof(float));
    size_t count = 0;
    return *data ? copy_values(value, wide, *data, &count, error) : sb_fail_no_memory(error);
}
