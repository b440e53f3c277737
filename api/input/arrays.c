#include "api/input/arrays.h"

#include "core/plan/infer.h"

#include <stdlib.h>

static int nesting_depth(const json_t *value) {
    int depth = 0;
    for (; json_is_array(value); value = json_array_get(value, 0)) {
        depth++;
    }
    return depth;
}

/* From a list, or from one number. */
static bool decode_dims(const json_t *value, const char *field, sb_shape *shape, sb_error *error) {
    size_t rank = json_is_array(value) ? json_array_size(value) : 1;
    if (rank > SB_MAX_RANK) {
        return sb_fail_rank(error, field, rank);
    }
    shape->rank = (int)rank;
    for (size_t axis = 0; axis < rank; axis++) {
        const json_t *item = json_is_array(value) ? json_array_get(value, axis) : value;
        sb_int128 dim = SB_UNKNOWN_DIM;
        if (!json_is_null(item) && !sb_json_whole(item, field, INT64_MIN, INT64_MAX, &dim, error)) {
            return sb_fail(error, field,
                           "%s must hold whole numbers, within the limit of 2^60 elements; "
                           "dimension %zu is %s",
                           field, axis, sb_json_text(item).text);
        }
        shape->dims[axis] = (int64_t)dim;
    }
    if (!json_is_array(value) && shape->dims[0] < 0) {
        return sb_fail_value(error, field, "0 or more (a list may hold -1, for unknown)", value);
    }
    return true;
}

static bool decode_tensor_object(json_t *object, const char *field, const char **dtype,
                                 json_t **data, sb_error *error) {
    static const char *const names[] = {"dtype", "data"};
    json_t *members[2];
    if (!sb_json_members(object, names, 2, members, error) ||
        !sb_json_word(members[0], "dtype", dtype, error)) {
        return sb_fail_within(error, "%s", field);
    }
    *data = members[1];
    return *data || sb_fail(error, field, "%s, as an object, needs \"data\"", field);
}

bool sb_decode_shape(json_t *value, const char *field, sb_shape *shape, sb_error *error) {
    if (json_is_array(value) || json_is_number(value)) {
        return decode_dims(value, field, shape, error);
    }
    if (!json_is_object(value)) {
        return sb_fail_value(error, field,
                             "an integer, a list such as [2,3], or a tensor such as "
                             "{\"dtype\":\"int32\",\"data\":[2,3]}",
                             value);
    }
    const char *dtype = "int64";
    json_t *data = NULL;
    if (!decode_tensor_object(value, field, &dtype, &data, error)) {
        return false;
    }
    int rank = nesting_depth(data);
    bool readable = !json_is_null(data) && rank <= 1;
    sb_shape values;
    return (!readable || decode_dims(data, field, &values, error)) &&
           sb_infer_shape_tensor(dtype, rank, readable ? &values : NULL, field, shape, error);
}

bool sb_decode_like(json_t *value, sb_input *like, sb_error *error) {
    static const char *const names[] = {"shape", "dtype"};
    json_t *members[2];
    like->dtype = NULL;
    like->data = NULL;
    return (sb_json_members(value, names, 2, members, error) &&
            sb_json_word(members[1], "dtype", &like->dtype, error) &&
            sb_decode_shape(members[0], "shape", &like->shape, error)) ||
           sb_fail_within(error, "like");
}

static bool is_rectangular(const json_t *value, const sb_shape *shape, int axis) {
    if (axis == shape->rank) {
        return !json_is_array(value);
    }
    if (!json_is_array(value) || json_array_size(value) != (size_t)shape->dims[axis]) {
        return false;
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (!is_rectangular(json_array_get(value, i), shape, axis + 1)) {
            return false;
        }
    }
    return true;
}

static bool copy_values(const json_t *value, bool wide, void *data, size_t *count,
                        sb_error *error) {
    if (json_is_array(value)) {
        for (size_t i = 0; i < json_array_size(value); i++) {
            if (!copy_values(json_array_get(value, i), wide, data, count, error)) {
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

bool sb_decode_x(json_t *value, sb_input *x, void **data, sb_error *error) {
    x->dtype = "float32";
    if (json_is_object(value) && !decode_tensor_object(value, "x", &x->dtype, &value, error)) {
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
    const json_t *first = value;
    for (int axis = 0; axis < x->shape.rank; axis++, first = json_array_get(first, 0)) {
        x->shape.dims[axis] = (int64_t)json_array_size(first);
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
