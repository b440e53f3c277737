#include "api/input/steps.h"

#include "api/input/members.h"

static bool decode_step(const sb_json *object, void *item, const void *context, sb_arena *arena,
                        sb_error *error) {
    (void)context;
    const sb_json *members[SB_OPERATION_COUNT];
    if (!sb_json_members(object, sb_operation_names, SB_OPERATION_COUNT, members, arena, error)) {
        return false;
    }
    if (sb_json_member_count(object) != 1) {
        return sb_fail_value(error, NULL, "one operation a step, as in [{\"mul\":2},{\"sub\":1}]",
                             object);
    }
    size_t operation = 0;
    while (operation + 1 < SB_OPERATION_COUNT && !members[operation]) {
        operation++;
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
