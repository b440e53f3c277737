#include "core/plan/x_values.h"

#include "core/engines/words.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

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

#define VALUES_BETWEEN_LOOKS 16384
#define MOST_WITNESSES 24

/* The first distinct probabilities, each with the word that philox will compare it with. */
typedef struct {
    double p[MOST_WITNESSES];
    uint32_t words[MOST_WITNESSES];
    size_t count;
    bool some_rise, some_fall; /* of the pairs: p rises with the word, or falls */
} witnesses;

/* Twelve independent values stand in the words' order, or its reverse, once in 240 million. */
#define FEWEST_WITNESSES 12

static bool needs_witnesses(const witnesses *seen) {
    return seen->count < MOST_WITNESSES && !(seen->some_rise && seen->some_fall);
}

static void add_witness(const sb_draw *draw, uint64_t flat, double p, witnesses *seen) {
    for (size_t i = 0; i < seen->count; i++) {
        if (seen->p[i] == p) {
            return;
        }
    }
    uint32_t block[4];
    sb_plane_block(draw, 0, flat / 4, block);
    uint32_t word = block[flat % 4];
    for (size_t i = 0; i < seen->count; i++) {
        *((p > seen->p[i]) == (word > seen->words[i]) ? &seen->some_rise : &seen->some_fall) = true;
    }
    seen->p[seen->count] = p;
    seen->words[seen->count++] = word;
}

static bool check_independent(const witnesses *seen, sb_error *error) {
    return seen->count < FEWEST_WITNESSES || (seen->some_rise && seen->some_fall) ||
           sb_fail(error, "x",
                   "x was drawn from the random words that bernoulli would compare it with, as by "
                   "uniform with the same seed, so the result would not be random; give this "
                   "request a name of its own, or another seed");
}

bool sb_check_x_values(const sb_plan *plan, sb_progress *progress, sb_error *error) {
    const sb_draw *draw = &plan->draw;
    if (!draw->x || !draw->x_count || (draw->sampler->takes & SB_TAKES_POPULATION)) {
        return true;
    }
    bool are_logits = draw->op->id == SB_OP_CATEGORICAL;
    bool are_weights = !(draw->op->traits & SB_X_GIVES_P), is_wide = draw->x_dtype->size == 8;
    const char *rule =
        are_weights ? "weight must be finite, and 0 or more" : "probability must lie in [0, 1]";
    bool has_words = sb_has_own_stream(draw->engine);
    double largest = are_weights ? DBL_MAX : 1;
    witnesses seen = {0};
    bool row_has_weight = false;
    for (uint64_t flat = 0, row_end = draw->row_length; flat < draw->x_count; flat++) {
        if (flat % VALUES_BETWEEN_LOOKS == 0 && !sb_go_on(progress, error)) {
            return false;
        }
        double value = is_wide ? ((const double *)draw->x)[flat] : ((const float *)draw->x)[flat];
        if (are_logits) {
            if (isnan(value)) {
                return fail_value(plan, flat, "logit must be a number", value, error);
            }
            continue;
        }
        if (!(value >= 0 && value <= largest)) {
            return fail_value(plan, flat, rule, value, error);
        }
        if (!are_weights) {
            /* 0 and 1 are certain whatever the word, and are what a mask leaves. */
            if (has_words && needs_witnesses(&seen) && value > 0 && value < 1) {
                add_witness(draw, flat, value, &seen);
            }
            continue;
        }
        row_has_weight |= value > 0;
        if (flat + 1 == row_end) {
            if (!row_has_weight) {
                return sb_fail(error, "x", "row %" PRIu64 " of x has no weight above 0",
                               flat / draw->row_length);
            }
            row_has_weight = false;
            row_end += draw->row_length;
        }
    }
    return check_independent(&seen, error);
}
