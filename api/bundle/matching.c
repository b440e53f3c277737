#include "api/bundle/matching.h"

/* Two costs are products of a request's sizes. Matching can compare each byte of a name with each
 * byte of a glob, and core checks an inherited list again for each tensor. */
#define MOST_BYTE_PAIRS ((uint64_t)1 << 40)
#define MOST_INHERITED_VALUES ((uint64_t)1 << 29)

typedef struct {
    sb_bundle *bundle;
    sb_progress *progress;
    size_t needy_rules; /* those with `needs_tensor` */
    uint64_t work;
} matching;

static bool check_byte_pairs(const sb_bundle *bundle, sb_error *error) {
    size_t glob_bytes = 0, name_bytes = 0;
    for (size_t i = 0; i < bundle->rule_count; i++) {
        glob_bytes += sb_glob_length(bundle->rules[i].selector.glob) + 1;
    }
    for (size_t i = 0; glob_bytes && i < bundle->entry_count; i++) {
        name_bytes += bundle->entries[i].name ? strlen(bundle->entries[i].name) + 1 : 0;
    }
    return (sb_uint128)glob_bytes * name_bytes <= MOST_BYTE_PAIRS ||
           sb_fail(error, "rules",
                   "the globs' bytes (%zu) times the names' bytes (%zu) exceed the limit of 2^40; "
                   "give a tensor its own fields in place of its own rule",
                   glob_bytes, name_bytes);
}

static bool check_inherited(const sb_bundle *bundle, sb_error *error) {
    uint64_t values = 0;
    for (size_t i = 0; i < bundle->entry_count; i++) {
        const sb_rule *rule = bundle->entries[i].rule;
        values += bundle->top_values + (rule ? rule->values : 0);
    }
    return values <= MOST_INHERITED_VALUES ||
           sb_fail(error, NULL,
                   "each tensor checks the lists that it inherits, and their %s values in all "
                   "exceed the limit of 2^29; shorten the shared lists, or split the bundle",
                   sb_integer_text(values).text);
}

static bool name_draw(void *state, sb_entry *entry, const sb_own_fields *own, sb_arena *arena,
                      sb_error *error) {
    (void)state, (void)arena, (void)error;
    entry->name = sb_json_string(own->fields.values[SB_FIELD_NAME]);
    return true;
}

/* It goes on past the entry's rule, for those that no tensor has fitted yet. A rule that fits and
 * is never taken is no mistake: users override an imitation's rules by putting their own first. */
static bool find_rule(void *state, sb_entry *entry, const sb_own_fields *own, sb_arena *arena,
                      sb_error *error) {
    matching *search = state;
    const sb_bundle *bundle = search->bundle;
    sb_kinds kind = {UINT64_MAX, UINT64_MAX};
    sb_decoded decoded;
    if (entry->name && bundle->has_when &&
        !(sb_bundle_decode(bundle, entry, own, &decoded, arena, error) &&
          sb_kind_of(&decoded, &kind, error))) {
        return false;
    }
    for (size_t i = 0;
         entry->name && i < bundle->rule_count && (!entry->rule || search->needy_rules); i++) {
        sb_rule *rule = &bundle->rules[i];
        bool fits =
            (!entry->rule || rule->needs_tensor) && sb_kinds_meet(rule->selector.kinds, kind);
        if (fits && rule->selector.glob &&
            !sb_glob_match(rule->selector.glob, entry->name, &fits, &search->work, search->progress,
                           error)) {
            return false;
        }
        if (fits) {
            search->needy_rules -= rule->needs_tensor;
            rule->needs_tensor = false;
            entry->rule = entry->rule ? entry->rule : rule;
        }
    }
    return true;
}

bool sb_match_rules(const sb_context *context, sb_bundle *bundle, sb_error *error) {
    matching search = {.bundle = bundle, .progress = context->progress};
    for (size_t i = 0; i < bundle->rule_count; i++) {
        search.needy_rules += bundle->rules[i].needs_tensor;
    }
    return (!bundle->is_program || sb_bundle_visit(context, bundle, name_draw, NULL, error)) &&
           check_byte_pairs(bundle, error) &&
           (!bundle->rule_count || sb_bundle_visit(context, bundle, find_rule, &search, error)) &&
           check_inherited(bundle, error);
}
