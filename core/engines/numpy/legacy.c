/* NumPy 2.5's RandomState over MT19937, which np.random.seed seeds, on x86-64 Linux. */
#include "core/distributions/polar.h"
#include "core/distributions/unit_doubles.h"
#include "core/engines/numpy/numpy.h"
#include "core/generators/mt19937.h"
#include "core/math/libm.h"

#include <math.h>

/* The most numbers in a list of seeds. */
#define LONGEST_KEY 4096

typedef struct {
    const sb_numpy_source *source;
    sb_mt19937 mt;
    sb_polar_spare spare;
} legacy_generator;

static sb_mt19937 *mt_of(void *generator) {
    return &((legacy_generator *)generator)->mt;
}

static void words32(void *generator, size_t count, uint32_t *words) {
    SB_KERNEL(sb_mt19937_words)(mt_of(generator), count, words);
}

/* The first of two words is the high half. */
static void words64(void *generator, size_t count, uint64_t *words) {
    words32(generator, 2 * count, (uint32_t *)words);
    for (size_t i = 0; i < count; i++) {
        words[i] = words[i] << 32 | words[i] >> 32;
    }
}

static void skip_words(void *generator, unsigned word_bits, uint64_t count) {
    sb_mt19937_skip(mt_of(generator), count * (word_bits / 32));
}

static void units(void *generator, size_t count, void *doubles) {
    words32(generator, 2 * count, doubles);
    SB_KERNEL(sb_unit_doubles)(SB_TOP_27_THEN_26, count, doubles);
}

static void normals(void *generator, size_t count, double *out) {
    sb_polar_source source = {.draw = units, .generator = generator, .keeps_rim = false};
    SB_KERNEL(sb_polar_f64)(&source, &((legacy_generator *)generator)->spare, count, out);
}

static void exponentials(void *generator, size_t count, double *out) {
    double rests[SB_TILE];
    units(generator, count, rests);
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        rests[i] = 1 - rests[i];
    }
    sb_log_each(count, rests, out);
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        out[i] = -out[i];
    }
}

static bool check_list(const sb_full_seed *list, sb_error *error) {
    if (list->count == 0 || list->count > LONGEST_KEY) {
        return sb_fail(error, "seed", "a list of seeds must have 1 to %d numbers; got %zu",
                       LONGEST_KEY, list->count);
    }
    for (size_t i = 0; i < list->count; i++) {
        if (list->entries[i].negative || sb_word_count(&list->entries[i]) > 1) {
            return sb_fail(error, "seed",
                           "np.random.seed takes a list of numbers from 0 to 4294967295, and "
                           "number %zu is not one",
                           i);
        }
    }
    return true;
}

static bool check_seeds(const sb_draw *draw, sb_error *error) {
    if (draw->full_seed.is_list) {
        return check_list(&draw->full_seed, error);
    }
    return draw->seed <= UINT32_MAX ||
           sb_fail(error, "seed",
                   "np.random.seed takes a seed from 0 to 4294967295; got %s. The numpy engine "
                   "takes 256 bits",
                   sb_integer_text(draw->seed).text);
}

static void seed_generator(void *state, const sb_draw *draw) {
    static const sb_numpy_source source = {words32, words64,      skip_words, units,
                                           normals, exponentials, true};
    legacy_generator *generator = state;
    generator->source = &source;
    generator->spare = (sb_polar_spare){draw->has_spare, draw->spare};
    if (draw->full_seed.is_list) {
        uint32_t key[LONGEST_KEY];
        for (size_t i = 0; i < draw->full_seed.count; i++) {
            key[i] = draw->full_seed.entries[i].words[0];
        }
        sb_mt19937_seed_with_key(&generator->mt, key, draw->full_seed.count);
    } else {
        sb_mt19937_seed(&generator->mt, (uint32_t)draw->seed);
    }
    sb_mt19937_skip(&generator->mt, draw->offset);
}

static sb_position tell(const void *state) {
    const legacy_generator *generator = state;
    return (sb_position){sb_mt19937_tell(&generator->mt), generator->spare.held,
                         generator->spare.value};
}

static uint64_t jump_work(const sb_draw *draw, uint64_t count) {
    bool jumps = draw->op->id != SB_OP_RANDINT || sb_numpy_randint_jumps(draw);
    return jumps ? sb_mt19937_skip_work(2 * count) : count;
}

static uint64_t skip_normals(sb_walk *walk, uint64_t count) {
    count = SB_MIN(count, SB_TILE);
    normals(walk->generator, count, NULL);
    return count;
}

static const sb_sampler samplers[] = {
    {
        .op = SB_OP_UNIFORM,
        .dtypes = SB_ONLY(FLOAT64),
        .default_dtype = SB_FLOAT64,
        .slice_cost = SB_SLICE_JUMP,
        .call = "np.random.uniform({low}, {high}, {shape})",
        .note = "np.random.rand is the defaults. high may lie below low.",
        .prepare = sb_check_finite_span,
        .next = sb_numpy_uniform_next,
        .skip = sb_numpy_uniform_skip,
        .skip_work = jump_work,
    },
    {SB_NUMPY_NORMAL_ROW(NORMAL, "np.random.normal({mean}, {std}, {shape})"), .skip = skip_normals,
     .note = "np.random.randn is the defaults."},
    {SB_NUMPY_NORMAL_ROW(LOG_NORMAL, "np.random.lognormal({mean}, {std}, {shape})"),
     .skip = skip_normals},
    {SB_NUMPY_EXPONENTIAL_ROW("np.random.exponential({scale}, {shape})"),
     .slice_cost = SB_SLICE_JUMP, .skip = sb_numpy_uniform_skip, .skip_work = jump_work},
    {SB_NUMPY_RANDINT_ROW("np.random.randint({low}, {high}, {shape}, dtype=np.{dtype})"),
     .skip_work = jump_work},
    {SB_NUMPY_PERMUTATION_ROW("np.random.permutation({n})")},
    {SB_NUMPY_CHOICE_ROW("np.random.choice({a}, {shape}, {replace}, {weights})"),
     .takes = SB_POPULATION_TAKES},
};

const sb_engine sb_engine_numpy_legacy = {
    .name = "numpy-legacy",
    .aliases = "np-legacy",
    .reference = "NumPy 2.5",
    .seeding = "np.random.seed({seed})",
    .quirks = "Also np.random.RandomState(seed). The seed, or each of a list, must be below 2^32. "
              "The second normal of a pair waits for the next normal or log_normal draw.",
    .stream_version = 1,
    .seed_forms = SB_SEED_LIST,
    .takes_after = true,
    .takes_offset = true,
    .takes_spare = true,
    .dtypes_count_bytes = true,
    .cast = &sb_cast_numpy,
    .samplers = samplers,
    .sampler_count = SB_COUNT_OF(samplers),
    .check_seeds = check_seeds,
    .generator_size = sizeof(legacy_generator),
    .seed_generator = seed_generator,
    .tell = tell,
};
