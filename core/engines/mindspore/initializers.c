#include "core/engines/mindspore/initializers.h"

#include "core/distributions/libstdcxx.h"
#include "core/engines/mindspore/erfc_inverse.h"
#include "core/generators/mt19937.h"
#include "core/generators/philox.h"
#include "core/math/libm.h"

#include <inttypes.h>
#include <math.h>

/* MindSpore writes it as 1.4142135f. */
#define ROOT_TWO 0x1.6a09e6p0

/* The seeds before the one asked for are replayed while the request is checked. */
#define MOST_INITIALIZERS 100000

typedef struct {
    uint64_t key;
    double low, span; /* of the values, or of the truncated normal's CDF */
    double mean, std;
} initializer;

/* After set_seed, each tensor takes np.random.randint(1, 2**63) from NumPy's legacy generator. */
static uint64_t nth_key(uint32_t seed, uint64_t index) {
    sb_mt19937 numpy;
    sb_mt19937_seed(&numpy, seed);
    uint64_t offset = 0;
    for (uint64_t drawn = 0; drawn <= index; drawn += offset != INT64_MAX) {
        uint64_t high = sb_mt19937_next(&numpy);
        offset = (high << 32 | sb_mt19937_next(&numpy)) & INT64_MAX;
    }
    return offset + 1;
}

static bool find_key(const sb_draw *draw, uint64_t *key, sb_error *error) {
    if (draw->key_path_count == 0) {
        *key = draw->seed;
        return true;
    }
    const sb_key_step *step = draw->key_path;
    if (draw->key_path_count > 1 || step->kind != SB_KEY_INITIALIZER) {
        return sb_fail(error, "key_path",
                       "mindspore takes one step, [{\"initializer\":k}]: the k-th tensor "
                       "initialised after set_seed, from 0");
    }
    if (step->index >= MOST_INITIALIZERS) {
        return sb_fail(error, "key_path", "initializer must be below the limit of %d; got %" PRIu64,
                       MOST_INITIALIZERS, step->index);
    }
    if (draw->seed > UINT32_MAX) {
        return sb_fail(error, "seed",
                       "with key_path the seed is that of set_seed, which takes 0 to 4294967295; "
                       "got %" PRIu64,
                       draw->seed);
    }
    *key = nth_key((uint32_t)draw->seed, step->index);
    return true;
}

/* The initializer classes have other defaults than the ops. */
static bool check_given(const sb_draw *draw, sb_slot slot, const char *name, const char *defaults,
                        sb_error *error) {
    return !draw->key_path_count || sb_attr_given(draw, slot) ||
           sb_fail(error, sb_attr_field(name).text,
                   "with an initializer step, %s needs the attribute %s; MindSpore's default is %s",
                   draw->op->name, name, defaults);
}

bool sb_mindspore_prepare_uniform(sb_draw *draw, sb_error *error) {
    initializer *init = SB_PARAMS(initializer, draw);
    init->low = sb_attr_f32(draw, SB_LOW);
    init->span = sb_attr_f32(draw, SB_HIGH) - init->low;
    const char *defaults = "low=-0.07 and high=0.07";
    return sb_check_finite_f32(draw, SB_LOW, SB_HIGH, error) && find_key(draw, &init->key, error) &&
           check_given(draw, SB_LOW, "low", defaults, error) &&
           check_given(draw, SB_HIGH, "high", defaults, error);
}

bool sb_mindspore_prepare_normal(sb_draw *draw, sb_error *error) {
    if (draw->key_path_count > 0 && draw->attr[SB_STD] < 0) {
        return sb_fail_attr(error, draw, SB_STD, "at least 0 for MindSpore's initializer classes");
    }
    initializer *init = SB_PARAMS(initializer, draw);
    init->mean = sb_attr_f32(draw, SB_MEAN);
    init->std = sb_attr_f32(draw, SB_STD);
    return sb_check_finite_f32(draw, SB_MEAN, SB_STD, error) && find_key(draw, &init->key, error) &&
           check_given(draw, SB_STD, "std", "std=0.01", error);
}

static double cdf(const initializer *init, double bound) {
    return sb_erfc(-((bound - init->mean) / init->std / ROOT_TWO)) / 2;
}

bool sb_mindspore_prepare_truncated(sb_draw *draw, sb_error *error) {
    if (sb_attr_f32(draw, SB_STD) <= 0) {
        return sb_fail_attr(error, draw, SB_STD, "above 0 as a float32");
    }
    if (!sb_mindspore_prepare_normal(draw, error)) {
        return false;
    }
    initializer *init = SB_PARAMS(initializer, draw);
    draw->mostly_scalar = true;
    init->low = cdf(init, sb_attr_f32(draw, SB_LOW));
    init->span = cdf(init, sb_attr_f32(draw, SB_HIGH)) - init->low;
    return true;
}

/* The key is also the upper half of the counter. Returns the number of words. */
static size_t draw_words(const initializer *init, const sb_quads *quads, uint32_t *words) {
    SB_KERNEL(sb_philox_words)(init->key, init->key, 0, quads, words);
    return 4 * quads->count;
}

void sb_mindspore_fill_uniform(const sb_draw *draw, const sb_quads *quads, void *out) {
    const initializer *init = SB_PARAMS(const initializer, draw);
    uint32_t words[SB_TILE];
    size_t count = draw_words(init, quads, words);
    SB_KERNEL(sb_mindspore_uniform)(init->low, init->span, words, count, out);
}

void sb_mindspore_fill_normal(const sb_draw *draw, const sb_quads *quads, void *out) {
    const initializer *init = SB_PARAMS(const initializer, draw);
    uint32_t words[SB_TILE];
    size_t count = draw_words(init, quads, words);
    SB_KERNEL(sb_mindspore_normal)(init->mean, init->std, words, count, out);
}

void sb_mindspore_fill_truncated(const sb_draw *draw, const sb_quads *quads, void *out) {
    const initializer *init = SB_PARAMS(const initializer, draw);
    uint32_t words[SB_TILE];
    size_t count = draw_words(init, quads, words);
    float *values = out;
    for (size_t i = 0; i < count; i++) {
        double p = init->low + words[i] * 0x1p-32 * init->span;
        double z = -sb_mindspore_erfc_inverse(2 * p) * ROOT_TWO;
        values[i] = (float)(init->mean + z * init->std);
    }
}
