/* NumPy 2.5's Generator over PCG64, as np.random.default_rng makes it, on x86-64 Linux. */
#include "core/distributions/unit_doubles.h"
#include "core/distributions/ziggurat.h"
#include "core/engines/key_path.h"
#include "core/engines/numpy/numpy.h"
#include "core/engines/numpy/transforms.h"
#include "core/generators/seed_sequence.h"

#include <math.h>

/* What the longest jump costs. */
#define JUMP_WORK 256

typedef struct {
    const sb_numpy_source *source;
    sb_pcg64 pcg;
} numpy_generator;

static sb_pcg64 *pcg_of(void *generator) {
    return &((numpy_generator *)generator)->pcg;
}

static void words32(void *generator, size_t count, uint32_t *words) {
    sb_pcg64_halves(pcg_of(generator), count, words);
}

static void words64(void *generator, size_t count, uint64_t *words) {
    sb_pcg64_words(pcg_of(generator), count, words);
}

static void skip_words(void *generator, unsigned word_bits, uint64_t count) {
    (word_bits == 64 ? sb_pcg64_skip_words : sb_pcg64_skip_halves)(pcg_of(generator), count);
}

static void units(void *generator, size_t count, void *doubles) {
    words64(generator, count, doubles);
    SB_KERNEL(sb_unit_doubles)(SB_TOP_53_OF_64, count, doubles);
}

static void normals(void *generator, size_t count, double *out) {
    sb_ziggurat_normals_f64(pcg_of(generator), count, out);
}

static void exponentials(void *generator, size_t count, double *out) {
    sb_ziggurat_exponentials_f64(pcg_of(generator), count, out);
}

static bool check_seeds(const sb_draw *draw, sb_error *error) {
    for (size_t i = 0; i < sb_seed_entry_count(draw); i++) {
        if (sb_seed_entry(draw, i).negative) {
            return sb_fail(error, "seed", "np.random.default_rng takes no negative number");
        }
    }
    for (size_t i = 0; i < draw->key_path_count; i++) {
        if (draw->key_path[i].kind != SB_KEY_SPAWN) {
            sb_fail_key_step(error, draw, &draw->key_path[i], "spawn");
            return sb_fail_within(error, "key_path[%zu]", i);
        }
    }
    double half = draw->spare;
    return !draw->has_spare || (half >= 0 && half <= UINT32_MAX && half == floor(half)) ||
           sb_fail(error, "spare",
                   "under engine numpy, spare is the unused half of a word: an integer from 0 to "
                   "4294967295; got %s",
                   sb_real_text(half).text);
}

static void add_integer(sb_seed_sequence *sequence, sb_wide_integer integer) {
    sb_seed_sequence_add(sequence, integer.words, sb_word_count(&integer));
}

static void seed_generator(void *generator, const sb_draw *draw) {
    static const sb_numpy_source source = {words32, words64,      skip_words, units,
                                           normals, exponentials, false};
    ((numpy_generator *)generator)->source = &source;
    sb_seed_sequence sequence = sb_seed_sequence_start();
    for (size_t i = 0; i < sb_seed_entry_count(draw); i++) {
        add_integer(&sequence, sb_seed_entry(draw, i));
    }
    sb_seed_sequence_pad(&sequence);
    for (size_t i = 0; i < draw->key_path_count; i++) {
        add_integer(&sequence, sb_widened(draw->key_path[i].index));
    }
    uint64_t state[4];
    sb_seed_sequence_state(&sequence, state);
    sb_pcg64 *pcg = pcg_of(generator);
    sb_pcg64_seed(pcg, state);
    sb_pcg64_skip_words(pcg, draw->offset);
    pcg->holds_half = draw->has_spare;
    pcg->half = draw->has_spare ? (uint32_t)draw->spare : 0;
}

static sb_position tell(const void *generator) {
    const sb_pcg64 *pcg = &((const numpy_generator *)generator)->pcg;
    return (sb_position){pcg->words_used, pcg->holds_half, pcg->half};
}

static uint64_t jump_work(const sb_draw *draw, uint64_t count) {
    bool jumps = draw->op->id == SB_OP_UNIFORM || sb_numpy_randint_jumps(draw);
    return jumps ? SB_MIN(count, JUMP_WORK) : count;
}

static bool prepare_uniform(sb_draw *draw, sb_error *error) {
    return sb_check_finite_span(draw, error) &&
           (!signbit(draw->attr[SB_HIGH] - draw->attr[SB_LOW]) ||
            sb_fail_attr(error, draw, SB_HIGH, "at least low"));
}

/* Generator's float32 functions take no parameters. */
static bool prepare_single(sb_draw *draw, sb_error *error) {
    for (const sb_op_attr *attr = draw->op->attrs; attr->name; attr++) {
        if (draw->attr[attr->slot] != attr->fallback) {
            return sb_fail_attr(error, draw, attr->slot,
                                attr->fallback == 0
                                    ? "0 in float32 (NumPy takes other values in float64 only)"
                                    : "1 in float32 (NumPy takes other values in float64 only)");
        }
        draw->attr[attr->slot] = attr->fallback;
    }
    return true;
}

static bool prepare_single_exponential(sb_draw *draw, sb_error *error) {
    return draw->attr[SB_SCALE] == 1 ||
           sb_fail(
               error, "attrs",
               "rate and scale must be 1 in float32 (NumPy takes other values in float64 only)");
}

static void next_uniform_single(sb_walk *walk, size_t count, void *out) {
    words32(walk->generator, count, out);
    SB_KERNEL(sb_numpy_unit_floats)(count, out);
}

static void next_ziggurat_single(sb_walk *walk, size_t count, void *out) {
    bool is_exponential = walk->draw->op->id == SB_OP_EXPONENTIAL;
    (is_exponential ? sb_ziggurat_exponentials_f32
                    : sb_ziggurat_normals_f32)(pcg_of(walk->generator), count, out);
}

#define SPAWNS .takes = SB_TAKES_KEY_PATH
#define UNIFORM_ROW                                                                                \
    .op = SB_OP_UNIFORM, SPAWNS, .slice_cost = SB_SLICE_JUMP, .skip = sb_numpy_uniform_skip,       \
    .skip_work = jump_work
#define SINGLE_ROW(id, function)                                                                   \
    .op = SB_OP_##id, SPAWNS, .dtypes = SB_ONLY(FLOAT32), .libm_dtypes = SB_ONLY(FLOAT32),         \
    .slice_cost = SB_SLICE_REPLAY, .call = "rng." function "({shape}, dtype=np.float32)",          \
    .next = next_ziggurat_single

static const sb_sampler samplers[] = {
    {
        UNIFORM_ROW,
        .dtypes = SB_ONLY(FLOAT64),
        .default_dtype = SB_FLOAT64,
        .call = "rng.uniform({low}, {high}, {shape})",
        .note = "rng.random is the defaults.",
        .prepare = prepare_uniform,
        .next = sb_numpy_uniform_next,
    },
    {
        UNIFORM_ROW,
        .dtypes = SB_ONLY(FLOAT32),
        .call = "rng.random({shape}, dtype=np.float32)",
        .note = "On [0, 1) only.",
        .prepare = prepare_single,
        .next = next_uniform_single,
    },
    {SB_NUMPY_NORMAL_ROW(NORMAL, "rng.normal({mean}, {std}, {shape})"), SPAWNS},
    {SINGLE_ROW(NORMAL, "standard_normal"), .prepare = prepare_single,
     .note = "With mean 0 and std 1 only."},
    {SB_NUMPY_NORMAL_ROW(STANDARD_NORMAL, "rng.standard_normal({shape})"), SPAWNS},
    {SINGLE_ROW(STANDARD_NORMAL, "standard_normal"), .prepare = prepare_single},
    {SB_NUMPY_NORMAL_ROW(LOG_NORMAL, "rng.lognormal({mean}, {std}, {shape})"), SPAWNS},
    {SB_NUMPY_EXPONENTIAL_ROW("rng.exponential({scale}, {shape})"), SPAWNS,
     .slice_cost = SB_SLICE_REPLAY},
    {SINGLE_ROW(EXPONENTIAL, "standard_exponential"), .prepare = prepare_single_exponential,
     .note = "With rate 1 only."},
    {SB_NUMPY_RANDINT_ROW("rng.integers({low}, {high}, {shape}, dtype=np.{dtype})"), SPAWNS,
     .skip_work = jump_work},
    {SB_NUMPY_PERMUTATION_ROW("rng.permutation({n})"), SPAWNS},
    {SB_NUMPY_CHOICE_ROW("rng.choice({a}, {shape}, {replace}, {weights})"),
     .takes = SB_TAKES_KEY_PATH | SB_POPULATION_TAKES},
};

const sb_engine sb_engine_numpy = {
    .name = "numpy",
    .aliases = "np",
    .reference = "NumPy 2.5",
    .seeding = "rng = np.random.default_rng({seed})",
    .quirks = "float32 draws are streams of their own, not rounded float64 draws. The unused half "
              "of a 64-bit word waits for the next draw of 32-bit words.",
    .stream_version = 1,
    .seed_forms = SB_SEED_LIST | SB_SEED_WIDE,
    .takes_after = true,
    .takes_offset = true,
    .takes_spare = true,
    .dtypes_count_bytes = true,
    .cast = &sb_cast_numpy,
    .samplers = samplers,
    .sampler_count = SB_COUNT_OF(samplers),
    .check_seeds = check_seeds,
    .generator_size = sizeof(numpy_generator),
    .seed_generator = seed_generator,
    .tell = tell,
};
