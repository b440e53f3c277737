/* MindSpore 2.10.0 on the CPU, x86-64 Linux: its initializers, and the first call of a
 * StandardNormal operator. */
#include "core/distributions/libstdcxx.h"
#include "core/engines/mindspore/initializers.h"
#include "core/generators/minstd.h"
#include "core/generators/philox.h"

#include <inttypes.h>
#include <math.h>

static void seed_generator(void *generator, const sb_draw *draw) {
    uint32_t words[4];
    sb_philox_scramble(draw->seed, draw->seed2, words);
    *(sb_minstd *)generator = sb_minstd_seeded((uint64_t)words[1] << 32 | words[0]);
}

static bool check_operator_seed(const char *field, uint64_t seed, sb_error *error) {
    return seed <= INT64_MAX ||
           sb_fail(error, field,
                   "MindSpore's StandardNormal takes a %s from 0 to 2^63 - 1; got %" PRIu64
                   " (%" PRId64 " if signed)",
                   field, seed, (int64_t)seed);
}

static bool prepare_standard_normal(sb_draw *draw, sb_error *error) {
    if (draw->seed == 0 && draw->seed2 == 0) {
        return sb_fail(error, "seed",
                       "seeds 0, 0 cannot be reproduced: MindSpore's StandardNormal then seeds "
                       "itself from the system. Give a nonzero seed or seed2; uniform, normal and "
                       "truncated_normal take seed 0");
    }
    draw->mostly_scalar = true;
    *SB_PARAMS(sb_line, draw) = (sb_line){.scale = 1, .shift = 0};
    return check_operator_seed("seed", draw->seed, error) &&
           check_operator_seed("seed2", draw->seed2, error);
}

static void next_standard_normal(sb_walk *walk, size_t count, void *out) {
    sb_cxx_normal(walk, SB_KERNEL(sb_minstd_units_f32), count, out);
}

static uint64_t skip_normal(sb_walk *walk, uint64_t count) {
    return sb_cxx_skip_normal(walk, SB_KERNEL(sb_minstd_units_f32), count);
}

/* Some of MindSpore's threads flush subnormals to zero, and any may run Mul or Add. A nonzero
 * standard normal is at least 2^-36 in size, so attributes above 2^-90 never make a subnormal. */
static bool check_never_subnormal(const sb_draw *draw, sb_slot slot, sb_error *error) {
    float size = fabsf(sb_attr_f32(draw, slot));
    return size == 0 || size >= 1e-27F ||
           sb_fail_attr(error, draw, slot,
                        "0 or at least 1e-27 in size: below that, MindSpore's result changes from "
                        "run to run");
}

static bool prepare_random_normal(sb_draw *draw, sb_error *error) {
    return prepare_standard_normal(draw, error) &&
           sb_check_finite_f32(draw, SB_MEAN, SB_STD, error) &&
           check_never_subnormal(draw, SB_MEAN, error) &&
           check_never_subnormal(draw, SB_STD, error);
}

static void next_random_normal(sb_walk *walk, size_t count, void *out) {
    next_standard_normal(walk, count, out);
    /* A mean of 0 adds no node. Adding -0 is the same: it changes nothing, not even a -0. */
    float mean = sb_attr_f32(walk->draw, SB_MEAN);
    sb_line line = {.scale = sb_attr_f32(walk->draw, SB_STD), .shift = mean != 0 ? mean : -0.0};
    SB_KERNEL(sb_apply_line_f32)(line, count, out);
}

static const sb_sampler samplers[] = {
    {
        .op = SB_OP_UNIFORM,
        .dtypes = SB_ONLY(FLOAT32),
        .default_dtype = SB_FLOAT32,
        .takes = SB_TAKES_KEY_PATH,
        .slice_cost = SB_SLICE_DIRECT,
        .call = "filled(ms._c_expression._random_uniform, {shape}, {low}, {high})",
        .note = "Rounding can give high.",
        .prepare = sb_mindspore_prepare_uniform,
        .fill_quads = sb_mindspore_fill_uniform,
    },
    {
        .op = SB_OP_NORMAL,
        .dtypes = SB_ONLY(FLOAT32),
        .default_dtype = SB_FLOAT32,
        .libm_dtypes = SB_ONLY(FLOAT32),
        .takes = SB_TAKES_KEY_PATH,
        .slice_cost = SB_SLICE_DIRECT,
        .call = "filled(ms._c_expression._random_normal, {shape}, {mean}, {std})",
        .prepare = sb_mindspore_prepare_normal,
        .fill_quads = sb_mindspore_fill_normal,
    },
    {
        .op = SB_OP_TRUNCATED_NORMAL,
        .dtypes = SB_ONLY(FLOAT32),
        .default_dtype = SB_FLOAT32,
        .libm_dtypes = SB_ONLY(FLOAT32),
        .takes = SB_TAKES_KEY_PATH,
        .slice_cost = SB_SLICE_DIRECT,
        .call = "filled(ms._c_expression._truncated_normal, {shape}, {low}, {high}, {mean}, {std})",
        .note = "Nothing is clamped: bounds far in a tail give values outside them.",
        .prepare = sb_mindspore_prepare_truncated,
        .fill_quads = sb_mindspore_fill_truncated,
    },
    {
        .op = SB_OP_STANDARD_NORMAL,
        .dtypes = SB_ONLY(FLOAT32),
        .default_dtype = SB_FLOAT32,
        .libm_dtypes = SB_ONLY(FLOAT32),
        .takes = SB_TAKES_SEED2,
        .slice_cost = SB_SLICE_REPLAY,
        .call = "ms.ops.StandardNormal({seed}, {seed2})(tuple({shape}))",
        .note = "The operator's first call; another stream than normal. Seeds 0, 0 are refused.",
        .prepare = prepare_standard_normal,
        .next = next_standard_normal,
        .skip = skip_normal,
    },
    {
        .op = SB_OP_RANDOM_NORMAL,
        .dtypes = SB_ONLY(FLOAT32),
        .default_dtype = SB_FLOAT32,
        .libm_dtypes = SB_ONLY(FLOAT32),
        .takes = SB_TAKES_SEED2,
        .slice_cost = SB_SLICE_REPLAY,
        .call = "ms.ops.StandardNormal({seed}, {seed2})(tuple({shape})) * {scale} + {mean}",
        .note = "seed2 defaults to seed. Lite's converter loses the scale when mean is set too; "
                "this keeps it.",
        .prepare = prepare_random_normal,
        .next = next_random_normal,
        .skip = skip_normal,
    },
};

const sb_engine sb_engine_mindspore = {
    .name = "mindspore",
    .reference = "MindSpore 2.10.0, CPU",
    .seeding = "def filled(draw, shape, *attrs):\n"
               "    out = np.empty(shape, np.float32)\n"
               "    draw({seed}, out, *attrs)\n"
               "    return out",
    .quirks =
        "Attributes are rounded to float32. With a key_path, the seed is that of set_seed and "
        "the tensor is one of mindspore.common.initializer. StandardNormal with seeds 0, 0 "
        "and LogNormalReverse cannot be seeded.",
    .stream_version = 1,
    .cast = &sb_cast_mindspore,
    .arithmetic = {.may_flush = true},
    .samplers = samplers,
    .sampler_count = SB_COUNT_OF(samplers),
    .why_not = {[SB_OP_LOG_NORMAL] = "MindSpore's LogNormalReverse cannot be seeded"},
    .generator_size = sizeof(sb_minstd),
    .seed_generator = seed_generator,
};
