/* choice of both NumPy engines. */
#include "core/distributions/distinct.h"
#include "core/distributions/weighted.h"
#include "core/engines/numpy/numpy.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Generator shuffles the end of a population above this size, if it takes over a fiftieth. */
#define MOST_ALWAYS_BY_FLOYD 10000
#define FLOYD_RATIO 50

static bool shuffles_all(const sb_draw *draw) {
    return strcmp(draw->engine->name, "numpy-legacy") == 0 && !sb_draw_replaces(draw) &&
           !sb_draw_has_weights(draw);
}

static sb_weighing weighing_of(const sb_walk *walk) {
    return (sb_weighing){.units = sb_numpy_source_of(walk)->units};
}

static bool prepare_shuffle(sb_draw *draw, sb_error *error) {
    if (draw->is_empty && sb_population(draw) > 1) {
        return sb_fail(error, "shape",
                       "np.random.choice shuffles the whole population even to take none of it; "
                       "write that draw as a permutation");
    }
    draw->held_count = sb_population(draw);
    return sb_check_attr_range(draw, SB_N, 0, UINT32_MAX, error) && sb_shuffle_prepare(draw, error);
}

bool sb_numpy_choice_prepare(sb_draw *draw, sb_error *error) {
    draw->mostly_scalar = true;
    if (sb_draw_has_weights(draw)) {
        sb_weighted_prepare(draw);
        return sb_draw_replaces(draw) || draw->x || draw->weights ||
               sb_fail(error, "x",
                       "without replacement, the weights decide where the generator ends, and "
                       "after keeps no x; give weights, or that draw's offset from /v1/position");
    }
    if (shuffles_all(draw)) {
        return prepare_shuffle(draw, error);
    }
    if (sb_draw_replaces(draw)) {
        sb_numpy_plan_integers(draw, SB_MAX(sb_population(draw), 1), 64);
    } else {
        sb_distinct_prepare(draw);
    }
    return true;
}

bool sb_numpy_choice_take_weights(sb_draw *draw, const sb_weight_tally *tally, sb_error *error) {
    bool is_single = draw->x_dtype && draw->x_dtype->id == SB_FLOAT32;
    if (fabs(tally->sum - 1) > sqrt(is_single ? FLT_EPSILON : DBL_EPSILON)) {
        return sb_fail(error, tally->field,
                       "NumPy takes probabilities that sum to 1, so divide these by their sum, %s",
                       sb_real_text(tally->sum).text);
    }
    if (sb_draw_replaces(draw)) {
        return true;
    }
    sb_weighted_count_rounds(draw, tally);
    return tally->positives >= draw->count ||
           sb_fail(error, tally->field,
                   "%" PRIu64 " elements without replacement need as many weights above 0; there "
                   "are %" PRIu64,
                   draw->count, tally->positives);
}

/* Lemire's method, on the narrowest word that holds the bound. */
static uint64_t below(sb_walk *walk, uint64_t bound) {
    const sb_numpy_source *source = sb_numpy_source_of(walk);
    unsigned unused = bound - 1 <= UINT32_MAX ? 32 : 0;
    while (bound > 1) {
        uint32_t half = 0;
        uint64_t word = 0;
        if (unused) {
            source->words32(walk->generator, 1, &half);
        } else {
            source->words64(walk->generator, 1, &word);
        }
        sb_uint128 product = (sb_uint128)(word | (uint64_t)half << 32) * bound;
        uint64_t rest = (uint64_t)product >> unused;
        if (rest >= bound || rest >= ((UINT64_MAX >> unused) - (bound - 1)) % bound) {
            return (uint64_t)(product >> 64);
        }
    }
    return 0;
}

bool sb_numpy_choice_build(sb_walk *walk) {
    const sb_draw *draw = walk->draw;
    if (sb_draw_has_weights(draw)) {
        return sb_weighted_build(walk, weighing_of(walk));
    }
    if (shuffles_all(draw)) {
        return sb_numpy_permutation_build(walk);
    }
    uint64_t n = sb_population(draw);
    bool takes_many = n > MOST_ALWAYS_BY_FLOYD && draw->count > n / FLOYD_RATIO;
    return sb_draw_replaces(draw) ||
           sb_distinct_build(walk, takes_many ? SB_SHUFFLED_END : SB_BY_FLOYD, below);
}

static void pick(sb_walk *walk, size_t count, uint64_t *indices) {
    if (sb_draw_has_weights(walk->draw)) {
        sb_weighted_pick(walk, weighing_of(walk), count, indices);
    } else if (sb_draw_replaces(walk->draw)) {
        sb_numpy_draw_integers(walk, &sb_dtypes[SB_UINT64], 0, count, indices);
    } else {
        for (size_t i = 0; i < count; i++) {
            indices[i] = ((const uint32_t *)walk->scratch)[walk->position + i];
        }
    }
}

void sb_numpy_choice_next(sb_walk *walk, size_t count, void *out) {
    if (sb_draw_replaces(walk->draw) || shuffles_all(walk->draw)) {
        sb_population_pick(walk, pick, count, out);
    } else {
        sb_population_next(walk, count, out);
    }
}

uint64_t sb_numpy_choice_skip(sb_walk *walk, uint64_t count) {
    if (sb_draw_replaces(walk->draw) && sb_draw_has_weights(walk->draw)) {
        sb_numpy_source_of(walk)->skip(walk->generator, 64, count);
    } else if (sb_draw_replaces(walk->draw)) {
        return sb_numpy_randint_skip(walk, count);
    }
    return count;
}
