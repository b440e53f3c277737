#include "core/plan/steps.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Values of this spread are almost never subnormal in float32. */
#define CLEAR_OF_SUBNORMALS 1e-27

static const sb_dtype *working_type(const sb_draw *draw) {
    return &sb_dtypes[draw->dtype->id == SB_FLOAT64 ? SB_FLOAT64 : SB_FLOAT32];
}

static bool is_subnormal(const sb_draw *draw, double value) {
    return fabs(value) < (draw->dtype->id == SB_FLOAT64 ? DBL_MIN : FLT_MIN);
}

static bool fail_step(sb_step step, const char *rule, const char *dtype, sb_error *error) {
    const char *name = sb_operation_names[step.operation];
    return sb_fail(error, name, "%s takes a number %s %s; got %s", name, rule, dtype,
                   sb_real_text(step.number).text);
}

static bool invert(const sb_draw *draw, sb_planned_step *step, sb_error *error) {
    const sb_arithmetic_rule *rule = &draw->engine->arithmetic;
    bool is_xla = rule->division == SB_INVERTS_AS_XLA;
    if (rule->division == SB_DIVIDES || !sb_release_in(draw->release, rule->division_releases) ||
        (is_xla && draw->count == 1)) {
        return true;
    }
    const sb_dtype *type = is_xla ? draw->dtype : working_type(draw);
    double inverse = sb_dtype_round(type, 1 / step->operand);
    if (!isfinite(inverse) || is_subnormal(draw, inverse)) {
        return fail_step(step->given, "whose reciprocal lies in the range of", type->name, error);
    }
    if (is_xla && type->id == SB_BFLOAT16) {
        return true;
    }
    double other = sb_dtype_round(type, 1 / step->given.number);
    if (!is_xla && inverse != other) {
        return sb_fail(error, "div",
                       "on a card PyTorch multiplies by the reciprocal, which its releases round "
                       "in two ways; write {\"mul\":%s} for the older way, or {\"mul\":%s}",
                       sb_real_text(inverse).text, sb_real_text(other).text);
    }
    int exponent;
    if (rule->division == SB_MAY_INVERT && fabs(frexp(inverse, &exponent)) != 0.5) {
        return sb_fail(error, "div",
                       "the quotient depends on the device that holds this noise; for that of a "
                       "card, write {\"mul\":%s}",
                       sb_real_text(inverse).text);
    }
    step->operation = SB_MUL;
    step->operand = inverse;
    return true;
}

static bool plan_step(const sb_draw *draw, sb_step given, sb_planned_step *step, sb_error *error) {
    const sb_arithmetic_rule *rule = &draw->engine->arithmetic;
    bool is_term = given.operation == SB_ADD || given.operation == SB_SUB;
    bool narrows =
        is_term ? rule->narrows_terms
                : rule->narrows_factors && sb_release_in(draw->release, rule->factor_releases);
    const sb_dtype *type = narrows ? draw->dtype : working_type(draw);
    bool revives = type->id == SB_FLOAT16 && draw->engine->cast->revives_tiny_halves;
    double operand =
        sb_dtype_round(type, revives ? sb_revived_for_float16((float)given.number) : given.number);
    if (!isfinite(operand)) {
        fail_step(given, "that is finite in", type->name, error);
        return false;
    }
    operand *= rule->flushes && is_subnormal(draw, operand) ? 0 : 1;
    *step = (sb_planned_step){given, is_term ? SB_ADD : given.operation,
                              given.operation == SB_SUB ? -operand : operand};
    return given.operation != SB_DIV ||
           (operand != 0 ? invert(draw, step, error)
                         : fail_step(given, "that is not 0 in", type->name, error));
}

/* `spread` is that of the values before the step, and becomes that after it. */
static bool check_clear_of_subnormals(const sb_planned_step *step, double *spread,
                                      sb_error *error) {
    double size = fabs(step->operand), before = *spread;
    *spread *= step->operation == SB_MUL ? size : step->operation == SB_DIV ? 1 / size : 1;
    const double sizes[] = {before, size, *spread};
    for (size_t i = 0; i < SB_COUNT_OF(sizes); i++) {
        if (sizes[i] != 0 && sizes[i] < CLEAR_OF_SUBNORMALS) {
            return sb_fail(error, sb_operation_names[step->given.operation],
                           "below 1e-27 in size this step can meet subnormals, which the framework "
                           "flushes to zero on some runs and keeps on others");
        }
    }
    return true;
}

bool sb_steps_resolve(const sb_spec *spec, sb_plan *plan, sb_error *error) {
    const sb_draw *draw = &plan->draw;
    if (!spec->then_count) {
        return true;
    }
    if (!sb_dtype_in(sb_draw_dtype(draw), SB_FLOATS)) {
        return sb_fail(error, "then", "then works on a draw in a real float dtype; this one is %s",
                       sb_draw_dtype(draw)->name);
    }
    plan->steps = malloc(spec->then_count * sizeof *plan->steps);
    if (!plan->steps) {
        return sb_fail_no_memory(error);
    }
    plan->step_count = spec->then_count;
    double spread = fabs(draw->op->id == SB_OP_UNIFORM ? draw->attr[SB_HIGH] - draw->attr[SB_LOW]
                                                       : draw->attr[SB_STD]);
    for (size_t i = 0; i < plan->step_count; i++) {
        if (!plan_step(draw, spec->then[i], &plan->steps[i], error) ||
            (draw->engine->arithmetic.may_flush &&
             !check_clear_of_subnormals(&plan->steps[i], &spread, error))) {
            return sb_fail_within(error, "then[%zu]", i);
        }
    }
    return true;
}
