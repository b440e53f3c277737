/* `seedbed imitate`: a bundle request for a random checkpoint that is shaped like a real one.
 *
 * Each tensor's role gives it a fill. The request then says those fills as briefly as it can: a
 * rule for each role, a rule for each family of layers that differs from its role's usual fill, and
 * in a tensor's own entry whatever the rules leave wrong. */
#include "api/base/escape.h"
#include "api/base/text.h"
#include "api/formats/safetensors.h"
#include "server/cli/commands.h"
#include "api/imitate/packed.h"
#include "api/imitate/roles.h"
#include "server/config/flags.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* More rules than these would not be read by a person. */
#define MOST_FAMILY_RULES 32

static const sb_usage usage = {
    .synopsis = "imitate MODEL",
    .about =
        "Prints a bundle request with the model's names, shapes and dtypes, and rules under\n"
        "which it runs. MODEL is a .safetensors file, its header as JSON, an index of shards,\n"
        "a folder, or - (standard input). Of the weights, only headers are read.\n\n"
        "  seedbed imitate real/model.safetensors > model.json\n"
        "  seedbed get @model.json -o model.safetensors\n",
    .most_operands = 1,
};

typedef struct {
    sb_selector selector;
    const char *fill;
    bool used;
} rule;

typedef struct {
    const sb_role *role;
    const char *fill;
    bool states_fill; /* in its own entry */
} choice;

typedef struct {
    sb_model model;
    choice *choices; /* one for each tensor */
    rule *rules;     /* one that selects all comes last, and is the top level */
    size_t rule_count, family_rule_count;
} imitation;

static bool has_tensor(const sb_model *model, const char *glob) {
    sb_selector selector = {glob, NULL, SB_ANY_RANK};
    for (size_t i = 0; i < model->count; i++) {
        if (sb_selects(&selector, &model->tensors[i])) {
            return true;
        }
    }
    return false;
}

static void assign_role(imitation *plan, const sb_role *role) {
    const sb_model *model = &plan->model;
    if (role->only_beside && !has_tensor(model, role->only_beside)) {
        return;
    }
    for (size_t i = 0; i < model->count; i++) {
        const sb_model_tensor *tensor = &model->tensors[i];
        if (plan->choices[i].role || !sb_selects(&role->selector, tensor)) {
            continue;
        }
        plan->choices[i].role = role;
        plan->choices[i].fill = role->fill ? role->fill : role->fill_for(model, tensor);
    }
}

/* A tally is an object of counts. */
static void count_in(json_t *tally, const char *key) {
    json_int_t before = json_integer_value(json_object_get(tally, key));
    sb_table_set(tally, key, json_integer(before + 1));
}

/* NULL for an empty tally. */
static const char *commonest(json_t *tally) {
    const char *best = NULL, *key;
    json_int_t most = 0;
    json_t *count;
    json_object_foreach(tally, key, count) {
        if (json_integer_value(count) > most) {
            most = json_integer_value(count);
            best = key;
        }
    }
    return best ? sb_arena_text("%s", best) : NULL;
}

/* "layers.12.fc1.weight" is of the family "layers.*.fc1.weight". */
static const char *family_of(const char *name) {
    char *family = (char *)sb_arena_text("%s", name), *end = family;
    for (const char *at = name; *at;) {
        size_t digits = at == name || at[-1] == '.' ? strspn(at, "0123456789") : 0;
        bool is_number = digits > 0 && (at[digits] == '.' || !at[digits]);
        *end++ = (char)(is_number || strchr("?[\\", *at) ? '*' : *at);
        at += is_number ? digits : 1;
    }
    *end = '\0';
    return family;
}

static void add_rules(imitation *plan, const sb_role *role) {
    json_t *fills = json_object(), *families = json_object();
    for (size_t i = 0; i < plan->model.count; i++) {
        if (plan->choices[i].role == role) {
            const char *family = family_of(plan->model.tensors[i].name);
            if (!json_object_get(families, family)) {
                sb_table_set(families, family, json_object());
            }
            count_in(json_object_get(families, family), plan->choices[i].fill);
            count_in(fills, plan->choices[i].fill);
        }
    }
    const char *usual = commonest(fills), *family;
    json_t *tally;
    json_object_foreach(families, family, tally) {
        const char *fill = commonest(tally);
        if (json_object_size(tally) == 1 && json_integer_value(json_object_get(tally, fill)) > 1 &&
            strcmp(fill, usual) != 0 && plan->family_rule_count < MOST_FAMILY_RULES) {
            plan->rules[plan->rule_count++] =
                (rule){{sb_arena_text("%s", family), NULL, SB_ANY_RANK}, .fill = fill};
            plan->family_rule_count++;
        }
    }
    if (usual) {
        plan->rules[plan->rule_count++] = (rule){role->selector, .fill = usual};
    }
    json_decref(fills);
    json_decref(families);
}

/* Tries the rules as a bundle will. */
static void apply_rules(imitation *plan) {
    for (size_t i = 0; i < plan->model.count; i++) {
        rule *first = plan->rules;
        while (!sb_selects(&first->selector, &plan->model.tensors[i])) {
            first++;
        }
        first->used = true;
        plan->choices[i].states_fill = strcmp(first->fill, plan->choices[i].fill) != 0;
    }
}

static bool is_top_level(const rule *candidate) {
    const sb_selector *selector = &candidate->selector;
    return !selector->glob && !selector->dtype && selector->rank == SB_ANY_RANK;
}

static void write_rule(const rule *written, sb_text *text) {
    const sb_selector *selector = &written->selector;
    bool has_rank = selector->rank != SB_ANY_RANK;
    sb_text_add(text, "{");
    if (selector->glob) {
        sb_text_add(text, "\"match\": ");
        sb_text_add_escaped_json_string(text, selector->glob);
        sb_text_add(text, ", ");
    }
    if (selector->dtype || has_rank) {
        const char *dtype =
            selector->dtype ? sb_arena_text("\"dtype\": \"%s\"", selector->dtype) : "";
        const char *rank = has_rank ? sb_arena_text("\"rank\": %d", selector->rank) : "";
        sb_text_add(
            text, sb_arena_text("\"when\": {%s%s%s}, ", dtype, *dtype && *rank ? ", " : "", rank));
    }
    sb_text_add(text, written->fill);
    sb_text_add(text, "}");
}

static void write_rules(const imitation *plan, sb_text *text) {
    const rule *last = &plan->rules[plan->rule_count - 1];
    if (is_top_level(last)) {
        sb_text_add(text, sb_arena_text("  %s,\n", last->fill));
    }
    const char *separator = "\n    ";
    sb_text_add(text, "  \"rules\": [");
    for (const rule *each = plan->rules; each <= last; each++) {
        if (each->used && !is_top_level(each)) {
            sb_text_add(text, separator);
            write_rule(each, text);
            separator = ",\n    ";
        }
    }
    sb_text_add(text, "\n  ],\n");
}

/* Older releases of transformers refuse a file whose metadata names no format. */
static void write_metadata(json_t *metadata, sb_text *text) {
    if (!json_object_get(metadata, "format")) {
        sb_table_set(metadata, "format", json_string("pt"));
    }
    const char *separator = "    \"" SB_SAFETENSORS_METADATA "\": {", *key;
    json_t *value;
    json_object_foreach(metadata, key, value) {
        sb_text_add(text, separator);
        sb_text_add_escaped_json_string(text, key);
        sb_text_add(text, ": ");
        sb_text_add_escaped_json_string(text, json_string_value(value));
        separator = ", ";
    }
    sb_text_add(text, "}");
}

static void write_request(const imitation *plan, sb_text *text) {
    const sb_model *model = &plan->model;
    json_t *dtypes = json_object();
    for (size_t i = 0; i < model->count; i++) {
        count_in(dtypes, model->tensors[i].dtype->name);
    }
    const char *usual_dtype = commonest(dtypes);
    json_decref(dtypes);
    sb_text_add(text, sb_arena_text("{\n  \"seed\": 0,\n  \"dtype\": \"%s\",\n", usual_dtype));
    write_rules(plan, text);
    sb_text_add(text, "  \"tensors\": {\n");
    write_metadata(model->metadata, text);
    for (size_t i = 0; i < model->count; i++) {
        const sb_model_tensor *tensor = &model->tensors[i];
        sb_text_add(text, ",\n    ");
        sb_text_add_escaped_json_string(text, tensor->name);
        sb_text_add(text, ": {\"shape\": ");
        sb_text_add(text, sb_shape_text(&tensor->shape).text);
        if (strcmp(tensor->dtype->name, usual_dtype) != 0) {
            sb_text_add(text, sb_arena_text(", \"dtype\": \"%s\"", tensor->dtype->name));
        }
        if (plan->choices[i].states_fill) {
            sb_text_add(text, ", ");
            sb_text_add(text, plan->choices[i].fill);
        }
        sb_text_add(text, "}");
    }
    sb_text_add(text, "\n  }\n}\n");
}

int sb_imitate_main(int argc, char **argv) {
    if (sb_flags_parse(&usage, argc, argv) == 0) {
        sb_quit(SB_EXIT_USAGE, "imitate needs a model, such as model.safetensors or its folder; "
                               "see seedbed imitate --help");
    }
    imitation plan = {.model = sb_model_read(argv[1])};
    plan.model.packed_bits = sb_packed_bits(&plan.model);
    plan.choices = sb_or_quit(calloc(plan.model.count, sizeof *plan.choices));
    plan.rules = sb_or_quit(calloc(sb_role_count + MOST_FAMILY_RULES, sizeof *plan.rules));
    for (size_t i = 0; i < sb_role_count; i++) {
        assign_role(&plan, &sb_roles[i]);
        add_rules(&plan, &sb_roles[i]);
    }
    apply_rules(&plan);
    sb_text text = {0};
    write_request(&plan, &text);
    sb_need_memory(!text.failed);
    if (fwrite(text.data, 1, text.size, stdout) < text.size || fflush(stdout) != 0) {
        sb_quit(EXIT_FAILURE, "cannot write the request: %s", strerror(errno));
    }
    free(text.data);
    free(plan.choices);
    free(plan.rules);
    sb_model_free(&plan.model);
    return EXIT_SUCCESS;
}
