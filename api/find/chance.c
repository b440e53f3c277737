#include "api/find/chance.h"

#include "core/base/shape.h"
#include "core/math/libm.h"

#include <math.h>

#define NEGLIGIBLE 1e-200
#define MOST_VALUES 1024

/* The greatest in the interval. */
static double density(sb_op_id op, double low, double high) {
    double nearest = low > 0 ? low : high < 0 ? -high : 0;
    switch (op) {
    case SB_OP_UNIFORM:
        return high >= 0 && low <= 1;
    case SB_OP_EXPONENTIAL:
        return high >= 0 && low < 50 ? sb_exp(-nearest) : 0;
    default:
        return nearest <= (op == SB_OP_NORMAL ? 9 : 2) ? 0.42 * sb_exp(-nearest * nearest / 2) : 0;
    }
}

static double chance_of_real(const sb_guess *guess, sb_seen seen) {
    double shift = 0, scale = 1;
    if (guess->is_scaled) {
        shift = guess->attrs[0];
        scale = guess->attrs[1] - (sb_guess_has_bounds(guess) ? shift : 0);
    }
    /* A framework's own draws may be as coarse near 0 as they are near 1. */
    double step = scale * sb_dtype_spacing(guess->dtype, 1);
    step = SB_MAX(step, sb_dtype_spacing(guess->cast ? guess->cast : guess->dtype, seen.value));
    double slack = SB_MAX(seen.slack, step / 2) / scale, value = (seen.value - shift) / scale;
    return 2 * slack * density(guess->source->op, value - slack, value + slack);
}

/* `index` values have been drawn before it. */
static double chance_of_integer(const sb_guess *guess, double value, uint64_t index) {
    if (sb_guess_is_mask(guess)) {
        return value == 1 ? guess->attrs[0] : value == 0 ? 1 - guess->attrs[0] : 0;
    }
    bool is_permutation = guess->source->op == SB_OP_PERMUTATION;
    double low = guess->attrs[0];
    double high = is_permutation ? (double)sb_shape_count(&guess->shape) : guess->attrs[1];
    double choices = high - low - (is_permutation ? (double)index : 0);
    return choices > 0 ? (value >= low && value < high) / choices : 0;
}

double sb_chance_of(const sb_clue *clue, const sb_guess *guess, uint64_t first, uint64_t end) {
    double chance = 1;
    for (uint64_t i = first; i < SB_MIN(end, MOST_VALUES) && chance > NEGLIGIBLE; i++) {
        sb_seen seen = sb_clue_at(clue, i);
        double own = !isfinite(seen.value) ? 0
                     : clue->is_integer    ? chance_of_integer(guess, seen.value, i)
                                           : chance_of_real(guess, seen);
        chance *= SB_MIN(own, 1);
    }
    return chance;
}
