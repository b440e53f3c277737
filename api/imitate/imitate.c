/* Each tensor's role gives it a fill. The request then says those fills as briefly as it can: a
 * rule for each role, a rule for each family of layers that differs from its role's usual fill, and
 * in a tensor's own entry whatever the rules leave wrong. */
#include "api/imitate/imitate.h"

#include "api/base/escape.h"
#include "api/bundle/selector.h"
#include "api/formats/safetensors.h"
#include "api/imitate/files.h"
#include "api/imitate/gguf.h"
#include "api/imitate/packed.h"
#include "api/imitate/roles.h"

/* More rules than these would not be read by a person. */
#define MOST_FAMILY_RULES 32
#define TRIES_BETWEEN_LOOKS 1024

typedef struct {
    sb_condition condition;
    sb_selector selector;
    const char *fill;
    bool used;
} rule;

typedef struct {
    const sb_stored_tensor *tensor;
    const char *fill; /* NULL until it has a role */
    bool states_fill; /* in its own entry */
} choice;

typedef struct {
    sb_model *model;
    sb_arena *arena;
    choice *choices, *choices_end; /* one for each tensor */
    rule *rules;                   /* one that selects all comes last, and is the top level */
    size_t rule_count, family_rule_count;
    uint64_t tries, glob_work;
} imitation;

static const char *type_of(const sb_stored_tensor *tensor) {
    return tensor->block ? tensor->block->name : tensor->dtype->name;
}

/* Reads the condition as a bundle will. */
static bool make_rule(const imitation *plan, sb_condition condition, const char *fill, rule *made) {
    *made = (rule){condition, .fill = fill};
    sb_json match = sb_json_of_text(condition.glob ? condition.glob : "");
    sb_json items[] = {sb_json_of_text("dtype"),
                       sb_json_of_text(condition.dtype ? condition.dtype : ""),
                       sb_json_of_text("rank"),
                       {.kind = SB_JSON_INTEGER, .integer = condition.rank}};
    sb_json when = {.kind = SB_JSON_OBJECT,
                    .size = (condition.dtype != NULL) + (condition.rank != SB_ANY_RANK),
                    .items = condition.dtype ? items : items + 2};
    return sb_selector_read(condition.glob ? &match : NULL, &when, &made->selector, plan->arena,
                            plan->model->error);
}

/* Returns false only if the work is stopped. */
static bool try_rule(imitation *plan, const rule *tried, const sb_stored_tensor *tensor,
                     bool *selects) {
    const sb_model *model = plan->model;
    sb_kinds kind = {(uint64_t)1 << tensor->shape.rank, sb_type_bit(tensor->dtype, tensor->block)};
    *selects = sb_kinds_meet(tried->selector.kinds, kind);
    return (++plan->tries % TRIES_BETWEEN_LOOKS || sb_model_go_on(model, 0)) &&
           (!*selects || !tried->selector.glob ||
            sb_glob_match(tried->selector.glob, tensor->name, selects, &plan->glob_work,
                          model->context->progress, model->error));
}

static bool has_tensor(imitation *plan, const char *glob, bool *has) {
    rule wanted;
    bool goes_on = make_rule(plan, (sb_condition){glob, NULL, SB_ANY_RANK}, NULL, &wanted);
    *has = false;
    for (const choice *each = plan->choices; goes_on && !*has && each < plan->choices_end; each++) {
        goes_on = try_rule(plan, &wanted, each->tensor, has);
    }
    return goes_on;
}

/* NULL for an empty table. */
static const char *commonest(const sb_table *table) {
    const sb_table_entry *best = table->first;
    for (const sb_table_entry *entry = best; entry; entry = entry->next) {
        best = entry->count > best->count ? entry : best;
    }
    return best ? best->key : NULL;
}

/* "layers.12.fc1.weight" is of the family "layers.*.fc1.weight". */
static const char *family_of(const char *name, char *family) {
    char *end = family;
    for (const char *at = name; *at;) {
        size_t digits = at == name || at[-1] == '.' ? strspn(at, "0123456789") : 0;
        bool is_number = digits > 0 && (at[digits] == '.' || !at[digits]);
        *end++ = (char)(is_number || strchr("?[\\", *at) ? '*' : *at);
        at += is_number ? digits : 1;
    }
    *end = '\0';
    return family;
}

/* The tensors of one role. A family's value is the fill of its first member. */
typedef struct {
    sb_table fills, families, mixed_families;
} casting;

static bool assign_role(imitation *plan, const sb_role *role, choice *chosen, casting *cast) {
    const sb_model *model = plan->model;
    chosen->fill = role->fill ? role->fill : role->fill_for(model, chosen->tensor);
    if (!chosen->fill) {
        return false;
    }
    const char *name = family_of(chosen->tensor->name, model->spare_name);
    const sb_table_entry *family = sb_table_add(&cast->families, name, chosen->fill, plan->arena);
    if (family && strcmp(family->value, chosen->fill) != 0) {
        sb_table_add(&cast->mixed_families, name, NULL, plan->arena);
    }
    sb_table_add(&cast->fills, chosen->fill, NULL, plan->arena);
    return sb_model_go_on(model, 0);
}

static bool add_family_rules(imitation *plan, const casting *cast, const char *usual) {
    bool goes_on = true;
    for (const sb_table_entry *family = cast->families.first;
         goes_on && family && plan->family_rule_count < MOST_FAMILY_RULES; family = family->next) {
        if (family->count > 1 && strcmp(family->value, usual) != 0 &&
            !sb_table_find(&cast->mixed_families, family->key)) {
            plan->family_rule_count++;
            goes_on = make_rule(plan, (sb_condition){family->key, NULL, SB_ANY_RANK}, family->value,
                                &plan->rules[plan->rule_count++]);
        }
        goes_on = goes_on && sb_model_go_on(plan->model, 0);
    }
    return goes_on;
}

static bool add_role(imitation *plan, const sb_role *role) {
    rule own;
    bool applies = true;
    if (!make_rule(plan, role->condition, NULL, &own) ||
        (role->only_beside && !has_tensor(plan, role->only_beside, &applies))) {
        return false;
    }
    casting cast = {0};
    for (choice *each = plan->choices; applies && each < plan->choices_end; each++) {
        bool selects;
        if (!each->fill && (!try_rule(plan, &own, each->tensor, &selects) ||
                            (selects && !assign_role(plan, role, each, &cast)))) {
            return false;
        }
    }
    own.fill = commonest(&cast.fills);
    if (own.fill) {
        if (!add_family_rules(plan, &cast, own.fill)) {
            return false;
        }
        plan->rules[plan->rule_count++] = own;
    }
    return true;
}

/* Tries the rules as a bundle will. */
static bool apply_rules(imitation *plan) {
    for (choice *each = plan->choices; each < plan->choices_end; each++) {
        bool selects = false;
        for (rule *tried = plan->rules; !selects; tried++) {
            if (!try_rule(plan, tried, each->tensor, &selects)) {
                return false;
            }
            tried->used |= selects;
            each->states_fill = selects && strcmp(tried->fill, each->fill) != 0;
        }
    }
    return true;
}

static bool is_top_level(const rule *candidate) {
    const sb_condition *condition = &candidate->condition;
    return !condition->glob && !condition->dtype && condition->rank == SB_ANY_RANK;
}

static void write_rule(const sb_model *model, const rule *written, sb_text *text) {
    const sb_condition *condition = &written->condition;
    bool has_rank = condition->rank != SB_ANY_RANK;
    sb_text_add(text, "{");
    if (condition->glob) {
        sb_text_add(text, "\"match\": ");
        sb_text_add_escaped_json_string(text, condition->glob);
        sb_text_add(text, ", ");
    }
    if (condition->dtype || has_rank) {
        const char *dtype =
            condition->dtype ? sb_model_text(model, "\"dtype\": \"%s\"", condition->dtype) : "";
        const char *rank = has_rank ? sb_model_text(model, "\"rank\": %d", condition->rank) : "";
        sb_text_add(text, sb_model_text(model, "\"when\": {%s%s%s}, ", dtype,
                                        *dtype && *rank ? ", " : "", rank));
    }
    sb_text_add(text, written->fill);
    sb_text_add(text, "}");
}

static void write_rules(const imitation *plan, sb_text *text) {
    const sb_model *model = plan->model;
    const rule *last = &plan->rules[plan->rule_count - 1];
    if (is_top_level(last)) {
        sb_text_add(text, sb_model_text(model, "  %s,\n", last->fill));
    }
    const char *separator = "\n    ";
    sb_text_add(text, "  \"rules\": [");
    for (const rule *each = plan->rules; each <= last; each++) {
        if (each->used && !is_top_level(each)) {
            sb_text_add(text, separator);
            write_rule(model, each, text);
            separator = ",\n    ";
        }
    }
    sb_text_add(text, "\n  ],\n");
}

static bool write_metadata(sb_model *model, sb_text *text) {
    /* Older releases of transformers refuse a file whose metadata names no format. */
    sb_table_add(&model->metadata, "format", "pt", model->context->arena);
    sb_text_add(text, "    \"" SB_SAFETENSORS_METADATA "\": {");
    for (const sb_table_entry *entry = model->metadata.first; entry; entry = entry->next) {
        sb_text_add_escaped_json_string(text, entry->key);
        sb_text_add(text, ": ");
        sb_text_add_escaped_json_string(text, entry->value);
        sb_text_add(text, entry->next ? ", " : "}");
        if (!sb_model_go_on(model, text->capacity)) {
            return false;
        }
    }
    return true;
}

static void write_tensor(const choice *chosen, const char *usual_dtype, sb_text *text) {
    const sb_stored_tensor *tensor = chosen->tensor;
    sb_text_add_escaped_json_string(text, tensor->name);
    sb_text_add(text, ": {\"shape\": ");
    sb_text_add(text, sb_shape_text(&tensor->shape).text);
    if (strcmp(type_of(tensor), usual_dtype) != 0) {
        sb_text_add(text, ", \"dtype\": ");
        sb_text_add_json_string(text, type_of(tensor));
    }
    if (chosen->states_fill) {
        sb_text_add(text, ", ");
        sb_text_add(text, chosen->fill);
    }
    sb_text_add(text, "}");
}

static bool write_request(const imitation *plan, const char *usual_dtype, sb_text *text) {
    sb_model *model = plan->model;
    sb_text_add(text,
                sb_model_text(model, "{\n  \"seed\": 0,\n  \"dtype\": \"%s\",\n", usual_dtype));
    if (!model->gguf) {
        sb_write_files_member(model, text);
    }
    write_rules(plan, text);
    bool goes_on = !model->gguf || sb_write_gguf_members(model, text);
    sb_text_add(text, "  \"tensors\": {\n");
    goes_on = goes_on && (model->gguf || write_metadata(model, text));
    for (const choice *each = plan->choices; goes_on && each < plan->choices_end; each++) {
        sb_text_add(text, model->gguf && each == plan->choices ? "    " : ",\n    ");
        write_tensor(each, usual_dtype, text);
        goes_on = sb_model_go_on(model, text->capacity);
    }
    sb_text_add(text, "\n  }\n}\n");
    return goes_on && (!text->failed || sb_fail_no_memory(model->error));
}

bool sb_imitate(sb_model *model, sb_text *request) {
    if (!model->tensors.count) {
        return sb_fail(model->error, NULL, "the model has no tensors");
    }
    if (model->copies_vocabulary && !model->gguf) {
        return sb_fail(model->error, NULL, "only a GGUF file has a vocabulary to copy");
    }
    const sb_role *roles = model->gguf ? sb_gguf_roles : sb_roles;
    size_t role_count = model->gguf ? sb_gguf_role_count : sb_role_count;
    imitation plan = {model, .arena = model->context->arena};
    plan.choices = plan.choices_end =
        sb_take(model->tensors.count * sizeof(choice), plan.arena, model->error);
    plan.rules = sb_take((role_count + MOST_FAMILY_RULES) * sizeof(rule), plan.arena, model->error);
    bool goes_on = plan.choices && plan.rules && sb_find_packed_bits(model);
    sb_table dtypes = {0};
    for (const sb_table_entry *entry = model->tensors.first; goes_on && entry;
         entry = entry->next) {
        const sb_stored_tensor *tensor = entry->value;
        *plan.choices_end++ = (choice){.tensor = tensor};
        sb_table_add(&dtypes, type_of(tensor), NULL, plan.arena);
        goes_on = sb_model_go_on(model, 0);
    }
    for (size_t i = 0; goes_on && i < role_count; i++) {
        goes_on = add_role(&plan, &roles[i]);
    }
    return goes_on && apply_rules(&plan) && write_request(&plan, commonest(&dtypes), request);
}
