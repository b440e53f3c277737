#include "api/bundle/request.h"

#include "api/formats/safetensors.h"
#include "api/input/model_files.h"
#include "core/base/spelling.h"
#include "core/dtypes/blocks.h"

#include <stdlib.h>

#define BIT(id) SB_FIELD_BIT(id)
#define SHAREABLE (SB_ALL_FIELDS & ~(BIT(NAME) | BIT(X) | BIT(FORMAT)))
/* Those that place a generator, which all draws have in common. */
#define OF_GENERATOR                                                                               \
    (BIT(ENGINE) | BIT(VERSION) | BIT(SEED) | BIT(SEED2) | BIT(KEY_PATH) | BIT(DEVICE) |           \
     BIT(OFFSET) | BIT(SPARE) | BIT(AFTER))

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

static bool check_values(const sb_limits *limits, size_t count, sb_error *error) {
    error->status = SB_OK;
    return sb_check_limit(limits, &limits->json_values, count, NULL, error);
}

static bool read_level(const sb_json *object, sb_field_set allowed, const char *const *extra_names,
                       const sb_json **extras, sb_own_fields *own, sb_arena *arena,
                       sb_error *error) {
    if (!sb_fields_from_members(object, allowed, extra_names, extras, &own->fields, arena, error)) {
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
        (spec->dtype && !sb_block_find(spec->dtype) &&
         !sb_dtype_find(spec->dtype, "dtype", error)) ||
        !sb_check_is_no_block(spec->cast, "cast", error) ||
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
    if (!sb_json_is(bundle->listing, SB_JSON_ARRAY)) {
        return sb_fail_value(error, "draws",
                             "a list, such as [{\"name\":\"w\",\"op\":\"normal\",\"shape\":[2,3]}]",
                             bundle->listing);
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

static bool take_listing(const sb_json *tensors, const sb_json *draws, sb_bundle *bundle,
                         sb_error *error) {
    bundle->is_program = draws != NULL;
    bundle->listing = draws ? draws : tensors;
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

static bool list_entries(const sb_context *context, sb_bundle *bundle, sb_error *error) {
    const sb_json *listing = bundle->listing;
    size_t count = sb_json_member_count(listing) + sb_json_item_count(listing);
    bundle->entries = sb_take(count * sizeof(sb_entry), context->arena, error);
    for (size_t i = 0; bundle->entries && i < count; i++) {
        sb_entry entry = bundle->is_program ? (sb_entry){.object = sb_json_item(listing, i)}
                                            : (sb_entry){.object = sb_json_value_at(listing, i),
                                                         .name = sb_json_key_at(listing, i)};
        if (!entry.name || strcmp(entry.name, SB_SAFETENSORS_METADATA) != 0) {
            bundle->entries[bundle->entry_count++] = entry;
        } else if (!sb_json_is(entry.object, SB_JSON_NULL)) {
            bundle->metadata = entry.object;
        }
        if (i % 4096 == 0 && !sb_go_on_holding(context, context->arena->bytes, error)) {
            return false;
        }
    }
    return bundle->entries != NULL;
}

static bool read_rule(const sb_context *context, sb_bundle *bundle, sb_rule *rule,
                      sb_error *error) {
    enum { MATCH, WHEN, OPTIONAL, COUNT };
    static const char *const names[] = {"match", "when", "optional", NULL};
    const sb_json *extras[COUNT];
    sb_arena *arena = context->arena;
    sb_own_fields own;
    bool is_optional = false;
    if (!check_values(context->limits, sb_json_count(rule->object, NULL), error) ||
        !read_level(rule->object, SHAREABLE, names, extras, &own, arena, error) ||
        !sb_fields_overlay(&own.fields, &rule->decoded, arena, error) ||
        !sb_json_truth(extras[OPTIONAL], "optional", &is_optional, arena, error)) {
        return false;
    }
    rule->needs_tensor = !is_optional;
    rule->given = own.given;
    rule->values = count_rechecked(&own.fields, ~0U);
    bundle->has_when |= extras[WHEN] != NULL;
    return check_one_generator(bundle, own.given, error) &&
           check_names(&rule->decoded.spec, error) &&
           sb_selector_read(extras[MATCH], extras[WHEN], &rule->selector, arena, error);
}

static bool read_rules(const sb_context *context, const sb_json *list, sb_bundle *bundle,
                       sb_error *error) {
    if (list && !sb_json_is(list, SB_JSON_ARRAY)) {
        return sb_fail_value(error, "rules", "a list of objects", list);
    }
    bundle->rule_count = sb_json_item_count(list);
    bundle->rules = sb_take(bundle->rule_count * sizeof(sb_rule), context->arena, error);
    for (size_t i = 0; bundle->rules && i < bundle->rule_count; i++) {
        if (!sb_go_on_holding(context, context->arena->bytes, error)) {
            return false;
        }
        bundle->rules[i] = (sb_rule){.object = sb_json_item(list, i), .decoded = bundle->top};
        if (!read_rule(context, bundle, &bundle->rules[i], error)) {
            return sb_fail_within(error, "rules[%zu]", i);
        }
    }
    return bundle->rules != NULL;
}

bool sb_bundle_read(const sb_context *context, const sb_json *request, sb_bundle *bundle,
                    sb_error *error) {
    enum { TENSORS, DRAWS, RULES, METADATA, FILES, COUNT };
    static const char *const names[] = {"tensors", "draws", "rules", "metadata", "files", NULL};
    const sb_json *extras[COUNT];
    sb_own_fields top;
    *bundle = (sb_bundle){0};
    if (!read_level(request, SHAREABLE | BIT(FORMAT), names, extras, &top, context->arena, error)) {
        return !sb_is_bundle(request) && sb_fail_if_model_file(request, error);
    }
    if (!check_values(context->limits, count_rechecked(&top.fields, ~0U), error) ||
        !sb_fields_decode(&top.fields, &bundle->top, context->arena, error) ||
        !check_names(&bundle->top.spec, error) ||
        !take_listing(extras[TENSORS], extras[DRAWS], bundle, error)) {
        return false;
    }
    bundle->format = bundle->top.format;
    bundle->gguf_metadata = extras[METADATA];
    bundle->files = extras[FILES];
    bundle->cast = bundle->top.spec.cast;
    bundle->top.format = bundle->top.spec.cast = NULL;
    bundle->top_values = count_rechecked(&top.fields, bundle->is_program ? ~BIT(AFTER) : ~0U);
    return read_rules(context, extras[RULES], bundle, error) &&
           list_entries(context, bundle, error);
}

bool sb_bundle_read_entry(const sb_bundle *bundle, const sb_entry *entry, sb_own_fields *own,
                          sb_arena *arena, sb_error *error) {
    const sb_json *object = entry->object, *extra;
    own->repeat = 1;
    if (!bundle->is_program) {
        static const char *const ignored[] = {"data_offsets", NULL};
        return read_level(object, SHAREABLE | BIT(X), ignored, &extra, own, arena, error);
    }
    static const char *const names[] = {"repeat", NULL};
    sb_int128 repeat = 1;
    if (!read_level(object, SHAREABLE | BIT(X) | BIT(NAME), names, &extra, own, arena, error) ||
        !check_one_generator(bundle, own->given, error) ||
        (extra && !sb_json_read_integer(extra, "repeat", 0, INT64_MAX, &repeat, error))) {
        return false;
    }
    own->repeat = (uint64_t)repeat;
    return repeat == 1 || !(own->given & BIT(NAME)) ||
           sb_fail(error, "repeat", "a draw with a name is one tensor, so it cannot repeat");
}

static void point_to_imitate(const sb_bundle *bundle, const sb_entry *entry, sb_error *error) {
    if (sb_json_get(bundle->listing, "weight_map")) {
        sb_fail_if_model_file(bundle->listing, error);
    } else if (strcmp(error->field, "dtype") == 0 && sb_json_get(entry->object, "data_offsets")) {
        sb_append(error->detail, sizeof error->detail,
                  ". From a real header, `seedbed imitate` makes rules that suit each tensor");
    }
}

/* A seed2 that the entry has only inherited is at fault where it stands. */
static bool locate_error(const sb_bundle *bundle, const sb_entry *entry, sb_error *error) {
    point_to_imitate(bundle, entry, error);
    if (strcmp(error->field, "seed2") == 0 && !sb_json_get(entry->object, "seed2")) {
        return entry->rule && (entry->rule->given & BIT(SEED2)) &&
               sb_fail_within(error, "rules[%td]", entry->rule - bundle->rules);
    }
    return bundle->is_program ? sb_fail_within(error, "draws[%td]", entry - bundle->entries)
                              : sb_fail_within(error, "tensors.%.200s", entry->name);
}

bool sb_bundle_visit(const sb_context *context, const sb_bundle *bundle, sb_entry_visitor *visit,
                     void *state, sb_error *error) {
    for (size_t i = 0; i < bundle->entry_count; i++) {
        sb_entry *entry = &bundle->entries[i];
        sb_arena passing = {0};
        sb_own_fields own;
        bool valid = check_values(context->limits, sb_json_count(entry->object, NULL), error) &&
                     sb_bundle_read_entry(bundle, entry, &own, &passing, error) &&
                     visit(state, entry, &own, &passing, error);
        context->arena->failed |= !sb_arena_free(&passing);
        if (!valid) {
            return locate_error(bundle, entry, error);
        }
        if (!sb_go_on_holding(context, context->arena->bytes, error)) {
            return false;
        }
    }
    return true;
}

bool sb_bundle_decode(const sb_bundle *bundle, const sb_entry *entry, const sb_own_fields *own,
                      sb_decoded *decoded, sb_arena *arena, sb_error *error) {
    *decoded = entry->rule ? entry->rule->decoded : bundle->top;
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
        spec->then_count = spec->patch_count = 0;
        spec->symmetric = false;
    }
    if (!sb_fields_overlay(&own->fields, decoded, arena, error)) {
        free(decoded->x_data);
        return false;
    }
    return true;
}
