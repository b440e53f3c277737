/* JAX on an x86-64 CPU with FMA: its default Threefry keys, and each sampler called directly,
 * outside any jit. float64 is JAX's 64-bit mode; all else is its default mode. */
#include "core/engines/jax/jax.h"

#include "core/distributions/key_sort.h"
#include "core/distributions/shuffle.h"
#include "core/dtypes/encode.h"
#include "core/engines/jax/choice.h"
#include "core/engines/jax/floats.h"
#include "core/engines/jax/integers.h"
#include "core/engines/jax/keys.h"
#include "core/engines/jax/permutation.h"
#include "core/engines/key_path.h"
#include "core/generators/threefry.h"
#include "core/generators/wide_seed.h"
#include "core/math/libm.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

typedef struct {
    sb_jax_key key;
    sb_line uniform;
    sb_jax_normal normal;
} params;

static bool is_64_bit(const sb_draw *draw) {
    return (draw->op->id == SB_OP_BERNOULLI && draw->x_dtype ? draw->x_dtype : draw->dtype)->id ==
           SB_FLOAT64;
}

/* jax_threefry_partitionable is off by default. */
static bool has_old_layout(const sb_draw *draw) {
    return draw->release < SB_RELEASE(0, 5, 0);
}

/* How many random bits an element takes. */
static unsigned bits_of(const sb_draw *draw) {
    sb_dtype_id id = draw->dtype->id;
    return is_64_bit(draw) ? 64 : id == SB_FLOAT16 ? 16 : id == SB_BFLOAT16 ? 8 : 32;
}

static bool check_step(const sb_draw *draw, const sb_key_step *step, sb_error *error) {
    if (step->kind == SB_KEY_FOLD_IN || step->kind == SB_KEY_FLAX) {
        return step->index <= UINT32_MAX ||
               sb_fail(error, "fold_in", "fold_in must be at most 4294967295; got %" PRIu64,
                       step->index);
    }
    if (step->kind != SB_KEY_SPLIT) {
        return sb_fail_key_step(error, draw, step, "split, fold_in and flax");
    }
    if (has_old_layout(draw) && step->parts > SB_JAX_MOST_OLD_WORDS / 2) {
        return sb_fail(error, "split", "JAX 0.4 splits a key into at most %u parts; got %" PRIu64,
                       SB_JAX_MOST_OLD_WORDS / 2, step->parts);
    }
    return step->index < step->parts ||
           sb_fail(error, "split", "split [n, i] needs i below n; got [%" PRIu64 ", %" PRIu64 "]",
                   step->parts, step->index);
}

static bool check_key_path(const sb_draw *draw, sb_error *error) {
    for (size_t i = 0; i < draw->key_path_count; i++) {
        if (!check_step(draw, &draw->key_path[i], error)) {
            return sb_fail_within(error, "key_path[%zu]", i);
        }
    }
    return true;
}

static bool check_raw_key(const sb_full_seed *seed, sb_error *error) {
    bool is_key = seed->count == 2;
    for (size_t i = 0; is_key && i < 2; i++) {
        is_key = !seed->entries[i].negative && sb_word_count(&seed->entries[i]) <= 1;
    }
    return is_key || sb_fail(error, "seed",
                             "a list is a raw key, as jax.random.key_data gives it: two numbers "
                             "from 0 to 4294967295");
}

static bool check_key(const sb_draw *draw, sb_error *error) {
    uint64_t most = (uint64_t)SB_JAX_MOST_OLD_WORDS * 32 / bits_of(draw);
    if (has_old_layout(draw) && draw->count > most) {
        return sb_fail(error, "shape",
                       "JAX 0.4 makes at most %" PRIu64 " such elements, which is 16 GiB of random "
                       "bits; got %" PRIu64 ". JAX lays a larger tensor out in another way",
                       most, draw->count);
    }
    return (!draw->full_seed.is_list || check_raw_key(&draw->full_seed, error)) &&
           check_key_path(draw, error);
}

static sb_jax_key derive_key(const sb_draw *draw) {
    sb_jax_key key = {is_64_bit(draw) ? draw->seed : (uint32_t)draw->seed, has_old_layout(draw)};
    if (draw->full_seed.is_list) {
        const sb_wide_integer *pair = draw->full_seed.entries;
        key.words = (uint64_t)pair[0].words[0] << 32 | pair[1].words[0];
    }
    for (size_t i = 0; i < draw->key_path_count; i++) {
        const sb_key_step *step = &draw->key_path[i];
        key = step->kind == SB_KEY_SPLIT ? sb_jax_split(key, step->parts, step->index)
                                         : sb_jax_fold_in(key, step->index);
    }
    return key;
}

static params *keyed(sb_draw *draw) {
    params *p = SB_PARAMS(params, draw);
    p->key = derive_key(draw);
    return p;
}

static bool prepare_key(sb_draw *draw, sb_error *error) {
    (void)error;
    keyed(draw);
    return true;
}

/* From 0.12.2, vectorized loops clip bfloat16 without flushing it, and the others still flush. */
static bool check_clips(const sb_draw *draw, sb_error *error) {
    if (draw->dtype->id != SB_BFLOAT16 || draw->release < SB_RELEASE(0, 12, 2)) {
        return true;
    }
    const double tiny = 1e-30, bounds[] = {draw->attr[SB_LOW], draw->attr[SB_HIGH]};
    for (size_t i = 0; i < SB_COUNT_OF(bounds); i++) {
        bool is_plain_zero = bounds[i] == 0 && !signbit(bounds[i]) && bounds[1] - bounds[0] >= tiny;
        if (fabs(bounds[i]) < tiny && !is_plain_zero) {
            return sb_fail(
                error, "version",
                "from JAX 0.12.2, how bfloat16 is clipped at a bound below 1e-30 in size depends "
                "on the machine; only a plain 0, with low below high, is taken");
        }
    }
    return true;
}

static bool prepare_uniform(sb_draw *draw, sb_error *error) {
    return sb_flushed_uniform(draw, &keyed(draw)->uniform, error) && check_clips(draw, error);
}

static bool check_unscaled(const sb_draw *draw, sb_error *error) {
    if (draw->attr[SB_MEAN] != 0) {
        return sb_fail_attr(error, draw, SB_MEAN,
                            "0, since JAX's samplers take no mean (give then, as in {\"add\":1})");
    }
    return draw->attr[SB_STD] == 1 ||
           sb_fail_attr(error, draw, SB_STD,
                        "1, since JAX's samplers take no std (give then, as in {\"mul\":0.02})");
}

/* The dtype's next value above one that it holds. */
static double next_above(const sb_dtype *dtype, double value) {
    if (isinf(value)) {
        return value < 0 ? -dtype->largest : value;
    }
    double step = sb_dtype_spacing(dtype, value < 0 ? nextafter(value, 0) : value);
    return sb_flushed(dtype, value < 0 ? -(-value - step) : value + step);
}

static sb_line between(const sb_dtype *dtype, double low, double high) {
    return (sb_line){.scale = sb_flushed(dtype, high - low), .shift = low};
}

static bool prepare_normal(sb_draw *draw, sb_error *error) {
    params *p = keyed(draw);
    p->uniform = between(draw->dtype, next_above(draw->dtype, -1), 1);
    p->normal = (sb_jax_normal){-INFINITY, INFINITY, sb_jax_logarithm_of(draw)};
    return check_unscaled(draw, error) && sb_jax_check_log1p(draw, error);
}

/* Releases differ in where the ratio ends, and in what lies beyond. seedbed 1.1 had only one end.
 */
static float erf_f32(sb_draw *draw, float x) {
    static const sb_releases holds_last_value = {SB_RELEASE(0, 7, 1), SB_RELEASE(0, 10, 1)};
    const float end = 0x1.df38dp+1F, older_end = 0x1.ea8f96p+1F;
    if (fabsf(x) < (draw->release < SB_RELEASE(0, 7, 1) ? older_end : end)) {
        float erf = SB_KERNEL(sb_jax_erf)(x);
        draw->is_corrected |= fabsf(x) >= end && fabs(sb_dtype_round(draw->dtype, erf)) != 1;
        return erf;
    }
    return copysignf(
        sb_release_in(draw->release, holds_last_value) ? SB_KERNEL(sb_jax_erf)(end) : 1, x);
}

/* erf(bound / sqrt(2)). XLA multiplies by the inverse of the dtype's sqrt(2), which for bfloat16 it
 * leaves in float32. */
static double erf_of_bound(sb_draw *draw, double bound) {
    const sb_dtype *dtype = draw->dtype;
    bool wide = dtype->id == SB_FLOAT64;
    const sb_dtype *working = wide ? dtype : &sb_dtypes[SB_FLOAT32];
    double factor = sb_dtype_round(dtype->id == SB_BFLOAT16 ? working : dtype,
                                   1 / sb_dtype_round(dtype, M_SQRT2));
    /* core/distributions/flushing.h says why this is doubled. */
    if (fabs(sb_dtype_round(working, 2 * bound * factor)) < 2 * (wide ? DBL_MIN : FLT_MIN)) {
        return copysign(0, bound);
    }
    double x = sb_dtype_round(dtype, bound * factor);
    return wide ? sb_erf(x) : sb_dtype_round(dtype, erf_f32(draw, (float)x));
}

static bool prepare_truncated_normal(sb_draw *draw, sb_error *error) {
    params *p = keyed(draw);
    const sb_dtype *dtype = draw->dtype;
    double low = sb_dtype_round(dtype, draw->attr[SB_LOW]);
    double high = sb_dtype_round(dtype, draw->attr[SB_HIGH]);
    p->uniform = between(dtype, erf_of_bound(draw, low), erf_of_bound(draw, high));
    p->normal = (sb_jax_normal){next_above(dtype, low), -next_above(dtype, -high),
                                sb_jax_logarithm_of(draw)};
    return check_unscaled(draw, error) && sb_jax_check_log1p(draw, error) &&
           check_clips(draw, error);
}

static bool prepare_exponential(sb_draw *draw, sb_error *error) {
    keyed(draw)->uniform = (sb_line){.scale = 1};
    if (draw->attr[SB_SCALE] != 1) {
        return sb_fail(error, "attrs",
                       "jax.random.exponential takes no rate or scale; give then, as in "
                       "{\"div\":2} for a rate of 2");
    }
    return sb_jax_check_log1p(draw, error);
}

static double least_normal(const sb_dtype *dtype) {
    return dtype->id == SB_FLOAT64 ? DBL_MIN : dtype->id == SB_FLOAT16 ? 0x1p-14 : FLT_MIN;
}

/* Before 0.12, XLA simplifies the shift away, and only the clip to it is left. */
static bool loses_shift(const sb_draw *draw) {
    return draw->dtype->id == SB_FLOAT16 && draw->release < SB_RELEASE(0, 12, 0);
}

static bool prepare_gumbel(sb_draw *draw, sb_error *error) {
    (void)error;
    keyed(draw)->uniform =
        between(draw->dtype, loses_shift(draw) ? 0 : least_normal(draw->dtype), 1);
    return true;
}

/* These two turn uniform values into the op's. */
static void transform_f64(const sb_draw *draw, size_t count, double *values) {
    sb_jax_logarithm way = sb_jax_logarithm_of(draw);
    if (draw->sampler->op == SB_OP_EXPONENTIAL) {
        SB_KERNEL(sb_jax_minus_log1p_f64)(way, count, values);
    } else if (draw->sampler->op == SB_OP_GUMBEL) {
        SB_KERNEL(sb_jax_minus_log_f64)(way, count, values);
        SB_KERNEL(sb_jax_minus_log_f64)(way, count, values);
    } else if (draw->sampler->op != SB_OP_UNIFORM) {
        SB_KERNEL(sb_jax_normal_f64)(SB_PARAMS(const params, draw)->normal, count, values);
    }
}

static void transform_f32(const sb_draw *draw, size_t count, float *values) {
    sb_jax_logarithm way = sb_jax_logarithm_of(draw);
    if (draw->sampler->op == SB_OP_EXPONENTIAL) {
        SB_KERNEL(sb_jax_minus_log1p_f32)(way, count, values);
    } else if (draw->sampler->op == SB_OP_GUMBEL) {
        for (size_t i = 0; i < count && loses_shift(draw); i++) {
            values[i] = SB_MAX(values[i], (float)least_normal(draw->dtype));
        }
        SB_KERNEL(sb_jax_minus_log_f32)(way, draw->dtype, count, values);
        SB_KERNEL(sb_jax_minus_log_f32)(way, draw->dtype, count, values);
    } else if (draw->sampler->op != SB_OP_UNIFORM) {
        SB_KERNEL(sb_jax_normal_f32)
        (draw->dtype, SB_PARAMS(const params, draw)->normal, count, values);
    }
}

static void fill_floats(const sb_draw *draw, const sb_quads *quads, void *out) {
    const params *p = SB_PARAMS(const params, draw);
    /* A tiny tensor needs only the start of its batch. */
    size_t count = 4 * quads->count;
    if (!quads->list) {
        count = SB_MIN(count, (draw->count + 15) / 16 * 16);
    }
    if (is_64_bit(draw)) {
        uint64_t words[SB_TILE];
        sb_jax_wide_words(p->key, draw->count, quads, words);
        SB_KERNEL(sb_jax_uniform_f64)(p->uniform, words, count, out);
        transform_f64(draw, count, out);
        return;
    }
    uint32_t words[SB_TILE];
    float values[SB_TILE];
    sb_jax_words(p->key, draw->count, bits_of(draw), quads, words);
    SB_KERNEL(sb_jax_uniform_f32)(draw->dtype, p->uniform, words, count, values);
    transform_f32(draw, count, values);
    SB_KERNEL(sb_store_floats)(draw->dtype, values, count, out);
}

void sb_jax_first_values(const sb_draw *draw, uint32_t size, double values[SB_JAX_SIZES_AT_ONCE]) {
    enum { COUNT = SB_JAX_SIZES_AT_ONCE };
    const params *p = SB_PARAMS(const params, draw);
    uint32_t words[COUNT] = {0}, partners[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        partners[i] = is_64_bit(draw) ? size + i : (size + i + 1) / 2;
    }
    SB_KERNEL(sb_threefry_pairs)(p->key.words, COUNT, words, partners);
    if (is_64_bit(draw)) {
        uint64_t wide[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            wide[i] = (uint64_t)words[i] << 32 | partners[i];
        }
        SB_KERNEL(sb_jax_uniform_f64)(p->uniform, wide, COUNT, values);
        transform_f64(draw, COUNT, values);
        return;
    }
    float narrow[COUNT];
    SB_KERNEL(sb_jax_uniform_f32)(draw->dtype, p->uniform, words, COUNT, narrow);
    transform_f32(draw, COUNT, narrow);
    for (size_t i = 0; i < COUNT; i++) {
        values[i] = narrow[i];
    }
}

/* 0 for the elements that pad a batch past the end of x. */
static double chance_at(const sb_draw *draw, const sb_quads *quads, size_t i) {
    uint64_t index = 4 * sb_quad_at(quads, i / 4) + i % 4;
    if (index >= draw->count) {
        return 0;
    }
    if (is_64_bit(draw)) {
        double chance = ((const double *)draw->x)[index];
        return chance < DBL_MIN ? 0 : chance;
    }
    float chance = ((const float *)draw->x)[index];
    return chance < FLT_MIN ? 0 : chance;
}

static void fill_bernoulli(const sb_draw *draw, const sb_quads *quads, void *out) {
    sb_jax_key key = SB_PARAMS(const params, draw)->key;
    size_t count = 4 * quads->count;
    uint8_t *ones = out;
    if (is_64_bit(draw)) {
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
    sb_jax_words(SB_PARAMS(const params, draw)->key, draw->count, 32, quads, out);
}

static bool prepare_randint(sb_draw *draw, sb_error *error) {
    if (draw->high > INT32_MAX) {
        return sb_fail_attr(error, draw, SB_HIGH,
                            "at most 2147483647, since JAX holds it in an int32");
    }
    sb_jax_integers_prepare(draw, derive_key(draw), (uint32_t)draw->low,
                            (uint32_t)(draw->high - draw->low));
    return true;
}

static bool prepare_permutation(sb_draw *draw, sb_error *error) {
    (void)error;
    sb_jax_permutation_prepare(draw, derive_key(draw));
    return true;
}

static bool prepare_choice(sb_draw *draw, sb_error *error) {
    return sb_jax_choice_prepare(draw, derive_key(draw), error);
}

static bool prepare_categorical(sb_draw *draw, sb_error *error) {
    return sb_jax_categorical_prepare(draw, derive_key(draw), error);
}

#define FLOATS                                                                                     \
    .dtypes = SB_WIDE_FLOATS | SB_HALF_FLOATS, .default_dtype = SB_FLOAT32,                        \
    .takes = SB_TAKES_KEY_PATH, .fill_quads = fill_floats
#define ONLY(id) .dtypes = SB_ONLY(id), .default_dtype = SB_##id

static const sb_sampler samplers[] = {
    {.op = SB_OP_UNIFORM,
     FLOATS,
     .call = "jax.random.uniform(key, {shape}, '{dtype}', {low}, {high})",
     .note = "Rounding can make a value equal high.",
     .prepare = prepare_uniform},
    {.op = SB_OP_NORMAL,
     FLOATS,
     .libm_dtypes = SB_ONLY(FLOAT64),
     .call = "jax.random.normal(key, {shape}, '{dtype}')",
     .note = "mean must be 0 and std 1. bfloat16 takes only 128 values.",
     .prepare = prepare_normal},
    {.op = SB_OP_TRUNCATED_NORMAL,
     FLOATS,
     .libm_dtypes = SB_ONLY(FLOAT64),
     .call = "jax.random.truncated_normal(key, {low}, {high}, {shape}, '{dtype}')",
     .note =
         "mean must be 0 and std 1. Some float32 bounds between 5.22 and 5.30 in size give NaN.",
     .prepare = prepare_truncated_normal},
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
     .prepare = prepare_exponential},
    {.op = SB_OP_GUMBEL,
     FLOATS,
     .libm_dtypes = SB_ONLY(FLOAT64),
     .call = "jax.random.gumbel(key, {shape}, '{dtype}')",
     .prepare = prepare_gumbel},
    {.op = SB_OP_CHOICE,
     .dtypes = SB_ONLY(INT32) | SB_ONLY(FLOAT32),
     .default_dtype = SB_INT32,
     .takes = SB_TAKES_KEY_PATH | SB_POPULATION_TAKES,
     .slice_cost = SB_SLICE_JUMP,
     .call = "jax.random.choice(key, {a}, {shape}, {replace}, {weights})",
     .note = "Without replacement it is made whole.",
     .prepare = prepare_choice,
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
     .prepare = prepare_categorical,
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
    .check_seeds = check_key, .samplers = samplers, .sampler_count = SB_COUNT_OF(samplers),        \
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
