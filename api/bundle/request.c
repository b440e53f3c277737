#include "api/bundle/request.h"

#include "api/input/model_files.h"
#include "core/base/spelling.h"

#include <stdlib.h>

#define BIT(id) SB_FIELD_BIT(id)
#define SHAREABLE (SB_ALL_FIELDS & ~(BIT(NAME) | BIT(X) | BIT(FORMAT)))
/* Those that place a generator, which all draws have in common. */
#define OF_GENERATOR                                                                               \
    (BIT(ENGINE) | BIT(SEED) | BIT(SEED2) | BIT(KEY_PATH) | BIT(DEVICE) | BIT(OFFSET) |            \
     BIT(SPARE) | BIT(AFTER))

/* A decoded rule can take fifty times its text, so rules are kept that way only while there is
 * room. The others are decoded again for each of their tensors. They have few bytes for each value,
 * and survey.c limits the values that tensors inherit. */
#define ROOM_FOR_RULES (1 << 20)
#define ROOM_PER_BYTE 12

/* A string may be a list, such as "1,2,3". */
static size_t count_listed(const sb_json *value) {
    if (!value) {
        return 0;
    }
    size_t count = 1;
    for (const char *at = sb_json_string(value); at && (at = strchr(at, ',')); at++) {
        count++;
    }
    for (size_t i = 0; i < sb_json_item_count(value); i++) {
        count += count_listed(sb_json_item(value, i));
    }
    for (size_t i = 0; i < sb_json_member_count(value); i++) {
        count += count_listed(sb_json_value_at(value, i));
    }
    return count;
}

static size_t count_rechecked(const sb_fields *fields, sb_field_set which) {
    size_t count = 0;
    which &= ~(BIT(SHAPE) | BIT(LIKE) | BIT(SLICE)); /* whose size has a low limit */
    for (size_t i = 0; i < SB_FIELD_COUNT; i++) {
        count += which >> i & 1 ? count_listed(fields->values[i]) : 0;
    }
    return count;
}

static bool check_values(const sb_bundle *bundle, size_t count, sb_error *error) {
    error->status = SB_OK;
    return sb_check_limit(bundle->limits, &bundle->limits->json_values, count, NULL, error);
}

static bool read_level(const sb_json *object, sb_field_set allowed, const char *const *extra_names,
                       const sb_json **extras, sb_own_fields *own, sb_error *error) {
    if (!sb_fields_from_members(object, allowed, extra_names, extras, &own->fields, error)) {
        return false;
    }
    own->given = 0;
    for (size_t i = 0; i < SB_FIELD_COUNT; i++) {
        own->given |= own->fields.values[i] ? 1U << i : 0;
    }
    return (own->given & (BIT(ATTRS) | BIT(OP))) != BIT(ATTRS) ||
           sb_fail(error, "attrs", "attrs need an op at the same level; add \"op\" beside them");
}

static bool check_one_generator(const sb_bundle *bundle, sb_field_set given, sb_error *error) {
    if (!bundle->is_program || !(given & OF_GENERATOR)) {
        return true;
    }
    const char *field = sb_field_names[__builtin_ctz(given & OF_GENERATOR)];
    return sb_fail(error, field,
                   "draws share one generator, so %s stands at the top level; for several "
                   "generators, use tensors",
                   field);
}

/* Catches a misspelling even at a level that no tensor ends up using. */
static bool check_names(const sb_spec *spec, sb_error *error) {
    if (!sb_engine_find(spec->engine, error) ||
        (spec->dtype && !sb_dtype_find(spec->dtype, "dtype", error)) ||
        (spec->cast && !sb_dtype_find(spec->cast, "cast", error))) {
        return false;
    }
    const sb_op *op = spec->op ? sb_op_find(spec->op, error) : NULL;
    for (size_t i = 0; op && i < spec->attr_count; i++) {
        if (!sb_op_attr_find(op, spec->attrs[i].name)) {
            return sb_fail_unknown_attr(error, op, spec->attrs[i].name);
        }
    }
    return op || !spec->op;
}

bool sb_is_bundle(const sb_json *request) {
    for (size_t i = 0; i < sb_json_member_count(request); i++) {
        if (sb_spelled_as(sb_json_key_at(request, i), "tensors draws rules")) {
            return true;
        }
    }
    return false;
}

static bool check_program(const sb_bundle *bundle, sb_error *error) {
    if (!sb_json_is(bundle->entries, SB_JSON_ARRAY)) {
        return sb_fail_value(error, "draws",
                             "a list, such as [{\"name\":\"w\",\"op\":\"normal\",\"shape\":[2,3]}]",
                             bundle->entries);
    }
    const sb_engine *engine = sb_engine_find(bundle->top.spec.engine, error);
    sb_phrase able = {""};
    for (size_t i = 0; !engine->takes_after && i < sb_engine_count; i++) {
        if (sb_engines[i]->takes_after) {
            sb_phrase_list(&able, sb_engines[i]->name);
        }
    }
    return engine->takes_after ||
           sb_fail(error, "engine",
                   "draws follow a running generator, and engine %s has none; use tensors, or one "
                   "of the engines %s",
                   engine->name, able.text);
}

static bool take_entries(const sb_json *tensors, const sb_json *draws, sb_bundle *bundle,
                         sb_error *error) {
    bundle->is_program = draws != NULL;
    bundle->entries = draws ? draws : tensors;
    if (draws) {
        return tensors ? sb_fail(error, "draws", "a bundle has either tensors or draws, not both")
                       : check_program(bundle, error);
    }
    return sb_json_is(tensors, SB_JSON_OBJECT) ||
           sb_fail_value(error, "tensors",
                         "an object, such as {\"w\":{\"shape\":[2,3]}} (a list in program order is "
                         "called draws)",
                         tensors);
}

bool sb_bundle_read(const sb_limits *limits, const sb_json *request, sb_bundle *bundle,
                    sb_error *error) {
    enum { TENSORS, DRAWS, RULES, COUNT };
    static const char *const names[] = {"tensors", "draws", "rules", NULL};
    const sb_json *extras[COUNT];
    sb_own_fields top;
    *bundle = (sb_bundle){.limits = limits, .room_for_rules = ROOM_FOR_RULES};
    if (!read_level(request, SHAREABLE | BIT(FORMAT), names, extras, &top, error)) {
        return !sb_is_bundle(request) && sb_fail_if_model_file(request, error);
    }
    if (!check_values(bundle, count_rechecked(&top.fields, ~0U), error) ||
        !sb_fields_decode(&top.fields, &bundle->top, error) ||
        !check_names(&bundle->top.spec, error) ||
        !take_entries(extras[TENSORS], extras[DRAWS], bundle, error)) {
        return false;
    }
    bundle->format = bundle->top.format;
    bundle->cast = bundle->top.spec.cast;
    bundle->top.format = bundle->top.spec.cast = NULL;
    bundle->top_values = count_rechecked(&top.fields, bundle->is_program ? ~BIT(AFTER) : ~0U);

    bundle->rule_list = extras[RULES];
    if (bundle->rule_list && !sb_json_is(bundle->rule_list, SB_JSON_ARRAY)) {
        return sb_fail_value(error, "rules", "a list of objects", bundle->rule_list);
    }
    bundle->rules = sb_take(sb_json_item_count(bundle->rule_list) * sizeof(sb_rule), error);
    return bundle->rules != NULL;
}

enum { MATCH, WHEN, OPTIONAL, RULE_KEYS };

static bool decode_rule(const sb_bundle *bundle, const sb_json *object,
                        const sb_json *extras[RULE_KEYS], sb_own_fields *own, sb_decoded *decoded,
                        sb_error *error) {
    static const char *const names[] = {
        [MATCH] = "match", [WHEN] = "when", [OPTIONAL] = "optional", NULL};
    *decoded = bundle->top;
    return read_level(object, SHAREABLE, names, extras, own, error) &&
           sb_fields_overlay(&own->fields, decoded, error);
}

static bool check_rule(sb_bundle *bundle, sb_rule *rule, const sb_json *extras[RULE_KEYS],
                       sb_error *error) {
    sb_own_fields own;
    sb_decoded decoded;
    bool is_optional = false;
    if (!decode_rule(bundle, rule->object, extras, &own, &decoded, error) ||
        !sb_json_truth(extras[OPTIONAL], "optional", &is_optional, error)) {
        return false;
    }
    rule->needs_tensor = !is_optional;
    bundle->needy_rules += rule->needs_tensor;
    rule->given = own.given;
    rule->values = (uint32_t)SB_MIN(count_rechecked(&own.fields, ~0U), UINT32_MAX);
    bundle->glob_bytes += sb_json_string_length(extras[MATCH]) + 1;
    bundle->has_when |= extras[WHEN] != NULL;
    return check_one_generator(bundle, own.given, error) && check_names(&decoded.spec, error);
}

static bool read_rule(sb_bundle *bundle, sb_rule *rule, sb_error *error) {
    size_t bytes = 0, values = sb_json_count(rule->object, &bytes);
    const sb_json *extras[RULE_KEYS];
    sb_arena trial = {0}, *lasting = sb_arena_enter(&trial);
    bool valid = check_values(bundle, values, error) && check_rule(bundle, rule, extras, error);
    size_t decoded_bytes = sizeof(sb_decoded) + trial.bytes;
    sb_arena_enter(lasting);
    sb_arena_free(&trial);
    if (!valid || !sb_selector_read(extras[MATCH], extras[WHEN], &rule->selector, error)) {
        return false;
    }
    bundle->room_for_rules += ROOM_PER_BYTE * (bytes + 2 * values);
    if (decoded_bytes > bundle->room_for_rules) {
        return true;
    }
    bundle->room_for_rules -= decoded_bytes;
    sb_own_fields own;
    sb_decoded *decoded = sb_take(sizeof *decoded, error);
    rule->decoded = decoded;
    return decoded && decode_rule(bundle, rule->object, extras, &own, decoded, error);
}

bool sb_bundle_read_rule(sb_bundle *bundle, sb_error *error) {
    size_t index = bundle->rule_count++;
    bundle->rules[index] = (sb_rule){.object = sb_json_item(bundle->rule_list, index)};
    return read_rule(bundle, &bundle->rules[index], error) ||
           sb_fail_within(error, "rules[%zu]", index);
}

const sb_json *sb_entry_object(const sb_bundle *bundle, const sb_entry *entry) {
    size_t at = (size_t)(entry - bundle->all);
    return bundle->is_program ? sb_json_item(bundle->entries, at)
                              : sb_json_value_at(bundle->entries, at);
}

bool sb_bundle_read_entry(const sb_bundle *bundle, const sb_entry *entry, sb_own_fields *own,
                          sb_error *error) {
    const sb_json *object = sb_entry_object(bundle, entry), *extra;
    own->repeat = 1;
    if (!bundle->is_program) {
        static const char *const ignored[] = {"data_offsets", NULL};
        return read_level(object, SHAREABLE | BIT(X), ignored, &extra, own, error);
    }
    static const char *const names[] = {"repeat", NULL};
    sb_int128 repeat = 1;
    if (!read_level(object, SHAREABLE | BIT(X) | BIT(NAME), names, &extra, own, error) ||
        !check_one_generator(bundle, own->given, error) ||
        (extra && !sb_json_read_integer(extra, "repeat", 0, INT64_MAX, &repeat, error))) {
        return false;
    }
    own->repeat = (uint64_t)repeat;
    return repeat == 1 || !(own->given & BIT(NAME)) ||
           sb_fail(error, "repeat", "a draw with a name is one tensor, so it cannot repeat");
}

static bool inherit(const sb_bundle *bundle, const sb_entry *entry, sb_decoded *decoded,
                    sb_error *error) {
    const sb_rule *rule = entry->rule ? &bundle->rules[entry->rule - 1] : NULL;
    if (rule && !rule->decoded) {
        const sb_json *extras[RULE_KEYS];
        sb_own_fields own;
        return decode_rule(bundle, rule->object, extras, &own, decoded, error);
    }
    *decoded = rule ? *rule->decoded : bundle->top;
    return true;
}

bool sb_bundle_decode(const sb_bundle *bundle, const sb_entry *entry, const sb_own_fields *own,
                      sb_decoded *decoded, sb_error *error) {
    if (!inherit(bundle, entry, decoded, error)) {
        return false;
    }
    sb_spec *spec = &decoded->spec;
    decoded->name = entry->name;
    spec->repeat = own->repeat;
    if (entry->takes_cast) {
        spec->cast = bundle->cast;
    }
    /* Only the first draw that is made needs the top level's place, which can be a long list. */
    if (entry->follows || !own->repeat) {
        spec->after = NULL;
        spec->after_count = spec->offset = 0;
        spec->has_offset = spec->has_spare = false;
    }
    if (!entry->name) { /* What the top level does to results need not suit a draw that has none. */
        spec->slice = NULL;
        spec->transpose = NULL;
        spec->patch_count = 0;
        spec->symmetric = false;
    }
    if (!sb_fields_overlay(&own->fields, decoded, error)) {
        free(decoded->x_data);
        return false;
    }
    return true;
}
