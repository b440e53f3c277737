/* PaddlePaddle 3.3.1 on the CPU, x86-64 Linux: the generator that paddle.seed sets. */
#include "core/distributions/libstdcxx.h"
#include "core/dtypes/encode.h"
#include "core/engines/paddle/exp.h"
#include "core/engines/paddle/truncated.h"
#include "core/generators/mt19937_64.h"
#include "core/math/libm.h"

#include <math.h>

static void seed_generator(void *generator, const sb_draw *draw) {
    sb_mt64_seed(generator, (uint32_t)draw->seed);
    sb_mt64_skip(generator, draw->offset);
}

static sb_position tell(const void *generator) {
    return (sb_position){.offset = ((const sb_mt64 *)generator)->words_used};
}

static sb_unit_draws *units_of(const sb_draw *draw) {
    return draw->dtype->id == SB_FLOAT64 ? SB_KERNEL(sb_mt64_units_f64)
                                         : SB_KERNEL(sb_mt64_units_f32);
}

static uint64_t skip_word_each(sb_walk *walk, uint64_t count) {
    sb_mt64_skip(walk->generator, count);
    return count;
}

static uint64_t jump_work(const sb_draw *draw, uint64_t count) {
    (void)draw;
    return sb_mt64_skip_work(count);
}

static uint64_t skip_normal(sb_walk *walk, uint64_t count) {
    return sb_cxx_skip_normal(walk, units_of(walk->draw), count);
}

static void revive_tiny_values(size_t count, float *values) {
    for (size_t i = 0; i < count; i++) {
        values[i] = sb_revived_for_float16(values[i]);
    }
}

/* The 16-bit types are drawn as float32 into a tile, and converted from there. */
static void *values_for(const sb_draw *draw, float *tile, void *out) {
    return sb_dtype_in(draw->dtype, SB_HALF_FLOATS) ? tile : out;
}

static void convert(const sb_draw *draw, size_t count, void *values, void *out) {
    if (draw->dtype->id == SB_FLOAT16) {
        revive_tiny_values(count, values);
    }
    if (values != out) {
        SB_KERNEL(sb_store_floats)(draw->dtype, values, count, out);
    }
}

static void next_uniform(sb_walk *walk, size_t count, void *out) {
    float tile[SB_TILE];
    void *values = values_for(walk->draw, tile, out);
    sb_cxx_uniform(walk->draw, units_of(walk->draw), walk->generator, count, values);
    convert(walk->draw, count, values, out);
}

static void next_normal(sb_walk *walk, size_t count, void *out) {
    float tile[SB_TILE];
    void *values = values_for(walk->draw, tile, out);
    sb_cxx_normal(walk, units_of(walk->draw), count, values);
    convert(walk->draw, count, values, out);
}

static void next_truncated_normal(sb_walk *walk, size_t count, void *out) {
    float tile[SB_TILE];
    void *values = values_for(walk->draw, tile, out);
    units_of(walk->draw)(walk->generator, count, values);
    SB_KERNEL(sb_paddle_truncate)(walk->draw, count, values);
    convert(walk->draw, count, values, out);
}

/* How many of the next `count` elements lie in the tensor's whole packets. */
static size_t in_packets(const sb_walk *walk, size_t count) {
    const sb_draw *draw = walk->draw;
    uint64_t end = draw->count - draw->count % (SB_PADDLE_PACKET_BYTES / draw->dtype->size);
    return walk->position < end ? SB_MIN(count, end - walk->position) : 0;
}

static void next_log_normal(sb_walk *walk, size_t count, void *out) {
    const sb_dtype *dtype = walk->draw->dtype;
    next_normal(walk, count, out);
    size_t packed = in_packets(walk, count);
    if (dtype->id == SB_FLOAT64) {
        double *values = out;
        SB_KERNEL(sb_paddle_exp_f64)(packed, values);
        for (size_t i = packed; i < count; i++) {
            values[i] = sb_exp(values[i]);
        }
    } else if (dtype->id == SB_FLOAT32) {
        float *values = out;
        SB_KERNEL(sb_paddle_exp_f32)(packed, values);
        for (size_t i = packed; i < count; i++) {
            values[i] = sb_expf(values[i]);
        }
    } else {
        float tile[SB_TILE];
        for (size_t i = 0; i < count; i++) {
            tile[i] = sb_expf((float)sb_dtype_real(dtype, out, i));
        }
        convert(walk->draw, count, tile, out);
    }
}

static bool prepare_bernoulli(sb_draw *draw, sb_error *error) {
    if (draw->x && draw->x_dtype != draw->dtype) {
        return sb_fail(error, "dtype", "Paddle's bernoulli returns the dtype of x, %s; got %s",
                       draw->x_dtype->name, draw->dtype->name);
    }
    return true;
}

static void next_bernoulli(sb_walk *walk, size_t count, void *out) {
    const sb_draw *draw = walk->draw;
    units_of(draw)(walk->generator, count, out);
    if (draw->dtype->id == SB_FLOAT64) {
        const double *x = draw->x;
        double *values = out, p = draw->attr[SB_P];
        for (size_t i = 0; i < count; i++) {
            values[i] = values[i] < (x ? x[walk->position + i] : p);
        }
    } else {
        const float *x = draw->x;
        float *values = out, p = sb_attr_f32(draw, SB_P);
        for (size_t i = 0; i < count; i++) {
            values[i] = (float)(values[i] < (x ? x[walk->position + i] : p));
        }
    }
}

static bool prepare_randint(sb_draw *draw, sb_error *error) {
    if (draw->low < INT32_MIN || draw->high > INT32_MAX) {
        return sb_fail_attr(error, draw, draw->low < INT32_MIN ? SB_LOW : SB_HIGH,
                            "from -2147483648 to 2147483647: Paddle holds the bounds as int32");
    }
    return true;
}

/* Lemire's method on 64-bit words, as in libstdc++ from GCC 11. */
static void next_randint(sb_walk *walk, size_t count, void *out) {
    const sb_draw *draw = walk->draw;
    uint64_t range = (uint64_t)(draw->high - draw->low);
    uint64_t rejected_below = -range % range;
    uint64_t words[SB_TILE];
    uint32_t offsets[SB_TILE];
    for (size_t have = 0; have < count;) {
        size_t missing = count - have;
        SB_KERNEL(sb_mt64_words)(walk->generator, missing, words);
        for (size_t i = 0; i < missing; i++) {
            sb_uint128 product = (sb_uint128)words[i] * range;
            offsets[have] = (uint32_t)(product >> 64);
            have += (uint64_t)product >= rejected_below;
        }
    }
    SB_KERNEL(sb_store_integers)(draw->dtype, (uint64_t)draw->low, offsets, count, out);
}

#define ONE_WORD_EACH .slice_cost = SB_SLICE_JUMP, .skip = skip_word_each, .skip_work = jump_work

static const sb_sampler samplers[] = {
    {
        .op = SB_OP_UNIFORM,
        .dtypes = SB_WIDE_FLOATS | SB_HALF_FLOATS,
        .default_dtype = SB_FLOAT32,
        ONE_WORD_EACH,
        .call = "paddle.uniform({shape}, '{dtype}', min={low}, max={high})",
        .note = "Rounding can give high.",
        .prepare = sb_cxx_prepare_uniform,
        .next = next_uniform,
    },
    {
        .op = SB_OP_NORMAL,
        .dtypes = SB_WIDE_FLOATS | SB_HALF_FLOATS,
        .default_dtype = SB_FLOAT32,
        .libm_dtypes = SB_WIDE_FLOATS | SB_HALF_FLOATS,
        .slice_cost = SB_SLICE_REPLAY,
        .call = "paddle.tensor.random.gaussian({shape}, {mean}, {std}, dtype='{dtype}')",
        .note = "paddle.normal and paddle.randn give the same.",
        .prepare = sb_cxx_prepare_normal,
        .next = next_normal,
        .skip = skip_normal,
    },
    {
        .op = SB_OP_TRUNCATED_NORMAL,
        .dtypes = SB_WIDE_FLOATS | SB_ONLY(BFLOAT16),
        .default_dtype = SB_FLOAT32,
        .libm_dtypes = SB_WIDE_FLOATS | SB_ONLY(BFLOAT16),
        ONE_WORD_EACH,
        .call = "paddle.create_parameter({shape}, '{dtype}', default_initializer="
                "paddle.nn.initializer.TruncatedNormal({mean}, {std}, {low}, {high}))",
        .note = "Bounds far in one tail give the same bound everywhere.",
        .prepare = sb_paddle_prepare_truncated,
        .next = next_truncated_normal,
    },
    {
        .op = SB_OP_LOG_NORMAL,
        .dtypes = SB_WIDE_FLOATS | SB_ONLY(FLOAT16),
        .default_dtype = SB_FLOAT32,
        .libm_dtypes = SB_WIDE_FLOATS | SB_ONLY(FLOAT16),
        .slice_cost = SB_SLICE_REPLAY,
        .call = "paddle.tensor.random.gaussian({shape}, {mean}, {std}, dtype='{dtype}').exp()",
        .note = "paddle.log_normal gives the same. The last few elements take another exp, so a "
                "shorter tensor is not a prefix of a longer one.",
        .prepare = sb_cxx_prepare_normal,
        .next = next_log_normal,
        .skip = skip_normal,
    },
    {
        .op = SB_OP_BERNOULLI,
        .dtypes = SB_WIDE_FLOATS,
        .default_dtype = SB_FLOAT32,
        .takes = SB_TAKES_X,
        ONE_WORD_EACH,
        .call = "paddle.bernoulli(paddle.full({shape}, {p}, '{dtype}'))",
        .note = "With x it is paddle.bernoulli(x). The in-place bernoulli_ is another stream.",
        .prepare = prepare_bernoulli,
        .next = next_bernoulli,
    },
    {
        .op = SB_OP_RANDINT,
        .dtypes = SB_ONLY(INT32) | SB_ONLY(INT64),
        .default_dtype = SB_INT64,
        .slice_cost = SB_SLICE_REPLAY,
        .call = "paddle.randint({low}, {high}, {shape}, '{dtype}')",
        .note = "Both bounds must fit int32, for int64 output too.",
        .prepare = prepare_randint,
        .next = next_randint,
    },
};

const sb_engine sb_engine_paddle = {
    .name = "paddle",
    .reference = "PaddlePaddle 3.3.1, CPU",
    .seeding = "paddle.seed({seed})",
    .quirks = "Only the seed's low 32 bits count. low, high, mean and std are rounded to float32, "
              "for float64 output too. An operator's own seed argument selects another stream.",
    .stream_version = 1,
    .takes_after = true,
    .takes_offset = true,
    .cast = &sb_cast_paddle,
    .arithmetic = {.narrows_factors = true, .narrows_terms = true, .adds_zero = true},
    .samplers = samplers,
    .sampler_count = SB_COUNT_OF(samplers),
    .why_not = {[SB_OP_PERMUTATION] = "paddle.randperm is not reproduced"},
    .generator_size = sizeof(sb_mt64),
    .seed_generator = seed_generator,
    .tell = tell,
};
