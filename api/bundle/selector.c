#include "api/bundle/selector.h"

#include "api/tensor/tensor.h"
#include "core/base/spelling.h"

#include <string.h>

/* The bit of a tensor that has no shape until a rule gives it one. */
#define NO_RANK ((uint64_t)1 << (SB_MAX_RANK + 1))

static bool is_float(const sb_dtype *dtype) {
    return dtype->kind == SB_KIND_FLOAT;
}

static bool is_integer(const sb_dtype *dtype) {
    return dtype->kind == SB_KIND_SIGNED || dtype->kind == SB_KIND_UNSIGNED;
}

static bool read_dtypes(const sb_json *value, uint64_t *bits, sb_arena *arena, sb_error *error) {
    const char *name;
    if (!sb_json_name(value, "dtype", &name, arena, error)) {
        return false;
    }
    const sb_block *block = sb_block_find(name);
    if (block || sb_spelled_as(name, "block")) {
        *bits |= block ? sb_type_bit(NULL, block) : UINT64_MAX << SB_DTYPE_COUNT;
        return true;
    }
    bool (*is_of_kind)(const sb_dtype *) = sb_spelled_as(name, "float")         ? is_float
                                           : sb_spelled_as(name, "integer int") ? is_integer
                                                                                : NULL;
    const sb_dtype *named = is_of_kind ? NULL : sb_dtype_find(name, "dtype", error);
    for (const sb_dtype *dtype = sb_dtypes; dtype < sb_dtypes + SB_DTYPE_COUNT; dtype++) {
        *bits |= (uint64_t)(is_of_kind ? is_of_kind(dtype) : dtype == named) << dtype->id;
    }
    if (!is_of_kind && !named) {
        sb_append(error->detail, sizeof error->detail,
                  "; when also takes \"float\", \"integer\" and \"block\"");
    }
    return is_of_kind || named;
}

static bool read_rank(const sb_json *value, uint64_t *bits, sb_arena *arena, sb_error *error) {
    (void)arena;
    sb_int128 rank;
    if (!sb_json_read_integer(value, "rank", 0, SB_MAX_RANK, &rank, error)) {
        return false;
    }
    *bits |= (uint64_t)1 << rank;
    return true;
}

/* One value or a list of them. With none, every bit is set. */
static bool read_set(const sb_json *value,
                     bool (*read)(const sb_json *, uint64_t *, sb_arena *, sb_error *),
                     uint64_t *bits, sb_arena *arena, sb_error *error) {
    *bits = value ? 0 : UINT64_MAX;
    for (size_t i = 0; i < sb_json_item_count(value); i++) {
        if (!read(sb_json_item(value, i), bits, arena, error)) {
            return false;
        }
    }
    return !value || sb_json_is(value, SB_JSON_ARRAY) || read(value, bits, arena, error);
}

bool sb_selector_read(const sb_json *match, const sb_json *when, sb_selector *selector,
                      sb_arena *arena, sb_error *error) {
    if (match ? !sb_json_quoted(match) : !when) {
        return sb_fail_value(error, "match",
                             match ? "a glob, such as \"*.bias\""
                                   : "a glob, such as \"*.bias\", unless the rule has a when",
                             match);
    }
    if (when && !sb_json_is(when, SB_JSON_OBJECT)) {
        return sb_fail_value(error, "when", "an object, such as {\"dtype\":\"float\",\"rank\":1}",
                             when);
    }
    static const char *const names[] = {"dtype", "rank"};
    const sb_json *members[2] = {NULL, NULL};
    if ((when && !sb_json_members(when, names, 2, members, arena, error)) ||
        !read_set(members[0], read_dtypes, &selector->kinds.dtypes, arena, error) ||
        !read_set(members[1], read_rank, &selector->kinds.ranks, arena, error)) {
        return sb_fail_within(error, "when");
    }
    selector->glob = match ? sb_glob_read(sb_json_string(match), arena, error) : NULL;
    return !match || selector->glob;
}

bool sb_kind_of(sb_decoded *decoded, sb_kinds *kind, sb_error *error) {
    const sb_spec *spec = &decoded->spec;
    const sb_input *input = spec->like ? spec->like : spec->x;
    const sb_shape *shape = spec->shape ? spec->shape : input ? &input->shape : NULL;
    kind->ranks = shape ? (uint64_t)1 << shape->rank : NO_RANK;

    /* The op has the last word on a dtype that is not named, but a rule may yet have to give it. */
    sb_tensor tensor = {.x_data = decoded->x_data};
    const char *name = spec->dtype ? spec->dtype : input && input->dtype ? input->dtype : "float32";
    bool planned = !spec->dtype && sb_tensor_plan(decoded, &tensor, error);
    bool starved = !spec->dtype && !planned && error->status == SB_NO_MEMORY;
    const sb_block *block = planned   ? tensor.plan->draw.block
                            : starved ? NULL
                                      : sb_block_find(name);
    const sb_dtype *dtype = planned            ? sb_draw_dtype(&tensor.plan->draw)
                            : starved || block ? NULL
                                               : sb_dtype_find(name, "dtype", error);
    sb_tensor_free(&tensor);
    decoded->x_data = NULL;
    kind->dtypes = dtype || block ? sb_type_bit(dtype, block) : 0;
    return kind->dtypes != 0;
}
