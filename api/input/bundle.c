#include "api/input/bundle.h"

#include "api/formats/format.h"
#include "core/plan/attrs.h"
#include "core/spelling.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* Matching can take a step per byte of a name and byte of a glob. */
#define MATCHING_LIMIT ((uint64_t)1 << 32)

#define BIT(id) (1U << SB_FIELD_##id)
#define AT_EVERY_LEVEL                                                                             \
    (BIT(OP) | BIT(ATTRS) | BIT(SHAPE) | BIT(LIKE) | BIT(DTYPE) | BIT(SEED) | BIT(SEED2) |         \
     BIT(SLICE) | BIT(ENGINE))

/* Reads the fields in `allowed`, and up to two more that are peculiar to the level. */
static bool read_level(json_t *object, unsigned allowed, const char *const extra_names[2],
                       sb_fields *fields, json_t *extras[2], sb_error *error) {
    const char *names[SB_FIELD_COUNT + 2];
    json_t *members[SB_FIELD_COUNT + 2];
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
    const sb_request *request = &decoded.request;
    if (!valid || (request->dtype && !sb_dtype_find(request->dtype, "dtype", error))) {
        return false;
    }
    if (decoded.format && !sb_spelled_as(decoded.format, sb_format_safetensors.name)) {
        return sb_fail_value(error, "format", "safetensors in a bundle",
                             fields->values[SB_FIELD_FORMAT]);
    }
    const sb_op *op = request->op ? sb_op_find(request->op, error) : NULL;
    for (size_t i = 0; op && i < request->attr_count; i++) {
        if (!sb_op_attr_find(op, request->attrs[i].name)) {
            return sb_fail_unknown_attr(error, op, request->attrs[i].name);
        }
    }
    return op || !request->op;
}

static bool read_rule(json_t *object, sb_rule *rule, sb_error *error) {
    json_t *extras[2];
    if (!read_level(object, AT_EVERY_LEVEL, (const char *[]){"match", NULL}, &rule->fields, extras,
                    error)) {
        return false;
    }
    rule->glob = json_string_value(extras[0]);
    return rule->glob ? check_shared(&rule->fields, error)
                      : sb_fail_value(error, "match", "a glob, such as \"*.bias\"", extras[0]);
}

static bool read_rules(json_t *list, sb_bundle *bundle, sb_error *error) {
    if (list && !json_is_array(list)) {
        return sb_fail_value(error, "rules", "a list of objects", list);
    }
    bundle->rule_count = json_array_size(list);
    bundle->rules = sb_arena_take(bundle->rule_count * sizeof(sb_rule));
    if (!bundle->rules) {
        return sb_fail_no_memory(error);
    }
    uint64_t glob_bytes = 0, name_bytes = 0;
    for (size_t i = 0; i < bundle->rule_count; i++) {
        if (!read_rule(json_array_get(list, i), &bundle->rules[i], error)) {
            return sb_fail_within(error, "rules[%zu]", i);
        }
        glob_bytes += strlen(bundle->rules[i].glob) + 1;
    }
    const char *name;
    json_t *entry;
    json_object_foreach(bundle->tensors, name, entry) {
        name_bytes += strlen(name) + 1;
    }
    return glob_bytes * name_bytes <= MATCHING_LIMIT ||
           sb_fail(error, "rules",
                   "the globs' bytes (%s) times the names' bytes (%s) exceed the limit of 2^32",
                   sb_whole_text(glob_bytes).text, sb_whole_text(name_bytes).text);
}

static bool take_metadata(sb_bundle *bundle, sb_error *error) {
    static const char field[] = "tensors." SB_SAFETENSORS_METADATA;
    json_t *metadata = json_incref(json_object_get(bundle->tensors, SB_SAFETENSORS_METADATA));
    json_object_del(bundle->tensors, SB_SAFETENSORS_METADATA);
    bundle->metadata = json_is_null(metadata) ? NULL : metadata;
    bool valid = !bundle->metadata || json_is_object(metadata);
    const char *key;
    json_t *value;
    json_object_foreach(bundle->metadata, key, value) {
        valid &= json_is_string(value);
    }
    return valid || sb_fail_value(error, field, "an object of strings", metadata);
}

bool sb_is_bundle(json_t *request) {
    const char *key;
    json_t *value;
    json_object_foreach(request, key, value) {
        if (sb_spelled_as(key, "tensors")) {
            return true;
        }
    }
    return false;
}

bool sb_bundle_read(json_t *request, sb_bundle *bundle, sb_error *error) {
    json_t *extras[2];
    if (!read_level(request, AT_EVERY_LEVEL | BIT(FORMAT), (const char *[]){"tensors", "rules"},
                    &bundle->shared, extras, error) ||
        !check_shared(&bundle->shared, error)) {
        return false;
    }
    bundle->tensors = extras[0];
    if (!json_is_object(bundle->tensors)) {
        return sb_fail_value(error, "tensors", "an object, such as {\"w\":{\"shape\":[2,3]}}",
                             bundle->tensors);
    }
    return take_metadata(bundle, error) && read_rules(extras[1], bundle, error);
}

/* attrs go with their op, and any way of giving a shape replaces the others. */
static void inherit(sb_fields *fields, const sb_fields *from) {
    json_t **own = fields->values;
    unsigned kept = own[SB_FIELD_OP] ? BIT(ATTRS) : 0;
    kept |=
        own[SB_FIELD_SHAPE] || own[SB_FIELD_LIKE] || own[SB_FIELD_X] ? BIT(SHAPE) | BIT(LIKE) : 0;
    for (size_t i = 0; i < SB_FIELD_COUNT; i++) {
        own[i] = own[i] || kept & (1U << i) ? own[i] : from->values[i];
    }
}

bool sb_bundle_fields(const sb_bundle *bundle, const char *name, json_t *entry, sb_fields *fields,
                      sb_error *error) {
    json_t *ignored[2];
    if (!read_level(entry, AT_EVERY_LEVEL | BIT(X), (const char *[]){"data_offsets", NULL}, fields,
                    ignored, error)) {
        return false;
    }
    for (size_t i = 0; i < bundle->rule_count; i++) {
        if (fnmatch(bundle->rules[i].glob, name, 0) == 0) {
            inherit(fields, &bundle->rules[i].fields);
            break;
        }
    }
    inherit(fields, &bundle->shared);
    fields->values[SB_FIELD_NAME] = json_string(name);
    return fields->values[SB_FIELD_NAME] || sb_fail_no_memory(error);
}
