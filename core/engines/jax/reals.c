#include "core/engines/jax/reals.h"

#include "core/dtypes/encode.h"
#include "core/engines/jax/floats.h"
#include "core/engines/jax/seeds.h"
#include "core/generators/threefry.h"
#include "core/math/libm.h"

#include <float.h>
#include <math.h>

typedef struct {
    sb_jax_key key;
    sb_line uniform;
    sb_jax_normal normal;
} params;

static params *keyed(sb_draw *draw) {
    params *p = SB_PARAMS(params, draw);
    p->key = sb_jax_key_of(draw);
    draw->uses_libm &= draw->sampler->op == SB_OP_TRUNCATED_NORMAL ||
                       sb_jax_logarithm_of(draw) != SB_JAX_LOG_RATIO;
    return p;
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

bool sb_jax_uniform_prepare(sb_draw *draw, sb_error *error) {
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

bool sb_jax_normal_prepare(sb_draw *draw, sb_error *error) {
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

bool sb_jax_truncated_normal_prepare(sb_draw *draw, sb_error *error) {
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

bool sb_jax_exponential_prepare(sb_draw *draw, sb_error *error) {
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

bool sb_jax_gumbel_prepare(sb_draw *draw, sb_error *error) {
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

void sb_jax_reals_fill(const sb_draw *draw, const sb_quads *quads, void *out) {
    const params *p = SB_PARAMS(const params, draw);
    /* A tiny tensor needs only the start of its batch. */
    size_t count = 4 * quads->count;
    if (!quads->list) {
        count = SB_MIN(count, (draw->count + 15) / 16 * 16);
    }
    if (sb_jax_is_64_bit(draw)) {
        uint64_t words[SB_TILE];
        sb_jax_wide_words(p->key, draw->count, quads, words);
        SB_KERNEL(sb_jax_uniform_f64)(p->uniform, words, count, out);
        transform_f64(draw, count, out);
        return;
    }
    uint32_t words[SB_TILE];
    float values[SB_TILE];
    sb_jax_words(p->key, draw->count, sb_jax_element_bits(draw), quads, words);
    SB_KERNEL(sb_jax_uniform_f32)(draw->dtype, p->uniform, words, count, values);
    transform_f32(draw, count, values);
    SB_KERNEL(sb_store_floats)(draw->dtype, values, count, out);
}

void sb_jax_first_values(const sb_draw *draw, uint32_t size, double values[SB_JAX_SIZES_AT_ONCE]) {
    enum { COUNT = SB_JAX_SIZES_AT_ONCE };
    const params *p = SB_PARAMS(const params, draw);
    uint32_t words[COUNT] = {0}, partners[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        partners[i] = sb_jax_is_64_bit(draw) ? size + i : (size + i + 1) / 2;
    }
    SB_KERNEL(sb_threefry_pairs)(p->key.words, COUNT, words, partners);
    if (sb_jax_is_64_bit(draw)) {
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
