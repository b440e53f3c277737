/* The constants are XLA's, and steps are fused where it fuses them. */
#include "core/engines/jax/logarithms.h"

#include "core/engines/jax/arithmetic.h"
#include "core/engines/sampler.h"
#include "core/math/libm.h"

/* sqrt(2) - 1, and 1 - sqrt(1/2) rounded up. */
#define NEAR_END 0x1.a827999fcef32p-2
#define EARLY_END 0x1.2bec333018868p-2

SB_INLINE vf32 polynomial_log_f32(vf32 y) {
    static const float early[] = {0x1.204376p-4F, -0x1.d7a37p-4F, 0x1.de4a34p-4F};
    static const float middle[] = {-0x1.fcba9ep-4F, 0x1.23d37ep-3F, -0x1.555cap-3F};
    static const float late[] = {0x1.999d58p-3F, -0x1.fffff8p-3F, 0x1.555554p-2F};
    vf32 mantissa = (vf32)(((vu32)y & 0x7FFFFF) | 0x3F000000);
    vi32 doubled = mantissa < 0x1.6a09e6p-1F;
    vf32 exponent = v_i32_to_f32(((vi32)y >> 23) - 126 + doubled);
    vf32 r = (mantissa - 1) + (vf32)((vi32)mantissa & doubled);
    vf32 r2 = r * r, r3 = r2 * r;
    vf32 sum = v_fma_f32(FUSED_HORNER(r, early), r3, FUSED_HORNER(r, middle));
    sum = v_fma_f32(sum, r3, FUSED_HORNER(r, late));
    sum = v_fma_f32(sum, r3, exponent * -0x1.bd0106p-13F);
    sum += v_fma_f32(v_splat_f32(-0.5F), r2, r);
    return v_fma_f32(exponent, v_splat_f32(0x1.63p-1F), sum);
}

/* t - t^2 / 2 + t^3 * ratio. */
#define DEFINE_LOG1P_SUM(f)                                                                        \
    SB_INLINE v##f log1p_sum_##f(v##f t, v##f ratio, sb_jax_logarithm way) {                       \
        v##f t2 = t * t, t3 = t * t2, minus_half = v_splat_##f(-0.5F);                             \
        return t + (way == SB_JAX_LOG_FUSES_CUBE ? v_fma_##f(t3, ratio, minus_half * t2)           \
                                                 : v_fma_##f(minus_half, t2, t3 * ratio));         \
    }
DEFINE_LOG1P_SUM(f32)
DEFINE_LOG1P_SUM(f64)

static const float log1p_above[] = {0x1.7bc096p-15F, 0x1.fe818ap-2F, 0x1.a509f4p+2F, 0x1.de9738p+4F,
                                    0x1.e798ecp+5F,  0x1.c8e75ap+5F, 0x1.40a202p+4F};
static const float log1p_below[] = {1,
                                    0x1.e2035ap+3F,
                                    0x1.4c30b6p+6F,
                                    0x1.bb865ap+7F,
                                    0x1.351946p+8F,
                                    0x1.b0db14p+7F,
                                    0x1.e0f304p+5F};

SB_INLINE vf32 near_log1p_f32(vf32 t, sb_jax_logarithm way) {
    return log1p_sum_f32(t, FUSED_HORNER(t, log1p_above) / FUSED_HORNER(t, log1p_below), way);
}

SB_INLINE vf32 half(vf32 x) {
    return v_round_to(SB_FLOAT16, x);
}

static vf32 near_log1p_f16(vf32 t) {
    vf32 above = {0}, below = {0}, t2 = half(t * t);
    for (size_t i = 0; i < SB_COUNT_OF(log1p_above); i++) {
        above = half(half(above * t) + half(v_splat_f32(log1p_above[i])));
        below = half(half(below * t) + half(v_splat_f32(log1p_below[i])));
    }
    return t + half(half(t2 / -2) + half(half(t * t2) * half(above / below)));
}

SB_INLINE vf64 near_log1p_f64(vf64 t, sb_jax_logarithm way) {
    static const double above[] = {
        0x1.7bc0962b395cap-15, 0x1.fe818a0fe1a83p-2, 0x1.a509f46f4fa53p+2, 0x1.de9738b8cb9c9p+4,
        0x1.e798eb86c3351p+5,  0x1.c8e7597479a1p+5,  0x1.40a202d99830ap+4};
    static const double below[] = {1,
                                   0x1.e20359e903e37p+3,
                                   0x1.4c30b52213498p+6,
                                   0x1.bb86590fcfb56p+7,
                                   0x1.351945dc908a5p+8,
                                   0x1.b0db13e48e066p+7,
                                   0x1.e0f304466448ep+5};
    return log1p_sum_f64(t, FUSED_HORNER(t, above) / FUSED_HORNER(t, below), way);
}

/* With y = 2^exponent (1 + r), it is exponent log(2) + r + r^2 * above / below. Each of those two
 * is summed as its even and its odd powers. */
SB_INLINE vf32 ratio_log_f32(vf32 y) {
    static const float above_even[] = {-0x1.1c7faap-7F, -0x1.800002p-2F};
    static const float above_odd[] = {0x1.1fba6ep-10F, -0x1.235b04p-2F};
    static const float below_even[] = {0x1.6b97b6p-2F, 0x1.8p-1F};
    vf32 mantissa = (vf32)(((vu32)y & 0x7FFFFF) | 0x3F800000);
    vi32 halved = mantissa > (float)M_SQRT2;
    vf32 exponent = v_i32_to_f32(((vi32)y >> 23) - 127 - halved);
    vf32 r = v_select_f32(halved, mantissa / 2, mantissa) - 1, r2 = r * r;
    vf32 above = v_fma_f32(r, FUSED_HORNER(r2, above_odd), FUSED_HORNER(r2, above_even));
    vf32 below = v_fma_f32(r, v_splat_f32(0x1.11ad7cp+0F), FUSED_HORNER(r2, below_even));
    return v_fma_f32(exponent, v_splat_f32((float)M_LN2), v_fma_f32(r2, above / below, r));
}

SB_INLINE vf64 ratio_log_f64(vf64 y) {
    static const double above_even[] = {-0x1.65e187b09795ap-5, -0x1.49727521ddaa7p-1,
                                        -0x1.147ae147ae146p-2};
    static const double above_odd[] = {-0x1.16d4859cd5274p-9, -0x1.0bb903aae25cfp-2,
                                       -0x1.6276b9b2aa25p-1};
    static const double below_even[] = {0x1.1c8e8dafedfb8p-9, 0x1.94a70f951de32p-2,
                                        0x1.1709c38f0c35ep+1, 0x1.147ae147ae148p-1};
    static const double below_odd[] = {0x1.adf52f67fd085p-5, 0x1.51e575817ee8bp+0,
                                       0x1.be9faf7539815p+0};
    vf64 mantissa = (vf64)(((vu64)y & 0xFFFFFFFFFFFFF) | 0x3FF0000000000000);
    vi64 halved = mantissa > M_SQRT2;
    /* A small integer in the last places of 2^52 needs no conversion. */
    vf64 exponent = (vf64)((((vu64)y >> 52) - (vu64)halved) | 0x4330000000000000) - (0x1p52 + 1023);
    vf64 r = v_select_f64(halved, mantissa / 2, mantissa) - 1, r2 = r * r;
    vf64 above = v_fma_f64(r, FUSED_HORNER(r2, above_odd), FUSED_HORNER(r2, above_even));
    vf64 below = v_fma_f64(r, FUSED_HORNER(r2, below_odd), FUSED_HORNER(r2, below_even));
    return v_fma_f64(exponent, v_splat_f64(M_LN2), v_fma_f64(r2, above / below, r));
}

void SB_HERE(sb_jax_minus_log_f32)(sb_jax_logarithm way, const sb_dtype *dtype, size_t count,
                                   float *values) {
    for (size_t i = 0; i < count; i += SB_LANES) {
        vf32 x = v_load_f32(values + i);
        vf32 log = way == SB_JAX_LOG_RATIO ? ratio_log_f32(x) : polynomial_log_f32(x);
        v_store_f32(values + i, v_round_to(dtype->id, -log));
    }
}

void SB_HERE(sb_jax_minus_log_f64)(sb_jax_logarithm way, size_t count, double *values) {
    if (way == SB_JAX_LOG_RATIO) {
        for (size_t i = 0; i < count; i += SB_LANES_64) {
            v_store_f64(values + i, -ratio_log_f64(v_load_f64(values + i)));
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        values[i] = -sb_log(values[i]);
    }
}

SB_INLINE void minus_log1ps_f32(sb_jax_logarithm way, size_t count, float *values) {
    for (size_t i = 0; i < count; i += SB_LANES) {
        vf32 x = v_load_f32(values + i);
        if (way == SB_JAX_LOG_RATIO) {
            v_store_f32(values + i, v_abs_f32(ratio_log_f32(1 - x)));
        } else {
            vf32 small =
                way == SB_JAX_LOG_IN_FLOAT16 ? near_log1p_f16(-x) : near_log1p_f32(-x, way);
            v_store_f32(values + i,
                        -v_select_f32(x < (float)NEAR_END, small, polynomial_log_f32(1 - x)));
        }
    }
}

/* The common ways get loops of their own, with no branch. */
void SB_HERE(sb_jax_minus_log1p_f32)(sb_jax_logarithm way, size_t count, float *values) {
    if (way == SB_JAX_LOG_USUAL) {
        minus_log1ps_f32(SB_JAX_LOG_USUAL, count, values);
    } else if (way == SB_JAX_LOG_FUSES_CUBE) {
        minus_log1ps_f32(SB_JAX_LOG_FUSES_CUBE, count, values);
    } else {
        minus_log1ps_f32(way, count, values);
    }
}

void SB_HERE(sb_jax_minus_log1p_f64)(sb_jax_logarithm way, size_t count, double *values) {
    if (way == SB_JAX_LOG_RATIO) {
        for (size_t i = 0; i < count; i += SB_LANES_64) {
            v_store_f64(values + i, v_abs_f64(ratio_log_f64(1 - v_load_f64(values + i))));
        }
        return;
    }
    double end = way == SB_JAX_LOG_ENDS_EARLY ? EARLY_END : NEAR_END;
    enum { AT_ONCE = 256 };
    for (double *batch = values; batch < values + count; batch += AT_ONCE) {
        size_t size = SB_MIN((size_t)(values + count - batch), AT_ONCE), far_count = 0;
        /* Listing the calls first spares a branch that nothing could predict. */
        uint8_t places[AT_ONCE] = {0};
        double rests[AT_ONCE], logs[AT_ONCE];
        for (size_t i = 0; i < size; i++) {
            places[far_count] = (uint8_t)i;
            rests[far_count] = 1 - batch[i];
            far_count += batch[i] >= end;
        }
        sb_log_each(far_count, rests, logs);
        for (size_t i = 0; i < size; i += SB_LANES_64) {
            v_store_f64(batch + i, -near_log1p_f64(-v_load_f64(batch + i), way));
        }
        for (size_t i = 0; i < far_count; i++) {
            batch[places[i]] = -logs[i];
        }
    }
}
