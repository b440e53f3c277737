/* TensorFlow 2.19.1 on an x86-64 CPU, in eager mode. The three engines differ only in how seeds
 * become a Philox key and counter. */
#include "core/distributions/remainder.h"
#include "core/dtypes/encode.h"
#include "core/engines/tensorflow/floats.h"
#include "core/engines/tensorflow/seeds.h"
#include "core/generators/philox.h"
#include "core/math/libm.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* A group is the elements that one block gives: two in a 64-bit type, else four. */
#define MOST_GROUPS (SB_TILE / 2)
#define TRUNCATED_BLOCKS_PER_ELEMENT 64

/* Values before scaling: doubles for float64, else floats. */
typedef union {
    float narrow[SB_TILE];
    double wide[SB_TILE];
} tile;

static bool is_wide(const sb_draw *draw) {
    return draw->dtype->bits == 64;
}

static size_t group_size(const sb_draw *draw) {
    return is_wide(draw) ? 2 : 4;
}

static size_t list_groups(const sb_draw *draw, const sb_quads *quads, uint64_t *groups) {
    unsigned halved = is_wide(draw);
    size_t count = quads->count << halved;
    for (size_t i = 0; i < count; i++) {
        groups[i] = (sb_quad_at(quads, i >> halved) << halved) + (i & halved);
    }
    return count;
}

static void block_words(const sb_draw *draw, const sb_quads *blocks, uint32_t *words) {
    const sb_tensorflow_params *p = SB_PARAMS(const sb_tensorflow_params, draw);
    uint64_t base = (uint64_t)p->counter, stream = (uint64_t)(p->counter >> 64);
    SB_KERNEL(sb_philox_words)(p->key, stream, base, blocks, words);
    /* The counter has 128 bits, and the kernel does not carry into the upper half. */
    for (size_t i = 0; base > 0 && i < blocks->count; i++) {
        uint64_t block = base + sb_quad_at(blocks, i);
        if (block < base) {
            sb_philox_block(p->key, stream + 1, block, words + 4 * i);
        }
    }
}

static void listed_words(const sb_draw *draw, const uint64_t *blocks, size_t count,
                         uint32_t *words) {
    for (size_t done = 0; done < count; done += SB_TILE / 4) {
        sb_quads part = {.list = blocks + done, .count = SB_MIN(count - done, SB_TILE / 4)};
        block_words(draw, &part, words + 4 * done);
    }
}

/* Group g takes block g. */
static void group_words(const sb_draw *draw, const sb_quads *quads, uint32_t *words) {
    if (is_wide(draw)) {
        uint64_t groups[MOST_GROUPS];
        listed_words(draw, groups, list_groups(draw, quads, groups), words);
    } else {
        block_words(draw, quads, words);
    }
}

static void box_muller(const sb_draw *draw, const uint32_t *words, size_t count, tile *normals) {
    if (!is_wide(draw)) {
        SB_KERNEL(sb_tensorflow_normals_f32)(words, count, normals->narrow);
        return;
    }
    SB_KERNEL(sb_tensorflow_fractions_f64)(words, count, normals->wide);
    enum { MOST_PAIRS = 64 };
    double units[MOST_PAIRS], logs[MOST_PAIRS], sines[MOST_PAIRS], cosines[MOST_PAIRS];
    for (size_t first = 0; first < count / 2; first += MOST_PAIRS) {
        size_t pairs = SB_MIN(count / 2 - first, MOST_PAIRS);
        double *values = normals->wide + 2 * first;
        for (size_t i = 0; i < pairs; i++) {
            units[i] = SB_MAX(values[2 * i], 1e-7);
            sines[i] = 2 * M_PI * values[2 * i + 1];
        }
        sb_log_each(pairs, units, logs);
        sb_sincos_each(pairs, sines, sines, cosines);
        for (size_t i = 0; i < pairs; i++) {
            double radius = sqrt(-2 * logs[i]);
            values[2 * i] = sines[i] * radius;
            values[2 * i + 1] = cosines[i] * radius;
        }
    }
}

static void store_scaled(const sb_draw *draw, tile *values, size_t count, void *out) {
    sb_line scaling = SB_PARAMS(const sb_tensorflow_params, draw)->scaling;
    if (is_wide(draw)) {
        SB_KERNEL(sb_tensorflow_scale_f64)(scaling, count, values->wide);
        memcpy(out, values->wide, count * sizeof(double));
    } else {
        SB_KERNEL(sb_tensorflow_scale_f32)(draw->dtype, scaling, count, values->narrow);
        SB_KERNEL(sb_store_floats)(draw->dtype, values->narrow, count, out);
    }
}

static void fill_uniform(const sb_draw *draw, const sb_quads *quads, void *out) {
    uint32_t words[4 * MOST_GROUPS];
    tile fractions;
    size_t count = 4 * quads->count;
    group_words(draw, quads, words);
    if (is_wide(draw)) {
        SB_KERNEL(sb_tensorflow_fractions_f64)(words, count, fractions.wide);
    } else {
        SB_KERNEL(sb_tensorflow_fractions_f32)(draw->dtype, words, count, fractions.narrow);
    }
    store_scaled(draw, &fractions, count, out);
}

static void fill_normal(const sb_draw *draw, const sb_quads *quads, void *out) {
    uint32_t words[4 * MOST_GROUPS];
    tile normals;
    group_words(draw, quads, words);
    box_muller(draw, words, 4 * quads->count, &normals);
    store_scaled(draw, &normals, 4 * quads->count, out);
}

/* Moves the values under 2 in size from one group of `drawn` to `kept`, from `place` on, until the
 * group there is full. Returns the next free place. */
static size_t keep_central(bool wide, const tile *drawn, size_t group, tile *kept, size_t place) {
    size_t size = wide ? 2 : 4;
    size_t end = (place | (size - 1)) + 1;
    for (size_t i = group * size; i < (group + 1) * size && place < end; i++) {
        if (wide) {
            kept->wide[place] = drawn->wide[i];
            place += fabs(drawn->wide[i]) < 2;
        } else {
            kept->narrow[place] = drawn->narrow[i];
            place += fabsf(drawn->narrow[i]) < 2;
        }
    }
    return place;
}

/* Each group has a run of blocks to itself. A pass takes one more for every group still short. */
static void fill_truncated_normal(const sb_draw *draw, const sb_quads *quads, void *out) {
    uint64_t blocks[MOST_GROUPS] = {0};
    size_t places[MOST_GROUPS];
    uint32_t words[4 * MOST_GROUPS];
    tile drawn, kept;
    bool wide = is_wide(draw);
    size_t size = group_size(draw);
    size_t pending = list_groups(draw, quads, blocks);
    for (size_t i = 0; i < pending; i++) {
        blocks[i] *= TRUNCATED_BLOCKS_PER_ELEMENT * size;
        places[i] = i * size;
    }
    while (pending > 0) {
        size_t padded = (pending + SB_QUAD_MULTIPLE - 1) / SB_QUAD_MULTIPLE * SB_QUAD_MULTIPLE;
        listed_words(draw, blocks, padded, words);
        box_muller(draw, words, padded * size, &drawn);
        size_t still = 0;
        for (size_t i = 0; i < pending; i++) {
            size_t end = (places[i] | (size - 1)) + 1;
            places[still] = keep_central(wide, &drawn, i, &kept, places[i]);
            blocks[still] = blocks[i] + 1;
            still += places[still] < end;
        }
        pending = still;
    }
    store_scaled(draw, &kept, 4 * quads->count, out);
}

/* In int64 an element takes two words, the low one first. */
static void fill_randint(const sb_draw *draw, const sb_quads *quads, void *out) {
    uint64_t low = (uint64_t)draw->low, span = (uint64_t)(draw->high - draw->low), *wide = out;
    uint32_t *narrow = out;
    size_t count = 4 * quads->count;
    group_words(draw, quads, out);
    if (is_wide(draw)) {
        for (size_t i = 0; i < count; i++) {
            wide[i] = low + wide[i] % span;
        }
        return;
    }
    sb_divisor divisor = sb_divisor_of(span);
    for (size_t i = 0; i < count; i++) {
        narrow[i] = (uint32_t)low + sb_remainder(narrow[i], divisor);
    }
}

/* The bounds cannot be chosen, so a given one need only agree as far as rounding lets it. */
static bool fix_bound(sb_draw *draw, sb_slot slot, sb_error *error) {
    double mean = draw->attr[SB_MEAN], reach = 2 * fabs(draw->attr[SB_STD]);
    double bound = slot == SB_LOW ? mean - reach : mean + reach;
    double slack = (fabs(mean) + reach) * (is_wide(draw) ? 0x1p-50 : 0x1p-22);
    if (sb_attr_given(draw, slot) && fabs(draw->attr[slot] - bound) > slack) {
        sb_phrase rule;
        snprintf(rule.text, sizeof rule.text,
                 "left out or equal to %.40s, since TensorFlow always cuts at mean %c 2 std",
                 sb_real_text(bound).text, slot == SB_LOW ? '-' : '+');
        return sb_fail_attr(error, draw, slot, rule.text);
    }
    draw->attr[slot] = bound;
    return true;
}

static bool prepare_op(sb_draw *draw, sb_error *error) {
    sb_line *scaling = &SB_PARAMS(sb_tensorflow_params, draw)->scaling;
    draw->mostly_scalar = draw->uses_libm;
    switch (draw->sampler->op) {
    case SB_OP_UNIFORM:
        return sb_flushed_uniform(draw, scaling, error);
    case SB_OP_TRUNCATED_NORMAL:
        return sb_flushed_normal(draw, scaling, error) && fix_bound(draw, SB_LOW, error) &&
               fix_bound(draw, SB_HIGH, error);
    case SB_OP_RANDINT:
        return draw->high <= sb_dtype_max(draw->dtype) ||
               sb_fail_attr(error, draw, SB_HIGH,
                            is_wide(draw)
                                ? "below 2^63, since TensorFlow holds it in an int64"
                                : "at most 2147483647, since TensorFlow holds it in an int32");
    default:
        return sb_flushed_normal(draw, scaling, error);
    }
}

/* With its default minval, tf.random.uniform adds nothing, and that is what adding -0 does. It
 * shows only in the zeros of a negative maxval. */
static bool prepare_stateful(sb_draw *draw, sb_error *error) {
    bool keeps_sign = draw->op->id == SB_OP_UNIFORM && !sb_attr_given(draw, SB_LOW) &&
                      !draw->is_earlier && signbit(draw->attr[SB_HIGH]);
    if (keeps_sign) {
        draw->attr[SB_LOW] = -0.0;
    }
    sb_tensorflow_seed_stateful(draw);
    return prepare_op(draw, error) &&
           (!keeps_sign || SB_PARAMS(sb_tensorflow_params, draw)->scaling.scale < 0 ||
            sb_fail(error, "attrs.high",
                    "high is -0 in %s, so TensorFlow gives only -0; for +0, give low=0",
                    draw->dtype->name));
}

static bool prepare_stateless(sb_draw *draw, sb_error *error) {
    sb_tensorflow_seed_stateless(draw);
    return prepare_op(draw, error);
}

static bool prepare_generator(sb_draw *draw, sb_error *error) {
    sb_tensorflow_seed_generator(draw);
    return prepare_op(draw, error);
}

#define FLOATS .dtypes = SB_WIDE_FLOATS | SB_HALF_FLOATS, .default_dtype = SB_FLOAT32

/* The arguments after `seed` are more fields of every row. */
#define SAMPLERS(prefix, seed, ...)                                                                \
    {                                                                                              \
        {.op = SB_OP_UNIFORM,                                                                      \
         FLOATS,                                                                                   \
         __VA_ARGS__,                                                                              \
         .fill_quads = fill_uniform,                                                               \
         .call = prefix "uniform({shape}, minval=float({low}), maxval={high}, " seed,              \
         .note = "Rounding can make a value equal high."},                                         \
            {.op = SB_OP_NORMAL,                                                                   \
             FLOATS,                                                                               \
             __VA_ARGS__,                                                                          \
             .libm_dtypes = SB_ONLY(FLOAT64),                                                      \
             .fill_quads = fill_normal,                                                            \
             .call = prefix "normal({shape}, mean={mean}, stddev={std}, " seed,                    \
             .note = "No value lies beyond 5.68 std, in float64 either."},                         \
            {.op = SB_OP_TRUNCATED_NORMAL,                                                         \
             FLOATS,                                                                               \
             __VA_ARGS__,                                                                          \
             .libm_dtypes = SB_ONLY(FLOAT64),                                                      \
             .fill_quads = fill_truncated_normal,                                                  \
             .call = prefix "truncated_normal({shape}, mean={mean}, stddev={std}, " seed,          \
             .note = "Always cut at mean +- 2 std, which is what low and high default to."},       \
            {.op = SB_OP_RANDINT,                                                                  \
             .dtypes = SB_ONLY(INT32) | SB_ONLY(INT64),                                            \
             .default_dtype = SB_INT32,                                                            \
             __VA_ARGS__,                                                                          \
             .fill_quads = fill_randint,                                                           \
             .call = prefix "uniform({shape}, minval={low}, maxval={high}, " seed,                 \
             .note = "A plain remainder, so wide ranges are biased. int64 is another stream."},    \
    }

static const sb_sampler stateful_samplers[] =
    SAMPLERS("tf.random.", "dtype=tf.{dtype}, seed={seed2})", .prepare = prepare_stateful,
             .takes = SB_TAKES_SEED2 | SB_TAKES_KEY_PATH);
static const sb_sampler stateless_samplers[] =
    SAMPLERS("tf.random.stateless_", "dtype=tf.{dtype}, seed=seed)", .prepare = prepare_stateless,
             .takes = SB_TAKES_SEED2);
static const sb_sampler generator_samplers[] =
    SAMPLERS("generator.", "dtype=tf.{dtype})", .prepare = prepare_generator);

#define TENSORFLOW                                                                                 \
    .reference = "TensorFlow 2.19.1", .stream_version = 1, .cast = &sb_cast_tensorflow,            \
    .arithmetic = {.narrows_factors = true, .narrows_terms = true, .flushes = true}

const sb_engine sb_engine_tensorflow = {
    .name = "tensorflow",
    .aliases = "tf",
    TENSORFLOW,
    .seeding = "tf.random.set_seed({seed})",
    .quirks = "seed2 is the call's own seed, and None if it is left out. With seed2 alone, seed is "
              "TensorFlow's default, 87654321. Both are reduced modulo 2^31 - 1. Subnormals "
              "count as zero, except in float16.",
    .seed_forms = SB_SEED_INT64,
    .takes_after = true,
    .samplers = stateful_samplers,
    .sampler_count = SB_COUNT_OF(stateful_samplers),
    .default_seeds = sb_tensorflow_default_seeds,
    .check_seeds = sb_tensorflow_check_stateful,
    .advance = sb_tensorflow_advance_stateful,
};

const sb_engine sb_engine_tensorflow_stateless = {
    .name = "tensorflow-stateless",
    .aliases = "tf-stateless",
    TENSORFLOW,
    .seeding = "seed = tf.constant([{seed}, {seed2}], tf.int64)",
    .quirks = "Under jit_compile=True TensorFlow gives another stream. Subnormals count as zero, "
              "except in float16.",
    .seed_forms = SB_SEED_PAIR | SB_SEED_INT64,
    .samplers = stateless_samplers,
    .sampler_count = SB_COUNT_OF(stateless_samplers),
};

const sb_engine sb_engine_tensorflow_generator = {
    .name = "tensorflow-generator",
    .aliases = "tf-generator",
    TENSORFLOW,
    .seeding = "generator = tf.random.Generator.from_seed({seed})",
    .quirks = "The seed is the counter, so nearby seeds give the same values a few places apart. "
              "Subnormals count as zero, except in float16.",
    .seed_forms = SB_SEED_WIDE | SB_SEED_SIGNED,
    .takes_after = true,
    .takes_offset = true,
    .samplers = generator_samplers,
    .sampler_count = SB_COUNT_OF(generator_samplers),
    .advance = sb_tensorflow_advance_generator,
};
