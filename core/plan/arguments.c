#include "core/plan/arguments.h"

#include "core/base/spelling.h"
#include "core/engines/engine.h"

#include <string.h>

static bool has_module(const sb_spec *spec) {
    return strchr(spec->op, '.') != NULL;
}

static bool fail_other_engine(const sb_spec *spec, const sb_draw *draw,
                              const sb_framework_call *call, sb_error *error) {
    int length = (int)strcspn(call->engines, " ");
    const char *engine = draw->engine->name;
    if (!sb_engine_dtypes(draw->engine, draw->release, draw->op)) {
        return sb_fail(error, "op", "engine %s has no %.80s; that call belongs to engine %.*s",
                       engine, spec->op, length, call->engines);
    }
    return sb_fail(error, "op",
                   "engine %s has no %.80s; for that call's numbers give engine %.*s, and for "
                   "those of engine %s use op %s",
                   engine, spec->op, length, call->engines, engine, draw->op->name);
}

/* An op's alias, such as randn, is good under any engine whose framework has no such call. */
static const sb_framework_call *call_elsewhere(const sb_spec *spec, const sb_draw *draw) {
    return sb_spelled_as(spec->op, draw->op->aliases)
               ? sb_sister_call_find(spec->op, draw->engine->name)
               : sb_framework_call_find(spec->op, NULL);
}

static bool find_call(const sb_spec *spec, sb_draw *draw, const sb_framework_call **call,
                      sb_error *error) {
    draw->op = sb_op_find(spec->op, error);
    if (!draw->op) {
        return false;
    }
    bool is_plain = sb_spelled_as(spec->op, draw->op->name);
    *call = is_plain && sb_has_own_stream(draw->engine)
                ? NULL
                : sb_framework_call_find(spec->op, draw->engine->name);
    const sb_framework_call *found = *call || is_plain ? *call : call_elsewhere(spec, draw);
    if (found && !found->arguments) {
        return sb_fail(error, "op", "engine %s does not offer %.*s.%s; %s%s", draw->engine->name,
                       (int)strcspn(found->modules, " "), found->modules, found->function,
                       *call ? "" : "under its own framework's engine, ", found->advice);
    }
    if (!found && !is_plain) { /* An alias means what the op's own name does. */
        *call = sb_framework_call_find(draw->op->name, draw->engine->name);
    }
    return !found || found == *call || fail_other_engine(spec, draw, found, error);
}

bool sb_arguments_check_call(const char *op, const sb_engine *engine, sb_error *error) {
    const sb_framework_call *call;
    return find_call(&(sb_spec){.op = op}, &(sb_draw){.engine = engine}, &call, error);
}

static bool call_has(const sb_framework_call *call, const sb_op_attr *attr) {
    for (const char *rest = call->arguments; *rest; rest += *rest == ' ') {
        char name[16] = "";
        size_t length = strcspn(rest, " ");
        memcpy(name, rest, SB_MIN(length, sizeof name - 1));
        if (sb_op_attr_find(&sb_ops[call->op], name) == attr) {
            return true;
        }
        rest += length;
    }
    bool is_population =
        (sb_ops[call->op].traits & SB_X_WEIGHS) && (attr->slot == SB_N || attr->slot == SB_VALUES);
    return is_population || attr->needs == SB_TAKES_STRIDED; /* which tells of the tensor */
}

static bool check_argument(const sb_spec *spec, const sb_op *op, const sb_framework_call *call,
                           const char *name, sb_error *error) {
    const sb_op_attr *attr = sb_op_attr_find(op, name);
    bool includes_b = call && call->includes_b;
    if (op->id == SB_OP_RANDINT && !includes_b && sb_spelled_as(name, "a b")) {
        return sb_fail(error, sb_attr_field(attr->name).text,
                       "a and b are the bounds of randint under engine python, where b is "
                       "included; here, give low and high, where high is not");
    }
    if (!attr || !call || !has_module(spec) ||
        (includes_b ? sb_spelled_as(name, call->arguments) : call_has(call, attr))) {
        return true;
    }
    return sb_fail(error, sb_attr_field(attr->name).text, "%.80s takes no %.80s; %s%s%s", spec->op,
                   name, call->advice ? call->advice : "op ", call->advice ? "" : op->name,
                   call->advice ? "" : " does");
}

static bool gives(const sb_spec *spec, const sb_op *op, const char *name) {
    const sb_op_attr *attr = sb_op_attr_find(op, name);
    for (size_t i = 0; i < spec->attr_count; i++) {
        if (sb_op_attr_find(op, spec->attrs[i].name) == attr) {
            return true;
        }
    }
    return spec->x && (op->traits & SB_X_GIVES_P);
}

static const sb_spec *written_out(const sb_spec *spec, const sb_framework_call *call,
                                  sb_arguments *room) {
    room->spec = *spec;
    room->spec.attrs = room->attrs;
    for (size_t i = 0; i < spec->attr_count; i++) {
        room->attrs[i] = spec->attrs[i];
        room->attrs[i].number.offset += call->includes_b && sb_spelled_as(spec->attrs[i].name, "b");
    }
    for (size_t i = 0; i < SB_MOST_CALL_DEFAULTS && call->defaults[i].name; i++) {
        if (!gives(spec, &sb_ops[call->op], call->defaults[i].name)) {
            room->attrs[room->spec.attr_count++] = (sb_spec_attr){
                .name = call->defaults[i].name, .number.value = call->defaults[i].value};
        }
    }
    if (has_module(spec) && !sb_spec_dtype(spec)) {
        room->spec.dtype = call->dtype;
    }
    return &room->spec;
}

const sb_spec *sb_arguments_read(const sb_spec *spec, sb_arguments *room, sb_draw *draw,
                                 sb_error *error) {
    const sb_framework_call *call;
    if (!find_call(spec, draw, &call, error)) {
        return NULL;
    }
    for (size_t i = 0; i < spec->attr_count; i++) {
        if (!check_argument(spec, draw->op, call, spec->attrs[i].name, error)) {
            return NULL;
        }
    }
    /* With more attributes than slots, one is unknown or given twice, and is refused later. */
    bool differs = call && (call->defaults->name || call->includes_b || call->dtype) &&
                   spec->attr_count <= SB_SLOT_COUNT;
    return differs ? written_out(spec, call, room) : spec;
}
