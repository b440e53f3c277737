#include "api/input/generator.h"

#include "api/base/sha1.h"
#include "api/base/sha256.h"
#include "api/input/arrays.h"
#include "api/input/attrs.h"
#include "api/input/members.h"
#include "core/base/spelling.h"
#include "core/engines/key_path.h"

#include <string.h>

#define LONGEST_FLAX_PATH 2048

static bool decode_seed_list(const sb_json *value, sb_full_seed *seed, sb_arena *arena,
                             sb_error *error) {
    const sb_json *list = sb_json_list(value, "seed", ",", SB_LONGEST_SEED_LIST, arena, error);
    size_t count = sb_json_item_count(list);
    sb_wide_integer *entries = list ? sb_take(count * sizeof *entries, arena, error) : NULL;
    for (size_t i = 0; entries && i < count; i++) {
        if (!sb_json_wide(sb_json_item(list, i), "seed", &entries[i], arena, error)) {
            return false;
        }
    }
    *seed = (sb_full_seed){entries, count, true};
    return entries != NULL;
}

bool sb_decode_seed(const sb_json *value, sb_spec *spec, sb_arena *arena, sb_error *error) {
    spec->seed = 0;
    spec->has_seed = true;
    spec->seed_passes_int64 = false;
    spec->full_seed = (sb_full_seed){0};
    /* Brackets are needed, since 1,000 is more likely a thousand than a pair. */
    if (sb_json_is_bracketed(value)) {
        return decode_seed_list(value, &spec->full_seed, arena, error);
    }
    sb_wide_integer wide;
    if (!sb_json_wide(value, "seed", &wide, arena, error)) {
        return false;
    }
    uint64_t low = (uint64_t)wide.words[1] << 32 | wide.words[0];
    spec->seed = wide.negative ? -low : low;
    bool is_plain = !wide.negative;
    for (size_t i = 2; i < SB_SEED_WORDS; i++) {
        is_plain &= !wide.words[i];
    }
    if (is_plain) {
        spec->seed_passes_int64 = low > INT64_MAX;
        return true;
    }
    sb_wide_integer *entry = sb_take(sizeof *entry, arena, error);
    if (entry) {
        *entry = wide;
        spec->full_seed = (sb_full_seed){entry, 1, false};
    }
    return entry != NULL;
}

void sb_derive_seed2(const char *name, sb_spec *spec) {
    sb_error left_to_the_plan;
    const sb_engine *engine =
        name && !spec->has_seed2 ? sb_engine_find(spec->engine, &left_to_the_plan) : NULL;
    if (!engine || !sb_has_own_stream(engine)) {
        return;
    }
    uint8_t digest[SB_SHA256_BYTES];
    sb_sha256_of(name, strlen(name), digest);
    memcpy(&spec->seed2, digest, sizeof spec->seed2);
    spec->has_seed2 = true;
}

/* Flax hashes names as UTF-8, and numbers as their fewest bytes, the highest first. */
static bool decode_flax_path(const sb_json *path, sb_key_step *step, sb_error *error) {
    uint8_t message[LONGEST_FLAX_PATH];
    size_t count = sb_json_item_count(path), size = 0;
    if (!count || !sb_json_is_number(sb_json_item(path, count - 1))) {
        return sb_fail_value(error, "flax",
                             "a module's path and then a number from 1, such as [\"Dense_0\",1]",
                             path);
    }
    for (size_t i = 0; i < count; i++) {
        const char *name = sb_json_quoted(sb_json_item(path, i));
        sb_int128 number = 0;
        if (!name && !sb_json_read_integer(sb_json_item(path, i), "flax", i + 1 == count, INT64_MAX,
                                           &number, error)) {
            return false;
        }
        size_t length = name ? strlen(name) : 0;
        while (number && number >> 8 * length) {
            length++;
        }
        if (length > sizeof message - size) {
            return sb_fail(error, "flax", "the limit on a module's path is %zu bytes",
                           sizeof message);
        }
        for (size_t at = 0; at < length; at++) {
            message[size++] = name ? (uint8_t)name[at] : (uint8_t)(number >> 8 * (length - 1 - at));
        }
    }
    *step = (sb_key_step){.kind = SB_KEY_FLAX, .index = sb_sha1_first_word(message, size)};
    return true;
}

static bool decode_key_step(const sb_json *object, void *item, const void *context, sb_arena *arena,
                            sb_error *error) {
    (void)context;
    enum { KINDS = SB_COUNT_OF(sb_key_steps) };
    const sb_json *members[KINDS];
    size_t kind;
    if (!sb_json_only_member(object, sb_key_steps, KINDS,
                             "one step, such as {\"split\":[n,i]} or {\"fold_in\":d}", members,
                             &kind, arena, error)) {
        return false;
    }
    const sb_json *value = members[kind];
    if (kind == SB_KEY_FLAX) {
        return decode_flax_path(value, item, error);
    }
    sb_int128 parts = 0, index;
    if (kind == SB_KEY_SPLIT) {
        if (sb_json_item_count(value) != 2) {
            return sb_fail_value(error, "split", "[n, i], for part i of n", value);
        }
        if (!sb_json_read_integer(sb_json_item(value, 0), "split", 1, INT64_MAX, &parts, error)) {
            return false;
        }
        value = sb_json_item(value, 1);
    }
    if (!sb_json_read_integer(value, sb_key_steps[kind], 0, parts ? parts - 1 : INT64_MAX, &index,
                              error)) {
        return false;
    }
    *(sb_key_step *)item = (sb_key_step){(sb_key_step_kind)kind, (uint64_t)index, (uint64_t)parts};
    return true;
}

bool sb_decode_key_path(const sb_json *value, sb_spec *spec, sb_arena *arena, sb_error *error) {
    static const sb_list_kind kind = {"key_path", SIZE_MAX, sizeof(sb_key_step), decode_key_step,
                                      NULL};
    spec->key_path = sb_json_each(value, &kind, &spec->key_path_count, arena, error);
    return spec->key_path != NULL;
}

static bool decode_geometry(const sb_json *object, sb_device *geometry, sb_arena *arena,
                            sb_error *error) {
    static const char *const names[] = {"multiprocessors", "threads"};
    const sb_json *members[2];
    sb_int128 multiprocessors, threads;
    if (!sb_json_members(object, names, 2, members, arena, error) ||
        !sb_json_read_integer(members[0], names[0], 1, UINT32_MAX, &multiprocessors, error) ||
        !sb_json_read_integer(members[1], names[1], 1, UINT32_MAX, &threads, error)) {
        return sb_fail_within(error, "device");
    }
    *geometry = (sb_device){(uint32_t)multiprocessors, (uint32_t)threads};
    return true;
}

bool sb_decode_device(const sb_json *value, sb_spec *spec, sb_arena *arena, sb_error *error) {
    sb_device_spec *device = sb_take(sizeof *device, arena, error);
    spec->device = device;
    if (!device) {
        return false;
    }
    *device = (sb_device_spec){0};
    if (sb_json_string(value)) {
        return sb_json_word(value, "device", &device->name, arena, error);
    }
    return sb_json_is(value, SB_JSON_OBJECT)
               ? decode_geometry(value, &device->geometry, arena, error)
               : sb_fail_value(error, "device",
                               "a card's name, such as \"A100\", or "
                               "{\"multiprocessors\":108,\"threads\":2048}",
                               value);
}

static bool decode_earlier_draw(const sb_json *object, void *item, const void *context,
                                sb_arena *arena, sb_error *error) {
    (void)context;
    enum { OP, SHAPE, LIKE, X, DTYPE, ATTRS, REPEAT, COUNT };
    static const char *const names[COUNT] = {"op",    "shape", "like",  "x",
                                             "dtype", "attrs", "repeat"};
    const sb_json *members[COUNT];
    sb_earlier_spec *draw = item;
    *draw = (sb_earlier_spec){0};
    sb_int128 repeat = 1;
    if (!sb_json_members(object, names, COUNT, members, arena, error) ||
        !sb_json_name(members[OP], "op", &draw->op, arena, error) ||
        !sb_json_name(members[DTYPE], "dtype", &draw->dtype, arena, error) ||
        !sb_decode_outlines(members[SHAPE], members[LIKE], members[X], draw, arena, error) ||
        !sb_decode_attrs(members[ATTRS], false, &draw->attrs, &draw->attr_count, arena, error) ||
        (members[REPEAT] &&
         !sb_json_read_integer(members[REPEAT], "repeat", 0, INT64_MAX, &repeat, error))) {
        return false;
    }
    if (!draw->op && !sb_op_find(NULL, error)) { /* now, since {} is far shorter than its entry */
        return false;
    }
    draw->repeat = (uint64_t)repeat;
    draw->never = !repeat;
    return true;
}

bool sb_decode_after(const sb_json *value, sb_spec *spec, sb_arena *arena, sb_error *error) {
    if (sb_json_item_count(value) > SB_MAX_AFTER) {
        return sb_fail(error, "after", "after lists %zu draws; the limit is %d. Use repeat",
                       sb_json_item_count(value), SB_MAX_AFTER);
    }
    static const sb_list_kind kind = {"after", SB_MAX_AFTER, sizeof(sb_earlier_spec),
                                      decode_earlier_draw, NULL};
    spec->after = sb_json_each(value, &kind, &spec->after_count, arena, error);
    return spec->after != NULL;
}
