#include "api/input/bundle.h"

#include "api/formats/format.h"
#include "api/formats/safetensors.h"
#include "core/spelling.h"

#include <stdlib.h>
#include <string.h>

/* Matching can take a step per byte of a name and byte of a glob. */
#define MATCHING_LIMIT ((uint64_t)1 << 32)

#define BIT(id) (1U << SB_FIELD_##id)
#define AT_EVERY_LEVEL                                                                             \
    (BIT(OP) | BIT(ATTRS) | BIT(SHAPE) | BIT(LIKE) | BIT(DTYPE) | BIT(SEED) | BIT(SEED2) |         \
     BIT(SLICE) | BIT(ENGINE))

/* Reads the fields in `allowed`, and up to two more that are peculiar to the level. */
static bool read_level(const sb_json *object, unsigned allowed, const char *const extra_names[2],
                       sb_fields *fields, const sb_json *extras[2], sb_error *error) {
    const char *names[SB_FIELD_COUNT + 2];
    const sb_json *members[SB_FIELD_COUNT + 2];
    for (size_t i = 0; i < SB_COUNT_OF(names); i++) {
        names[i] = i >= SB_FIELD_COUNT   ? extra_names[i - SB_FIELD_COUNT]
                   : allowed & (1U << i) ? sb_field_names[i]
                                         : NULL;
    }
    bool read = sb_json_members(object, names, SB_COUNT_OF(names), members, error);
    fields->upload = NULL;
    memcpy(fields->values, members, sizeof fields->values);
    extras[0] = members[SB_FIELD_COUNT];
    extras[1] = members[SB_FIELD_COUNT + 1];
    const char *engine = sb_engine_philox.name;
    if (!read || !sb_json_word(members[SB_FIELD_ENGINE], "engine", &engine, error)) {
        return false;
    }
    if (!sb_spelled_as(engine, sb_engine_philox.name)) {
        return sb_fail_value(error, "engine", "philox in a bundle", members[SB_FIELD_ENGINE]);
    }
    return !members[SB_FIELD_ATTRS] || members[SB_FIELD_OP] ||
           sb_fail(error, "attrs", "attrs go with the op beside them, and there is none here");
}

/* Catches a misspelling even at a level that no tensor ends up using. */
static bool check_shared(const sb_fields *fields, sb_error *error) {
    if (fields->values[SB_FIELD_SEED2]) {
        return sb_fail(error, "seed2",
                       "a shared seed2 would give tensors the same values; each takes its own from "
                       "its name");
    }
    sb_decoded decoded;
    bool valid = sb_fields_decode(fields, &decoded, error);
    free(decoded.x_data);
    const sb_spec *request = &decoded.spec;
    if (!valid || (request->dtype && !sb_dtype_find(request->dtype, "dtype", error))) {
        return false;
    }
    const sb_op *op = request->op ? sb_op_find(request->op, error) : NULL;
    for (size_t i = 0; op && i < request->attr_count; i++) {
        if (!sb_op_attr_find(op, request->attrs[i].name)) {
            return sb_fail_unknown_attr(error, op, request->attrs[i].name);
        }
    }
    return op || !request->op;
}

static bool read_rule(const sb_json *object, sb_rule *rule, sb_error *error) {
    const sb_json *extras[2];
    if (!read_level(object, AT_EVERY_LEVEL, (const char *[]){"match", NULL}, &rule->fields, extras,
                    error)) {
        return false;
    }
    rule->glob = sb_json_string(extras[0]);
    rule->compiled = sb_glob_compile(rule->glob ? rule->glob : "");
    if (!rule->compiled) {
        return sb_fail_no_memory(error);
    }
    return rule->glob ? check_shared(&rule->fields, error)
                      : sb_fail_value(error, "match", "a glob, such as \"*.bias\"", extras[0]);
}

static bool read_rules(const sb_json *list, sb_bundle *bundle, sb_error *error) {
    if (list && !sb_json_is(list, SB_JSON_ARRAY)) {
        return sb_fail_value(error, "rules", "a list of objects", list);
    }
    bundle->rule_count = sb_json_item_count(list);
    bundle->rules = sb_arena_take(bundle->rule_count * sizeof(sb_rule));
    if (!bundle->rules) {
        return sb_fail_no_memory(error);
    }
    uint64_t glob_bytes = 0, name_bytes = 0;
    for (size_t i = 0; i < bundle->rule_count; i++) {
        if (!read_rule(sb_json_item(list, i), &bundle->rules[i], error)) {
            return sb_fail_within(error, "rules[%zu]", i);
        }
        glob_bytes += strlen(bundle->rules[i].glob) + 1;
    }
    for (size_t at = 0; at < sb_json_member_count(bundle->tensors); at++) {
        const char *name = sb_json_key_at(bundle->tensors, at);
        const sb_json *entry = sb_json_value_at(bundle->tensors, at);
        name_bytes += entry ? strlen(name) + 1 : 0;
    }
    return glob_bytes * name_bytes <= MATCHING_LIMIT ||
           sb_fail(error, "rules",
                   "the globs' bytes (%s) times the names' bytes (%s) exceed the limit of 2^32",
                   sb_whole_text(glob_bytes).text, sb_whole_text(name_bytes).text);
}

static bool take_metadata(sb_bundle *bundle, sb_error *error) {
    static const char field[] = "tensors." SB_SAFETENSORS_METADATA;
    const sb_json *metadata = sb_json_get(bundle->tensors, SB_SAFETENSORS_METADATA);
    bundle->metadata = sb_json_is(metadata, SB_JSON_NULL) ? NULL : metadata;
    bool valid = !bundle->metadata || sb_json_is(metadata, SB_JSON_OBJECT);
    for (size_t at = 0; at < sb_json_member_count(bundle->metadata); at++) {
        const sb_json *value = sb_json_value_at(bundle->metadata, at);
        valid &= sb_json_is(value, SB_JSON_STRING);
    }
    return valid || sb_fail_value(error, field, "an object of strings", metadata);
}

bool sb_is_bundle(const sb_json *request) {
    for (size_t at = 0; at < sb_json_member_count(request); at++) {
        const char *key = sb_json_key_at(request, at);
        if (sb_spelled_as(key, "tensors")) {
            return true;
        }
    }
    return false;
}

bool sb_bundle_read(const sb_json *request, sb_bundle *bundle, sb_error *error) {
    const sb_json *extras[2];
    if (!read_level(request, AT_EVERY_LEVEL | BIT(FORMAT), (const char *[]){"tensors", "rules"},
                    &bundle->shared, extras, error) ||
        !check_shared(&bundle->shared, error)) {
        return false;
    }
    bundle->tensors = extras[0];
    if (!sb_json_is(bundle->tensors, SB_JSON_OBJECT)) {
        return sb_fail_value(error, "tensors", "an object, such as {\"w\":{\"shape\":[2,3]}}",
                             bundle->tensors);
    }
    return take_metadata(bundle, error) && read_rules(extras[1], bundle, error);
}

/* attrs go with their op, and any way of giving a shape replaces the others. */
static void inherit(sb_fields *fields, const sb_fields *from) {
    const sb_json **own = fields->values;
    unsigned kept = own[SB_FIELD_OP] ? BIT(ATTRS) : 0;
    kept |=
        own[SB_FIELD_SHAPE] || own[SB_FIELD_LIKE] || own[SB_FIELD_X] ? BIT(SHAPE) | BIT(LIKE) : 0;
    for (size_t i = 0; i < SB_FIELD_COUNT; i++) {
        own[i] = own[i] || kept & (1U << i) ? own[i] : from->values[i];
    }
}

bool sb_bundle_fields(const sb_bundle *bundle, const char *name, const sb_json *entry,
                      sb_fields *fields, sb_error *error) {
    const sb_json *ignored[2];
    if (!read_level(entry, AT_EVERY_LEVEL | BIT(X), (const char *[]){"data_offsets", NULL}, fields,
                    ignored, error)) {
        return false;
    }
    for (size_t i = 0; i < bundle->rule_count; i++) {
        if (sb_glob_match(bundle->rules[i].compiled, name, strlen(name), &(sb_glob_search){0},
                          &(int64_t){INT64_MAX}) == SB_GLOB_MATCHES) {
            inherit(fields, &bundle->rules[i].fields);
            break;
        }
    }
    inherit(fields, &bundle->shared);
    fields->values[SB_FIELD_FORMAT] = NULL;
    fields->values[SB_FIELD_NAME] = sb_json_new_string(name);
    return fields->values[SB_FIELD_NAME] || sb_fail_no_memory(error);
}
