#include "core/op.h"

#include "core/spelling.h"

#define ATTR(name, slot, fallback)                                                                 \
    { name, SB_##slot, fallback, false }
#define REQUIRED(name, slot)                                                                       \
    { name, SB_##slot, 0, true }
#define NO_ATTRS                                                                                   \
    { 0 }

const sb_op sb_ops[SB_OP_COUNT] = {
#define SB_OP(id, name, aliases, summary, ...) {SB_OP_##id, name, aliases, summary, {__VA_ARGS__}},
#include "core/ops.def"
#undef SB_OP
};

const sb_op *sb_op_find(const char *spelling, sb_error *error) {
    for (const sb_op *op = sb_ops; spelling && op < sb_ops + SB_OP_COUNT; op++) {
        if (sb_spelled_as(spelling, op->name) || sb_spelled_as(spelling, op->aliases)) {
            return op;
        }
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

const char *sb_op_attr_alias(const sb_op_attr *attr) {
    static const char *const aliases[][2] = {{"low", "a"}, {"high", "b"}, {"std", "sigma"}};
    for (size_t i = 0; i < SB_COUNT_OF(aliases); i++) {
        if (sb_spelled_as(attr->name, aliases[i][0])) {
            return aliases[i][1];
        }
    }
    return "";
}

const sb_op_attr *sb_op_attr_find(const sb_op *op, const char *spelling) {
    for (const sb_op_attr *attr = op->attrs; attr->name; attr++) {
        if (sb_spelled_as(spelling, attr->name) ||
            sb_spelled_as(spelling, sb_op_attr_alias(attr))) {
            return attr;
        }
    }
    return NULL;
}
