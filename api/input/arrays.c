#include "api/input/arrays.h"

#include "api/input/members.h"
#include "core/plan/infer.h"
#include "core/platform/gnu_strings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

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
            !sb_json_read_integer(item, field, INT64_MIN, INT64_MAX, &dim, error)) {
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

/* `shape` is NULL where the object may not have one. */
static bool decode_tensor_object(const sb_json *object, const char *field, const char **dtype,
                                 const sb_json **data, const sb_json **shape, sb_arena *arena,
                                 sb_error *error) {
    const char *const names[] = {"dtype", "data", shape ? "shape" : NULL};
    const sb_json *members[3];
    if (!sb_json_members(object, names, 3, members, arena, error) ||
        !sb_json_name(members[0], "dtype", dtype, arena, error)) {
        return sb_fail_within(error, "%s", field);
    }
    *data = members[1];
    if (shape) {
        *shape = members[2];
    }
    return !*data != !members[2] || sb_fail(error, field, "%s, as an object, needs \"data\"%s",
                                            field, shape ? " or \"shape\", not both" : "");
}

static bool check_shape_text(const sb_json *value, const char *field, sb_error *error) {
    const char *text = sb_json_string(value);
    for (const char *comma = strchr(text, ','); comma; comma = strchr(comma + 1, ',')) {
        if (comma[1] == '0' && strspn(comma + 1, "0123456789") == 3) {
            return sb_fail(error, field,
                           "a comma separates the dimensions of %s, so write numbers without "
                           "thousands separators or leading zeros, as in 1000000 or 1,0,0; got %s",
                           field, sb_json_text(value).text);
        }
    }
    for (const char *at = text; (at = sb_strcasestr(at, "0x")); at++) {
        if (at == text || !isalnum((unsigned char)at[-1])) {
            return sb_fail(error, field,
                           "0x in %s could begin a hexadecimal number or follow a dimension of 0; "
                           "write decimal numbers and commas, as in 16 or 0,10; got %s",
                           field, sb_json_text(value).text);
        }
    }
    return text[strspn(text, " \t\r\n")] ||
           sb_fail(error, field, "%s is empty; give dimensions such as 2,3, or [] for a scalar",
                   field);
}

bool sb_decode_shape(const sb_json *value, const char *field, sb_shape *shape, sb_arena *arena,
                     sb_error *error) {
    if (sb_json_string(value)) {
        value = check_shape_text(value, field, error)
                    ? sb_json_list(value, field, ",xX", SB_MAX_RANK, arena, error)
                    : NULL;
        return value && decode_dims(value, field, shape, error);
    }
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
    if (!decode_tensor_object(value, field, &dtype, &data, NULL, arena, error)) {
        return false;
    }
    int rank = nesting_depth(data);
    bool readable = !sb_json_is(data, SB_JSON_NULL) && rank <= 1;
    sb_shape values;
    return (!readable || decode_dims(data, field, &values, error)) &&
           sb_infer_shape_tensor(dtype, rank, readable ? &values : NULL, field, shape, error);
}

static bool decode_like(const sb_json *value, sb_input *like, sb_arena *arena, sb_error *error) {
    static const char *const names[] = {"shape", "dtype"};
    const sb_json *members[2];
    like->dtype = NULL;
    like->data = NULL;
    return (sb_json_members(value, names, 2, members, arena, error) &&
            sb_json_name(members[1], "dtype", &like->dtype, arena, error) &&
            sb_decode_shape(members[0], "shape", &like->shape, arena, error)) ||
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

/* With `data` NULL the values do not matter, and x may give its shape in their place. */
static bool decode_x(const sb_json *value, sb_input *x, void **data, sb_arena *arena,
                     sb_error *error) {
    x->data = NULL;
    if (sb_json_string(value) && *sb_json_string(value) == '@') {
        return sb_fail(error, "x",
                       "x names a file, which only `seedbed get` reads, and not in a bundle. Over "
                       "HTTP, put the other fields in the query, and send the file with curl "
                       "--data-binary %.80s",
                       sb_json_string(value));
    }
    const sb_json *shape = NULL;
    if (sb_json_is(value, SB_JSON_OBJECT) &&
        !decode_tensor_object(value, "x", &x->dtype, &value, data ? NULL : &shape, arena, error)) {
        return false;
    }
    if (shape) {
        return sb_decode_shape(shape, "x", &x->shape, arena, error);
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
    if (!data) {
        return true;
    }
    bool wide = dtype->id == SB_FLOAT64;
    x->data = *data = calloc(sb_shape_count(&x->shape) + 1, wide ? sizeof(double) : sizeof(float));
    size_t count = 0;
    return *data ? copy_values(value, wide, *data, &count, error) : sb_fail_no_memory(error);
}

bool sb_decode_inputs(const sb_json *shape, const sb_json *like, const sb_json *x, sb_spec *spec,
                      void **x_data, sb_arena *arena, sb_error *error) {
    sb_shape *own_shape = shape ? sb_take(sizeof *own_shape, arena, error) : NULL;
    sb_input *own_like = like ? sb_take(sizeof *own_like, arena, error) : NULL;
    sb_input *own_x = x ? sb_take(sizeof *own_x, arena, error) : NULL;
    spec->shape = own_shape;
    spec->like = own_like;
    spec->x = own_x;
    if (own_x) {
        sb_error left_to_the_plan;
        const sb_engine *engine = sb_engine_find(spec->engine, &left_to_the_plan);
        own_x->dtype = engine ? sb_default_float(engine)->name : "float32";
    }
    return (!shape || (own_shape && sb_decode_shape(shape, "shape", own_shape, arena, error))) &&
           (!like || (own_like && decode_like(like, own_like, arena, error))) &&
           (!x || (own_x && decode_x(x, own_x, x_data, arena, error)));
}

static bool keep_outline(const sb_input *input, sb_outline *outline, sb_arena *arena,
                         sb_error *error) {
    size_t size = (size_t)input->shape.rank * sizeof(int64_t);
    int64_t *dims = sb_take(size, arena, error);
    *outline = (sb_outline){dims, input->shape.rank, input->dtype};
    return dims && memcpy(dims, input->shape.dims, size);
}

bool sb_decode_outlines(const sb_json *shape, const sb_json *like, const sb_json *x,
                        sb_earlier_spec *draw, sb_arena *arena, sb_error *error) {
    sb_input input = {0}, weights = {.dtype = "float32"};
    return (!shape || (sb_decode_shape(shape, "shape", &input.shape, arena, error) &&
                       keep_outline(&input, &draw->shape, arena, error))) &&
           (!like || (decode_like(like, &input, arena, error) &&
                      keep_outline(&input, &draw->like, arena, error))) &&
           (!x || (decode_x(x, &weights, NULL, arena, error) &&
                   keep_outline(&weights, &draw->x, arena, error)));
}

bool sb_decode_integers(const sb_json *value, const char *field, size_t most, int64_t *integers,
                        size_t *count, sb_arena *arena, sb_error *error) {
    const sb_json *list = sb_json_list(value, field, ",", most, arena, error);
    *count = sb_json_item_count(list);
    for (size_t i = 0; i < *count; i++) {
        sb_int128 integer;
        if (!sb_json_read_integer(sb_json_item(list, i), field, INT64_MIN, INT64_MAX, &integer,
                                  error)) {
            return sb_fail(error, field, "%s must be a list of whole numbers; item %zu is %s",
                           field, i, sb_json_text(sb_json_item(list, i)).text);
        }
        integers[i] = (int64_t)integer;
    }
    return list != NULL;
}
