/* The table of ops, and finding an op or an attribute by any of its spellings. */
#include "core/base/spelling.h"
#include "core/ops/calls.h"
#include "core/ops/rules.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define ATTR(presence, kind, slot, name, aliases, fallback)                                        \
    { name, aliases, slot, kind, presence, fallback, 0 }
#define DEFAULTED(kind, slot, ...) ATTR(SB_DEFAULTED, SB_ATTR_##kind, SB_##slot, __VA_ARGS__)
#define OPTIONAL(kind, slot, ...) ATTR(SB_OPTIONAL, SB_ATTR_##kind, SB_##slot, __VA_ARGS__)
#define REQUIRED(kind, slot, ...) ATTR(SB_REQUIRED, SB_ATTR_##kind, SB_##slot, __VA_ARGS__, NAN)

const sb_op sb_ops[SB_OP_COUNT] = {
#define SB_OP(op, its_name, its_aliases, its_summary, ...)                                         \
    {.id = SB_OP_##op,                                                                             \
     .name = (its_name),                                                                           \
     .aliases = (its_aliases),                                                                     \
     .summary = (its_summary),                                                                     \
     __VA_ARGS__},
#include "core/ops/ops.def"
#undef SB_OP
};

static const sb_op *op_named(const char *name) {
    for (const sb_op *op = sb_ops; op < sb_ops + SB_OP_COUNT; op++) {
        if (sb_spelled_as(name, op->name)) {
            return op;
        }
    }
    for (const sb_op *op = sb_ops; op < sb_ops + SB_OP_COUNT; op++) {
        if (sb_spelled_as(name, op->aliases)) {
            return op;
        }
    }
    const sb_framework_call *call = sb_framework_call_find(name, NULL);
    return call ? &sb_ops[call->op] : NULL;
}

const sb_op *sb_op_find(const char *spelling, sb_error *error) {
    const sb_op *op = spelling ? op_named(spelling) : NULL;
    if (op) {
        return op;
    }
    const char *last_dot = spelling ? strrchr(spelling, '.') : NULL;
    const sb_op *alike = last_dot ? op_named(last_dot + 1) : NULL;
    if (alike) {
        sb_fail(error, "op",
                "%.80s is not among the calls that /v1/engines lists, so its numbers may differ "
                "from those of op %s; if that op is meant, name it",
                spelling, alike->name);
        return NULL;
    }
    sb_choices choices = {.given = spelling ? spelling : ""};
    for (size_t i = 0; i < SB_OP_COUNT; i++) {
        sb_choices_add(&choices, sb_ops[i].name);
    }
    if (spelling) {
        sb_fail_choice(error, "op", "op", &choices);
    } else {
        sb_fail(error, "op", "op is required. Allowed: %s", choices.all.text);
    }
    return NULL;
}

bool sb_op_preset(const char *spelling, double *value) {
    const char *name = sb_without_module(spelling);
    *value = sb_spelled_as(name, "ones ones_like");
    return *value != 0 || sb_spelled_as(name, "zeros zeros_like");
}

const sb_op_attr *sb_op_attr_find(const sb_op *op, const char *spelling) {
    for (const sb_op_attr *attr = op->attrs; attr->name; attr++) {
        if (sb_spelled_as(spelling, attr->name) || sb_spelled_as(spelling, attr->aliases)) {
            return attr;
        }
    }
    return NULL;
}

bool sb_fail_unknown_attr(sb_error *error, const sb_op *op, const char *name) {
    sb_choices choices = {.given = name};
    for (const sb_op_attr *attr = op->attrs; attr->name; attr++) {
        sb_phrase others = choices.all;
        sb_choices_add(&choices, attr->name);
        if (attr->needs == SB_TAKES_STRIDED) {
            choices.all = others;
            sb_phrase_list(&choices.all, "and only under PyTorch on the CPU, strided");
        }
    }
    char noun[64];
    snprintf(noun, sizeof noun, "%s attribute", op->name);
    return sb_fail_choice(error, sb_attr_field(name).text, noun, &choices);
}
