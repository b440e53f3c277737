#include "core/plan/x_values.h"

#include "core/engines/engine.h"
#include "core/generators/philox.h"
#include "core/platform/fp_mode.h"

#include <float.h>
#include <inttypes.h>

static bool fail_value(const sb_plan *plan, uint64_t flat, const char *rule, double value,
                       sb_error *error) {
    sb_shape shape = sb_plan_x_shape(plan), index = shape;
    uint64_t rest = flat;
    for (int axis = shape.rank; axis-- > 0;) {
        index.dims[axis] = (int64_t)(rest % (uint64_t)shape.dims[axis]);
        rest /= (uint64_t)shape.dims[axis];
    }
    return sb_fail(error, "x", "each %s; x%s (flat index %" PRIu64 ") is %s", rule,
                   sb_shape_text(&index).text, flat, sb_real_text(value).text);
}

/* Twelve independent values stand in the words' order, or its reverse, once in 240 million. */
#define FEWEST_WITNESSES 12

static bool needs_witnesses(const sb_x_witnesses *seen) {
    return seen->count < SB_X_WITNESSES && !(seen->some_rise && seen->some_fall);
}

static void add_witness(const sb_draw *draw, uint64_t flat, double p, sb_x_witnesses *seen) {
    for (size_t i = 0; i < seen->count; i++) {
        if (seen->p[i] == p) {
            return;
        }
    }
    uint32_t block[4];
    sb_philox_block(draw->seed, draw->seed2, flat / 4, block);
    uint32_t word = block[flat % 4];
    for (size_t i = 0; i < seen->count; i++) {
        *((p > seen->p[i]) == (word > seen->words[i]) ? &seen->some_rise : &seen->some_fall) = true;
    }
    seen->p[seen->count] = p;
    seen->words[seen->count++] = word;
}

static bool check_independent(const sb_x_witnesses *seen, sb_error *error) {
    return seen->count < FEWEST_WITNESSES || (seen->some_rise && seen->some_fall) ||
           sb_fail(error, "x",
                   "x was drawn from the random words that bernoulli would compare it with, as by "
                   "uniform with the same seed, so the result would not be random; give this "
                   "request a name of its own, or another seed");
}

static bool check_until(const sb_plan *plan, sb_x_check *check, uint64_t end, sb_error *error) {
    const sb_draw *draw = &plan->draw;
    bool are_weights = !(draw->op->traits & SB_X_GIVES_P), is_wide = draw->x_dtype->size == 8;
    const char *rule =
        are_weights ? "weight must be finite, and 0 or more" : "probability must lie in [0, 1]";
    bool is_philox = draw->engine == &sb_engine_philox;
    double largest = are_weights ? DBL_MAX : 1;
    uint64_t row_end = (check->checked / draw->row_length + 1) * draw->row_length;
    for (uint64_t flat = check->checked; flat < end; flat++) {
        double value = is_wide ? ((const double *)draw->x)[flat] : ((const float *)draw->x)[flat];
        if (!(value >= 0 && value <= largest)) {
            return fail_value(plan, flat, rule, value, error);
        }
        if (!are_weights) {
            /* 0 and 1 are certain whatever the word, and are what a mask leaves. */
            if (is_philox && needs_witnesses(&check->witnesses) && value > 0 && value < 1) {
                add_witness(draw, flat, value, &check->witnesses);
            }
            continue;
        }
        check->row_has_weight |= value > 0;
        if (flat + 1 == row_end) {
            if (!check->row_has_weight) {
                return sb_fail(error, "x", "row %" PRIu64 " of x has no weight above 0",
                               flat / draw->row_length);
            }
            check->row_has_weight = false;
            row_end += draw->row_length;
        }
    }
    check->checked = end;
    return end < draw->x_count || check_independent(&check->witnesses, error);
}

bool sb_check_x_values(const sb_plan *plan, sb_x_check *check, uint64_t most, sb_error *error) {
    uint64_t count = SB_MIN(most, plan->draw.x_count - check->checked);
    if (!count) {
        return true;
    }
    femode_t callers = sb_fp_mode_enter();
    bool valid = check_until(plan, check, check->checked + count, error);
    sb_fp_mode_leave(&callers);
    return valid;
}
