#include "api/input/patches.h"

#include "api/input/arrays.h"
#include "api/input/attrs.h"
#include "api/input/members.h"

#include <math.h>

/* In the order of sb_where_key's bits. */
enum { P, BLOCK, BAND, N_OF_M, BEYOND, AXIS, SLICE, NOT, KEY_COUNT };
static const char *const keys[KEY_COUNT] = {"p",      "block", "band",  "n_of_m",
                                            "beyond", "axis",  "slice", "not"};
_Static_assert(1 << SLICE == SB_WHERE_SLICE, "a key's place is its bit");

static bool decode_band(const sb_json *value, int64_t band[2], sb_error *error) {
    static const char expected[] = "[lo, hi], each a whole number, \"-inf\" or \"inf\"";
    if (sb_json_item_count(value) != 2) {
        return sb_fail_value(error, "band", expected, value);
    }
    for (size_t i = 0; i < 2; i++) {
        sb_attr bound;
        sb_int128 integer;
        if (sb_json_number(sb_json_item(value, i), "band", &bound, error) && isinf(bound.value)) {
            integer = bound.value < 0 ? INT64_MIN : INT64_MAX;
        } else if (!sb_json_read_integer(sb_json_item(value, i), "band", INT64_MIN, INT64_MAX,
                                         &integer, error)) {
            return sb_fail_value(error, "band", expected, value);
        }
        band[i] = (int64_t)integer;
    }
    return true;
}

static bool decode_n_of_m(const sb_json *value, int64_t n_of_m[2], sb_arena *arena,
                          sb_error *error) {
    size_t count;
    return (sb_decode_integers(value, "n_of_m", 2, n_of_m, &count, arena, error) && count == 2) ||
           sb_fail_value(error, "n_of_m", "[n, m], such as [2,4]", value);
}

static bool decode_beyond(const sb_json *value, sb_request_decoder *decode_request,
                          sb_patch_spec *patch, sb_arena *arena, sb_error *error) {
    if (sb_json_is(value, SB_JSON_OBJECT)) {
        patch->beyond_request = decode_request(value, arena, error);
        return patch->beyond_request || sb_fail_within(error, "beyond");
    }
    if (!sb_json_is(value, SB_JSON_ARRAY)) {
        return sb_fail_value(error, "beyond", "a list of lengths, or a request that gives them",
                             value);
    }
    int64_t *lengths = sb_take(sb_json_item_count(value) * sizeof *lengths, arena, error);
    patch->beyond = lengths;
    return lengths && sb_decode_integers(value, "beyond", SB_LONGEST_BEYOND, lengths,
                                         &patch->beyond_count, arena, error);
}

static bool decode_where(const sb_json *object, sb_request_decoder *decode_request,
                         sb_patch_spec *patch, sb_arena *arena, sb_error *error) {
    const sb_json *given[KEY_COUNT];
    if (!sb_json_members(object, keys, KEY_COUNT, given, arena, error)) {
        return false;
    }
    for (unsigned key = 0; key < NOT; key++) {
        patch->keys |= given[key] ? 1U << key : 0;
    }
    sb_attr p = {0};
    sb_int128 axis = -1;
    bool decoded =
        (!given[P] || sb_json_number(given[P], "p", &p, error)) &&
        (!given[BLOCK] || sb_decode_shape(given[BLOCK], "block", &patch->block, arena, error)) &&
        (!given[BAND] || decode_band(given[BAND], patch->band, error)) &&
        (!given[N_OF_M] || decode_n_of_m(given[N_OF_M], patch->n_of_m, arena, error)) &&
        (!given[BEYOND] || decode_beyond(given[BEYOND], decode_request, patch, arena, error)) &&
        (!given[AXIS] ||
         sb_json_read_integer(given[AXIS], "axis", INT64_MIN, INT64_MAX, &axis, error)) &&
        sb_json_word(given[SLICE], "slice", &patch->slice, arena, error) &&
        sb_json_truth(given[NOT], "not", &patch->inverted, arena, error);
    patch->p = p.value;
    patch->axis = (int64_t)axis;
    return decoded;
}

static bool decode_patch(const sb_json *object, void *item, const void *context, sb_arena *arena,
                         sb_error *error) {
    enum { WHERE, OP, ATTRS, COUNT };
    static const char *const names[COUNT] = {"where", "op", "attrs"};
    const sb_json *members[COUNT];
    sb_patch_spec *patch = item;
    *patch = (sb_patch_spec){.op = "constant"};
    if (!sb_json_members(object, names, COUNT, members, arena, error)) {
        return false;
    }
    if (!sb_json_is(members[WHERE], SB_JSON_OBJECT)) {
        return sb_fail_value(error, "where", "an object, such as {\"p\":0.1}", members[WHERE]);
    }
    if (!decode_where(members[WHERE], *(sb_request_decoder *const *)context, patch, arena, error)) {
        return sb_fail_within(error, "where");
    }
    if (!members[OP] && !members[ATTRS]) {
        return sb_fail(error, "value", "a patch needs a value, or an op that gives its values");
    }
    return sb_json_name(members[OP], "op", &patch->op, arena, error) &&
           sb_decode_attrs(members[ATTRS], true, &patch->attrs, &patch->attr_count, arena, error);
}

bool sb_decode_patches(const sb_json *value, sb_request_decoder *decode_request, sb_spec *spec,
                       sb_arena *arena, sb_error *error) {
    sb_list_kind kind = {"patches", SB_MAX_PATCHES, sizeof(sb_patch_spec), decode_patch,
                         &decode_request};
    spec->patches = sb_json_each(value, &kind, &spec->patch_count, arena, error);
    return spec->patches != NULL;
}
