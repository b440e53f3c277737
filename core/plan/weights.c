#include "core/plan/weights.h"

#include <inttypes.h>
#include <math.h>

#define VALUES_BETWEEN_LOOKS 16384

static bool check_weights(sb_draw *draw, sb_progress *progress, sb_error *error) {
    sb_weight_tally tally = {.field = draw->x ? "x" : "attrs.weights", .least = INFINITY};
    uint64_t count = draw->x ? draw->x_count : draw->weight_count;
    for (uint64_t i = 0; i < count; i++) {
        if (i % VALUES_BETWEEN_LOOKS == VALUES_BETWEEN_LOOKS - 1 && !sb_go_on(progress, error)) {
            return false;
        }
        double weight = sb_draw_weight(draw, i);
        if (!(weight >= 0 && isfinite(weight))) {
            return sb_fail(error, tally.field,
                           "each weight must be finite, and 0 or more; weight %" PRIu64 " is %s", i,
                           sb_real_text(weight).text);
        }
        tally.sum += weight;
        tally.positives += weight > 0;
        tally.least = weight > 0 ? SB_MIN(tally.least, weight) : tally.least;
    }
    if (!tally.positives || isinf(tally.sum)) {
        return sb_fail(error, tally.field, "the weights' sum must be finite and above 0; got %s",
                       sb_real_text(tally.sum).text);
    }
    return !draw->sampler->take_weights || draw->sampler->take_weights(draw, &tally, error);
}

static bool check_indices_fit(const sb_draw *draw, sb_error *error) {
    const sb_dtype *dtype = draw->dtype;
    return draw->values ||
           (sb_dtype_is_integer(dtype) && draw->integer[SB_N] - 1 <= sb_dtype_max(dtype)) ||
           sb_fail(error, "dtype",
                   "indices below %s do not come as %s; leave dtype out, or give cast",
                   sb_integer_text(draw->integer[SB_N]).text, dtype->name);
}

/* seedbed's own streams draw a randint below the sum. */
static bool check_whole_weights(const sb_draw *draw, sb_error *error) {
    double total = 0;
    for (size_t i = 0; i < draw->weight_count; i++) {
        double weight = draw->weights[i];
        if (weight < 0 || weight != floor(weight)) {
            return sb_fail(error, "attrs.weights",
                           "under engine %s each weight must be a whole number, 0 or more; got %s",
                           draw->engine->name, sb_real_text(weight).text);
        }
        total += weight;
    }
    return (total > 0 && total <= INT32_MAX) ||
           sb_fail(error, "attrs.weights", "the weights must sum to between 1 and %d; got %s",
                   INT32_MAX, sb_real_text(total).text);
}

bool sb_check_population(sb_draw *draw, sb_progress *progress, sb_error *error) {
    if (!(draw->sampler->takes & SB_TAKES_POPULATION)) {
        return !draw->weights || check_whole_weights(draw, error);
    }
    return check_indices_fit(draw, error) &&
           (!(draw->x || draw->weights) || check_weights(draw, progress, error));
}
