#include "api/input/members.h"

#include "core/spelling.h"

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
    return spells(key, "size") ? sb_member_index("shape", names, count) : count;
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

/* Makes a new object, since `*attrs` may be the request's own. */
static bool add_attr(const char *key, const sb_json *value, const sb_json **attrs,
                     sb_error *error) {
    if (*attrs && !sb_json_is(*attrs, SB_JSON_OBJECT)) {
        return true; /* Decoding refuses it. */
    }
    size_t count = sb_json_member_count(*attrs);
    if (sb_json_get(*attrs, key)) {
        return sb_fail(error, key, "%s is given twice", key);
    }
    if (count >= SB_MOST_ATTRS) {
        return sb_fail_attr_count(count + 1, error);
    }
    sb_json *joined = sb_json_new(SB_JSON_OBJECT);
    bool added = true;
    for (size_t i = 0; i < count; i++) {
        added &= sb_json_add(joined, sb_json_key_at(*attrs, i), sb_json_value_at(*attrs, i));
    }
    *attrs = joined;
    return (added && sb_json_add(joined, key, value)) || sb_fail_no_memory(error);
}

static bool set_member(const sb_json *value, const char *name, const sb_json **member,
                       sb_error *error) {
    if (*member) {
        return strcmp(name, "shape") == 0
                   ? sb_fail(error, name, "shape is given twice (size is another spelling of it)")
                   : sb_fail(error, name, "%s is given twice", name);
    }
    *member = value;
    return true;
}

static bool place(const char *key, const sb_json *value, size_t index, const char *const *names,
                  size_t count, const sb_json **members, sb_error *error) {
    if (index < count) {
        return set_member(value, names[index], &members[index], error);
    }
    size_t attrs = sb_member_index("attrs", names, count);
    return attrs < count && sb_any_attr(key)
               ? add_attr(key, value, &members[attrs], error)
               : fail_unknown(key, names, count, attrs < count, error);
}

bool sb_json_members(const sb_json *object, const char *const *names, size_t count,
                     const sb_json **members, sb_error *error) {
    for (size_t i = 0; i < count; i++) {
        members[i] = NULL;
    }
    return sb_json_more_members(object, names, count, members, error);
}

bool sb_json_more_members(const sb_json *object, const char *const *names, size_t count,
                          const sb_json **members, sb_error *error) {
    if (!sb_json_is(object, SB_JSON_OBJECT)) {
        return sb_fail_value(error, NULL, "a JSON object", object);
    }
    size_t placed = 0;
    /* Loose attributes wait for a second round, since they may come before "attrs". */
    for (int round = 0; placed < sb_json_member_count(object); round++) {
        for (size_t i = 0; i < sb_json_member_count(object); i++) {
            const char *key = sb_squeezed(sb_json_key_at(object, i), error);
            if (!key) {
                return false;
            }
            size_t index = sb_member_index(key, names, count);
            if ((index == count) != (round == 1)) {
                continue;
            }
            if (!place(key, sb_json_value_at(object, i), index, names, count, members, error)) {
                return false;
            }
            placed++;
        }
    }
    return true;
}
