#include "api/input/members.h"

#include "core/base/spelling.h"
#include "core/plan/arguments.h"

#include <string.h>

bool sb_fail_attr_count(size_t count, sb_error *error) {
    return sb_fail(error, "attrs", "%zu attributes are given, and no op has so many", count);
}

/* Nearly every key is a name as it stands, or differs from it at once. */
static bool spells(const char *key, const char *name) {
    if ((key[0] | ' ') != (name[0] | ' ') ||
        (key[0] && key[1] >= 'a' && name[1] >= 'a' && key[1] != name[1])) {
        return false;
    }
    return strcmp(key, name) == 0 || sb_spelled_as(key, name);
}

size_t sb_member_index(const char *key, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (names[i] && spells(key, names[i])) {
            return i;
        }
    }
    return spells(key, "size") || spells(key, "k") ? sb_member_index("shape", names, count) : count;
}

const sb_op_attr *sb_any_attr(const char *key) {
    const sb_op *end = sb_ops + SB_OP_COUNT;
    for (const sb_op *op = sb_ops; op < end; op++) {
        for (const sb_op_attr *attr = op->attrs; attr->name; attr++) {
            if (spells(key, attr->name)) {
                return attr;
            }
        }
    }
    const sb_op_attr *aliased = NULL;
    for (const sb_op *op = sb_ops; !aliased && op < end; op++) {
        aliased = sb_op_attr_find(op, key);
    }
    return aliased;
}

/* An attribute may be the hint, but they are too many to list. */
static bool fail_unknown(const char *key, const char *const *names, size_t count, bool takes_attrs,
                         sb_error *error) {
    sb_choices choices = {.given = key};
    for (size_t i = 0; i < count; i++) {
        if (names[i]) {
            sb_choices_add(&choices, names[i]);
        }
    }
    sb_phrase fields = choices.all;
    for (const sb_op *op = sb_ops; takes_attrs && op < sb_ops + SB_OP_COUNT; op++) {
        for (const sb_op_attr *attr = op->attrs; attr->name; attr++) {
            sb_choices_add(&choices, attr->name);
        }
    }
    choices.all = fields;
    if (takes_attrs) {
        sb_phrase_list(&choices.all, "and the op's attributes");
    }
    return sb_fail_choice(error, key, "field", &choices);
}

/* An op that is unknown, or not offered, is the cause of its unknown attributes. */
static bool check_op(const sb_json *object, sb_arena *arena, sb_error *error) {
    const sb_json *op = sb_json_get(object, "op");
    const char *name = NULL, *engine_name = NULL;
    if (!sb_json_is(op, SB_JSON_STRING)) {
        return true;
    }
    if (!sb_json_name(op, "op", &name, arena, error) || !sb_op_find(name, error) ||
        !sb_json_name(sb_json_get(object, "engine"), "engine", &engine_name, arena, error)) {
        return false;
    }
    const sb_engine *engine = sb_engine_find(engine_name, error);
    return !engine_name || (engine && sb_arguments_check_call(name, engine, error));
}

/* Attributes that stand outside "attrs". */
typedef struct {
    size_t count;
    sb_json items[2 * SB_MOST_ATTRS]; /* as an object's */
} loose_attrs;

/* Makes a new object, since `*attrs` may be the request's own. */
static bool join_attrs(const loose_attrs *loose, const sb_json **attrs, sb_arena *arena,
                       sb_error *error) {
    if (*attrs && !sb_json_is(*attrs, SB_JSON_OBJECT)) {
        return true; /* Decoding refuses it. */
    }
    size_t inner = sb_json_member_count(*attrs), count = inner + loose->count;
    if (count > SB_MOST_ATTRS) {
        return sb_fail_attr_count(count, error);
    }
    sb_json *joined = sb_take((1 + 2 * count) * sizeof *joined, arena, error);
    if (!joined) {
        return false;
    }
    *joined = (sb_json){.kind = SB_JSON_OBJECT, .size = inner, .items = joined + 1};
    if (inner) {
        memcpy(joined->items, (*attrs)->items, 2 * inner * sizeof *joined);
    }
    *attrs = joined;
    for (const sb_json *key = loose->items; key < loose->items + 2 * loose->count; key += 2) {
        if (sb_json_get(joined, key->string)) {
            return sb_fail(error, key->string, "%s is given twice", key->string);
        }
        memcpy(joined->items + 2 * (size_t)joined->size++, key, 2 * sizeof *key);
    }
    return true;
}

static bool set_member(const sb_json *value, const char *name, const sb_json **member,
                       sb_error *error) {
    if (*member) {
        return strcmp(name, "shape") == 0
                   ? sb_fail(error, name,
                             "shape is given twice (size is another spelling of it, and so is k)")
                   : sb_fail(error, name, "%s is given twice", name);
    }
    *member = value;
    return true;
}

static bool add_loose(const char *key, const sb_json *value, loose_attrs *loose, sb_error *error) {
    if (loose->count == SB_MOST_ATTRS) {
        return sb_fail_attr_count(loose->count + 1, error);
    }
    sb_json *pair = &loose->items[2 * loose->count++];
    pair[0] = sb_json_of_text(key);
    pair[1] = *value;
    return true;
}

bool sb_json_members(const sb_json *object, const char *const *names, size_t count,
                     const sb_json **members, sb_arena *arena, sb_error *error) {
    for (size_t i = 0; i < count; i++) {
        members[i] = NULL;
    }
    return sb_json_more_members(object, names, count, members, arena, error);
}

bool sb_json_more_members(const sb_json *object, const char *const *names, size_t count,
                          const sb_json **members, sb_arena *arena, sb_error *error) {
    if (!sb_json_is(object, SB_JSON_OBJECT)) {
        return sb_fail_value(error, NULL, "a JSON object", object);
    }
    loose_attrs loose;
    loose.count = 0;
    size_t attrs = count;
    for (size_t i = 0; i < sb_json_member_count(object); i++) {
        const char *key = sb_json_key_at(object, i);
        if (!sb_check_spelling(key, NULL, error)) {
            return false;
        }
        const sb_json *value = sb_json_value_at(object, i);
        size_t index = sb_member_index(key, names, count);
        if (index == count && !loose.count) {
            attrs = sb_member_index("attrs", names, count);
        }
        bool placed = index < count ? set_member(value, names[index], &members[index], error)
                      : attrs < count && sb_any_attr(key)
                          ? add_loose(key, value, &loose, error)
                          : (attrs == count || check_op(object, arena, error)) &&
                                fail_unknown(key, names, count, attrs < count, error);
        if (!placed) {
            return false;
        }
    }
    return !loose.count || join_attrs(&loose, &members[attrs], arena, error);
}

bool sb_json_only_member(const sb_json *object, const char *const *names, size_t count,
                         const char *expected, const sb_json **members, size_t *which,
                         sb_arena *arena, sb_error *error) {
    if (!sb_json_members(object, names, count, members, arena, error)) {
        return false;
    }
    *which = 0;
    while (*which + 1 < count && !members[*which]) {
        ++*which;
    }
    return sb_json_member_count(object) == 1 || sb_fail_value(error, NULL, expected, object);
}
