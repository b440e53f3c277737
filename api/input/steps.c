#include "api/input/steps.h"

#include "api/input/members.h"

static bool decode_step(const sb_json *object, void *item, const void *context, sb_arena *arena,
                        sb_error *error) {
    (void)context;
    const sb_json *members[SB_OPERATION_COUNT];
    size_t operation;
    if (!sb_json_only_member(object, sb_operation_names, SB_OPERATION_COUNT,
                             "one operation a step, as in [{\"mul\":2},{\"sub\":1}]", members,
                             &operation, arena, error)) {
        return false;
    }
    sb_attr number = {0};
    if (!sb_json_number(members[operation], sb_operation_names[operation], &number, error)) {
        return false;
    }
    double value = number.offset ? number.value + (double)number.offset : number.value;
    *(sb_step *)item = (sb_step){(sb_operation)operation, value};
    return true;
}

bool sb_decode_steps(const sb_json *value, sb_spec *spec, sb_arena *arena, sb_error *error) {
    static const sb_list_kind kind = {"then", SB_MAX_STEPS, sizeof(sb_step), decode_step, NULL};
    spec->then = sb_json_each(value, &kind, &spec->then_count, arena, error);
    return spec->then != NULL;
}
