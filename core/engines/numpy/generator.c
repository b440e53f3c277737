/* NumPy 2.5's Generator over PCG64, as np.random.default_rng makes it, on x86-64 Linux. */
#include "core/distributions/unit_doubles.h"
#include "core/distributions/ziggurat.h"
#include "core/engines/numpy/numpy.h"
#include "core/engines/numpy/transforms.h"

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
    sb_ziggurat_f64(pcg_of(generator), count, out);
}

static void seed_generator(void *generator, const sb_draw *draw) {
    static const sb_numpy_source source = {words32, words64, skip_words, units, normals, false};
    ((numpy_generator *)generator)->source = &source;
    sb_pcg64_seed(pcg_of(generator), draw->seed);
}

static uint64_t jump_work(const sb_draw *draw, uint64_t count) {
    bool jumps = draw->op->id == SB_OP_UNIFORM || sb_numpy_randint_jumps(draw);
    return jumps ? SB_MIN(count, JUMP_WORK) : count;
}

static bool prepare_uniform(sb_draw *draw, sb_error *error) {
    return sb_numpy_uniform_prepare(draw, error) &&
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

static void next_uniform_single(sb_walk *walk, size_t count, void *out) {
    words32(walk->generator, count, out);
    SB_KERNEL(sb_numpy_unit_floats)(count, out);
}

static void next_normal_single(sb_walk *walk, size_t count, void *out) {
    sb_ziggurat_f32(pcg_of(walk->generator), count, out);
}

#define UNIFORM_ROW                                                                                \
    .op = SB_OP_UNIFORM, .slice_cost = SB_SLICE_JUMP, .skip = sb_numpy_uniform_skip,               \
    .skip_work = jump_work
#define SINGLE_NORMAL_ROW(id)                                                                      \
    .op = SB_OP_##id, .dtypes = SB_ONLY(FLOAT32), .libm_dtypes = SB_ONLY(FLOAT32),                 \
    .slice_cost = SB_SLICE_REPLAY, .call = "rng.standard_normal({shape}, dtype=np.float32)",       \
    .prepare = prepare_single, .next = next_normal_single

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
    {SB_NUMPY_NORMAL_ROW(NORMAL, "rng.normal({mean}, {std}, {shape})")},
    {SINGLE_NORMAL_ROW(NORMAL), .note = "With mean 0 and std 1 only."},
    {SB_NUMPY_NORMAL_ROW(STANDARD_NORMAL, "rng.standard_normal({shape})")},
    {SINGLE_NORMAL_ROW(STANDARD_NORMAL)},
    {SB_NUMPY_NORMAL_ROW(LOG_NORMAL, "rng.lognormal({mean}, {std}, {shape})")},
    {SB_NUMPY_RANDINT_ROW("rng.integers({low}, {high}, {shape}, dtype=np.{dtype})"),
     .skip_work = jump_work},
    {SB_NUMPY_PERMUTATION_ROW("rng.permutation({n})")},
};

const sb_engine sb_engine_numpy = {
    .name = "numpy",
    .aliases = "np",
    .foreign_ops = "randn rand random_sample",
    .foreign_engine = "numpy-legacy",
    .casts_once = SB_ANY_DTYPE,
    .reference = "NumPy 2.5",
    .seeding = "rng = np.random.default_rng({seed})",
    .quirks = "float32 draws are streams of their own, not rounded float64 draws. The unused half "
              "of a 64-bit word waits for the next draw of 32-bit words.",
    .stream_version = 1,
    .takes_after = true,
    .samplers = samplers,
    .sampler_count = SB_COUNT_OF(samplers),
    .generator_size = sizeof(numpy_generator),
    .seed_generator = seed_generator,
};
