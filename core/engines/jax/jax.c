/* JAX on an x86-64 CPU with FMA: its default Threefry keys, and each sampler called directly,
 * outside any jit. float64 is JAX's 64-bit mode; all else is its default mode. */
#include "core/distributions/flushed.h"
#include "core/distributions/key_sort.h"
#include "core/distributions/shuffle.h"
#include "core/engines/engine.h"
#include "core/engines/jax/choice.h"
#include "core/engines/jax/integers.h"
#include "core/engines/jax/permutation.h"
#include "core/engines/jax/reals.h"
#include "core/engines/jax/seeds.h"

#include <float.h>

static bool prepare_key(sb_draw *draw, sb_error *error) {
    (void)error;
    *SB_PARAMS(sb_jax_key, draw) = sb_jax_key_of(draw);
    return true;
}

/* 0 for the elements that pad a batch past the end of x. */
static double chance_at(const sb_draw *draw, const sb_quads *quads, size_t i) {
    uint64_t index = 4 * sb_quad_at(quads, i / 4) + i % 4;
    if (index >= draw->count) {
        return 0;
    }
    if (sb_jax_is_64_bit(draw)) {
        double chance = ((const double *)draw->x)[index];
        return chance < DBL_MIN ? 0 : chance;
    }
    float chance = ((const float *)draw->x)[index];
    return chance < FLT_MIN ? 0 : chance;
}

static void fill_bernoulli(const sb_draw *draw, const sb_quads *quads, void *out) {
    sb_jax_key key = *SB_PARAMS(const sb_jax_key, draw);
    size_t count = 4 * quads->count;
    uint8_t *ones = out;
    if (sb_jax_is_64_bit(draw)) {
        uint64_t words[SB_TILE];
        sb_jax_wide_words(key, draw->count, quads, words);
        for (size_t i = 0; i < count; i++) {
            ones[i] = (double)(words[i] >> 12) * 0x1p-52 < chance_at(draw, quads, i);
        }
        return;
    }
    uint32_t words[SB_TILE];
    sb_jax_words(key, draw->count, 32, quads, words);
    double p = sb_flushed(&sb_dtypes[SB_FLOAT32], draw->attr[SB_P]);
    for (size_t i = 0; i < count; i++) {
        ones[i] = (words[i] >> 9) * 0x1p-23 < (draw->x ? chance_at(draw, quads, i) : p);
    }
}

static void fill_bits(const sb_draw *draw, const sb_quads *quads, void *out) {
    sb_jax_words(*SB_PARAMS(const sb_jax_key, draw), draw->count, 32, quads, out);
}

static bool prepare_randint(sb_draw *draw, sb_error *error) {
    if (draw->high > INT32_MAX) {
        return sb_fail_attr(error, draw, SB_HIGH,
                            "at most 2147483647, since JAX holds it in an int32");
    }
    sb_jax_integers_prepare(draw, sb_jax_key_of(draw), (uint32_t)draw->low,
                            (uint32_t)(draw->high - draw->low));
    return true;
}

static bool prepare_permutation(sb_draw *draw, sb_error *error) {
    (void)error;
    sb_jax_permutation_prepare(draw, sb_jax_key_of(draw));
    return true;
}

#define FLOATS                                                                                     \
    .dtypes = SB_WIDE_FLOATS | SB_HALF_FLOATS, .default_dtype = SB_FLOAT32,                        \
    .takes = SB_TAKES_KEY_PATH, .fill_quads = sb_jax_reals_fill
#define ONLY(id) .dtypes = SB_ONLY(id), .default_dtype = SB_##id

static const sb_sampler samplers[] = {
    {.op = SB_OP_UNIFORM,
     FLOATS,
     .call = "jax.random.uniform(key, {shape}, '{dtype}', {low}, {high})",
     .note = "Rounding can make a value equal high.",
     .prepare = sb_jax_uniform_prepare},
    {.op = SB_OP_NORMAL,
     FLOATS,
     .libm_dtypes = SB_ONLY(FLOAT64),
     .call = "jax.random.normal(key, {shape}, '{dtype}')",
     .note = "mean must be 0 and std 1. bfloat16 takes only 128 values.",
     .prepare = sb_jax_normal_prepare},
    {.op = SB_OP_TRUNCATED_NORMAL,
     FLOATS,
     .libm_dtypes = SB_ONLY(FLOAT64),
     .call = "jax.random.truncated_normal(key, {low}, {high}, {shape}, '{dtype}')",
     .note =
         "mean must be 0 and std 1. Some float32 bounds between 5.22 and 5.30 in size give NaN.",
     .prepare = sb_jax_truncated_normal_prepare},
    {.op = SB_OP_BERNOULLI,
     ONLY(BOOL),
     .takes = SB_TAKES_KEY_PATH | SB_TAKES_X,
     .call = "jax.random.bernoulli(key, float({p}), {shape})",
     .note = "p is rounded to float32. A float64 x is drawn in 64-bit mode, another stream.",
     .prepare = prepare_key,
     .fill_quads = fill_bernoulli},
    {.op = SB_OP_RANDINT,
     ONLY(INT32),
     .takes = SB_TAKES_KEY_PATH,
     .call = "jax.random.randint(key, {shape}, {low}, {high}, '{dtype}')",
     .note = "Ranges wider than 65536 are a plain remainder of 32 bits, and so biased.",
     .prepare = prepare_randint,
     .fill_quads = sb_jax_integers_fill},
    {.op = SB_OP_PERMUTATION,
     ONLY(INT32),
     .takes = SB_TAKES_KEY_PATH,
     .slice_cost = SB_SLICE_WHOLE,
     .call = "jax.random.permutation(key, {n})",
     .prepare = prepare_permutation,
     .build = sb_jax_permutation_build,
     .next = sb_key_sort_next,
     .skip = sb_built_skip,
     .skip_work = sb_built_skip_work},
    {.op = SB_OP_BITS,
     ONLY(UINT32),
     .takes = SB_TAKES_KEY_PATH,
     .call = "jax.random.bits(key, {shape}, '{dtype}')",
     .prepare = prepare_key,
     .fill_quads = fill_bits},
    {.op = SB_OP_EXPONENTIAL,
     FLOATS,
     .libm_dtypes = SB_ONLY(FLOAT64),
     .call = "jax.random.exponential(key, {shape}, '{dtype}')",
     .note = "With rate 1 only.",
     .prepare = sb_jax_exponential_prepare},
    {.op = SB_OP_GUMBEL,
     FLOATS,
     .libm_dtypes = SB_ONLY(FLOAT64),
     .call = "jax.random.gumbel(key, {shape}, '{dtype}')",
     .prepare = sb_jax_gumbel_prepare},
    {.op = SB_OP_CHOICE,
     .dtypes = SB_ONLY(INT32) | SB_ONLY(FLOAT32),
     .default_dtype = SB_INT32,
     .takes = SB_TAKES_KEY_PATH | SB_POPULATION_TAKES,
     .slice_cost = SB_SLICE_JUMP,
     .call = "jax.random.choice(key, {a}, {shape}, {replace}, {weights})",
     .note = "Without replacement it is made whole.",
     .prepare = sb_jax_choice_prepare,
     .take_weights = sb_jax_choice_take_weights,
     .build = sb_jax_choice_build,
     .next = sb_jax_choice_next,
     .skip = sb_built_skip,
     .skip_work = sb_built_skip_work},
    {.op = SB_OP_CATEGORICAL,
     ONLY(INT32),
     .takes = SB_TAKES_KEY_PATH | SB_TAKES_X,
     .slice_cost = SB_SLICE_WHOLE,
     .call = "jax.random.categorical(key, {x}, shape={shape})",
     .prepare = sb_jax_categorical_prepare,
     .build = sb_jax_categorical_build,
     .next = sb_shuffle_next,
     .skip = sb_built_skip,
     .skip_work = sb_built_skip_work},
};

#define SEEDING(layout)                                                                            \
    "jax.config.update('jax_threefry_partitionable', " layout ")\n"                                \
    "jax.config.update('jax_enable_x64', '{dtype}' == 'float64')\n"                                \
    "key = jax.random.key({seed})"

static const sb_versions versions = {&sb_engine_jax, SB_RELEASE(0, 4, 34), SB_RELEASE(0, 12, 2),
                                     false};

#define BOTH_ENGINES                                                                               \
    .stream_version = 1, .seed_forms = SB_SEED_LIST, .versions = &versions, .cast = &sb_cast_jax,  \
    .arithmetic = {.narrows_factors = true,                                                        \
                   .narrows_terms = true,                                                          \
                   .flushes = true,                                                                \
                   .division = SB_INVERTS_AS_XLA,                                                  \
                   .division_releases = {SB_RELEASE(0, 10, 1), SB_RELEASE(0, 12, 1)}},             \
    .check_seeds = sb_jax_check_key, .samplers = samplers, .sampler_count = SB_COUNT_OF(samplers), \
    .why_not = {[SB_OP_LOG_NORMAL] =                                                               \
                    "jax.random.lognormal, which takes no mean, is not reproduced"}

const sb_engine sb_engine_jax = {
    .name = "jax",
    .reference = "JAX 0.10.2",
    .seeding = SEEDING("True"),
    .quirks = "Except in float64, the seed's upper half is dropped. Subnormals count as zero, "
              "except in float16. Under a caller's jit, truncated_normal can give other bits.",
    .release = SB_RELEASE(0, 10, 2),
    BOTH_ENGINES,
};

const sb_engine sb_engine_jax_0_4 = {
    .name = "jax-0.4",
    .reference = "JAX 0.4.38",
    .seeding = SEEDING("False"),
    .quirks = "As jax, but every value depends on the tensor's size, so a shorter tensor is not a "
              "prefix of a longer one. A few normals are rounded otherwise.",
    .release = SB_RELEASE(0, 4, 38),
    BOTH_ENGINES,
};
