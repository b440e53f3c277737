/* The approximations that XLA compiles for jaxlib 0.10.2 and 0.4.38, fused where it fuses. Their
 * constants are JAX's and XLA's. */
#include "core/engines/jax/floats.h"

#include "core/distributions/flushing.h"
#include "core/math/libm.h"

#include <math.h>

/* Horner's rule from the highest power, and XLA's maximum and minimum, where -0 is below +0. */
#define DEFINE_XLA_ARITHMETIC(f, u, scalar)                                                        \
    SB_INLINE v##f maximum_##f(v##f a, v##f b) {                                                   \
        return (v##f)((v##u)v_max_##f(a, b) & (v##u)v_max_##f(b, a));                              \
    }                                                                                              \
    SB_INLINE v##f minimum_##f(v##f a, v##f b) {                                                   \
        return (v##f)((v##u)v_min_##f(a, b) | (v##u)v_min_##f(b, a));                              \
    }                                                                                              \
    SB_INLINE v##f fused_horner_##f(v##f x, const scalar *terms, size_t count) {                   \
        v##f sum = v_splat_##f(terms[0]);                                                          \
        _Pragma("GCC unroll 32") for (size_t i = 1; i < count; i++) {                              \
            sum = v_fma_##f(sum, x, v_splat_##f(terms[i]));                                        \
        }                                                                                          \
        return sum;                                                                                \
    }
DEFINE_XLA_ARITHMETIC(f32, u32, float)
DEFINE_XLA_ARITHMETIC(f64, u64, double)
#define FUSED_HORNER(x, terms)                                                                     \
    _Generic((x), vf32 : fused_horner_f32, vf64 : fused_horner_f64)(x, terms, SB_COUNT_OF(terms))

SB_INLINE vf32 log_f32(vf32 y) {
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

/* t - t^2 / 2 + t^3 * ratio. JAX up to 0.6 fuses the cubic term, and later ones the square. */
#define DEFINE_LOG1P_SUM(f)                                                                        \
    SB_INLINE v##f log1p_sum_##f(v##f t, v##f ratio, bool is_old) {                                \
        v##f t2 = t * t, t3 = t * t2, minus_half = v_splat_##f(-0.5F);                             \
        return t + (is_old ? v_fma_##f(t3, ratio, minus_half * t2)                                 \
                           : v_fma_##f(minus_half, t2, t3 * ratio));                               \
    }
DEFINE_LOG1P_SUM(f32)
DEFINE_LOG1P_SUM(f64)

/* For t in (-1, 0]. */
SB_INLINE vf32 log1p_f32(vf32 t, bool is_old) {
    static const float above[] = {0x1.7bc096p-15F, 0x1.fe818ap-2F, 0x1.a509f4p+2F, 0x1.de9738p+4F,
                                  0x1.e798ecp+5F,  0x1.c8e75ap+5F, 0x1.40a202p+4F};
    static const float below[] = {1,
                                  0x1.e2035ap+3F,
                                  0x1.4c30b6p+6F,
                                  0x1.bb865ap+7F,
                                  0x1.351946p+8F,
                                  0x1.b0db14p+7F,
                                  0x1.e0f304p+5F};
    vf32 small = log1p_sum_f32(t, FUSED_HORNER(t, above) / FUSED_HORNER(t, below), is_old);
    return v_select_f32(t > -0x1.a8279ap-2F, small, log_f32(t + 1));
}

/* For t from 1 - sqrt(2) to 0. */
SB_INLINE vf64 log1p_f64(vf64 t, bool is_old) {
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
    return log1p_sum_f64(t, FUSED_HORNER(t, above) / FUSED_HORNER(t, below), is_old);
}

/* erfinv(x) / x, from w = -log(1 - x^2). */
SB_INLINE vf32 erfinv_ratio_f32(vf32 w) {
    static const float centre[] = {0x1.e2cb1p-26F,   0x1.70966cp-22F, -0x1.d8e6aep-19F,
                                   -0x1.26b582p-18F, 0x1.ca65b6p-13F, -0x1.48a81p-10F,
                                   -0x1.11c9dep-8F,  0x1.f91ec6p-3F,  0x1.805c5ep+0F};
    static const float tail[] = {-0x1.a3e136p-13F, 0x1.a76ad6p-14F, 0x1.61b8e4p-10F,
                                 -0x1.e17bcep-9F,  0x1.7824f6p-8F,  -0x1.f38baep-8F,
                                 0x1.354afcp-7F,   0x1.006db6p+0F,  0x1.6a9efcp+1F};
    vf32 ratio = FUSED_HORNER(w - 2.5F, centre);
    if (v_mask_bits(w >= 5)) {
        ratio = v_select_f32(w >= 5, FUSED_HORNER(v_sqrt_f32(w) - 3, tail), ratio);
    }
    return ratio;
}

SB_INLINE vf64 erfinv_ratio_f64(vf64 w) {
    static const double centre[] = {
        -0x1.135d2e746e627p-68, -0x1.8ddf93324d327p-63, 0x1.7b83eef0b7c9fp-60,
        0x1.9ba72cd589b91p-57,  -0x1.33689090a6b96p-53, 0x1.82e11898132ep-56,
        0x1.de4acfd9e26bap-48,  -0x1.6d33eed66c487p-45, -0x1.6f2167040d8e2p-44,
        0x1.72a22c2d77e2p-39,   -0x1.c8859c4e5c0afp-37, -0x1.dc583d118a561p-35,
        0x1.20f47ccf46b3cp-30,  -0x1.1a9e38dc84d6p-28,  -0x1.f36cd6d3d46a9p-26,
        0x1.c6b4f5d03b787p-22,  -0x1.6e8a5434ae8a2p-20, -0x1.d1d1f7b8736f6p-17,
        0x1.879c2a212f024p-13,  -0x1.845769484fca8p-11, -0x1.8b6c33114f909p-8,
        0x1.ebd80d9b13e28p-3,   0x1.a755e7c99ae86p+0};
    static const double tail[] = {
        0x1.3040f87dbd932p-29, 0x1.85cbe52878635p-24,  -0x1.2777453dd3955p-22,
        0x1.395abcd554c6cp-26, 0x1.936388a3790adp-20,  -0x1.0d5db812b5083p-18,
        0x1.8860cd5d652f6p-19, 0x1.a29a0cacdfb23p-17,  -0x1.8cef1f80281f2p-15,
        0x1.1e684d0b9188ap-14, 0x1.932cd54c8a222p-16,  -0x1.7448a89ef8aa3p-12,
        0x1.f3cc55ad40c25p-11, -0x1.ba924132f38b1p-10, 0x1.468eeca533cf8p-9,
        -0x1.ebadabb891bbdp-9, 0x1.5ffcfe5b76afcp-8,   0x1.0158a6d641d39p+0,
        0x1.8abcc380d5a48p+1};
    static const double far_tail[] = {
        -0x1.dcec3a7785389p-36, -0x1.18feec0e38727p-32, 0x1.9e6bf2dda45e3p-30,
        -0x1.0468fb24e2f5fp-28, 0x1.05ac6a8fba182p-27,  -0x1.0102e495fb9cp-26,
        0x1.f4c20e1334af8p-26,  -0x1.22d220fdf9c3ep-24, 0x1.ebc8bb824cb54p-23,
        -0x1.0a8d40ea372ccp-20, 0x1.2fbd29d093d2bp-18,  -0x1.4a3497e1e0facp-16,
        0x1.3ebf4eb00938fp-14,  -0x1.c2f36a8fc5d53p-13, -0x1.22ea5df04047cp-13,
        0x1.02a30d1fba0dcp+0,   0x1.3664ddd1ad7fbp+2};
    vf64 ratio = FUSED_HORNER(w - 3.125, centre);
    if (v_mask_bits((vi32)(w >= 6.25))) {
        ratio = v_select_f64(w >= 6.25, FUSED_HORNER(v_sqrt_f64(w) - 3.25, tail), ratio);
        ratio = v_select_f64(w >= 16, FUSED_HORNER(v_sqrt_f64(w) - 5, far_tail), ratio);
    }
    return ratio;
}

void SB_HERE(sb_jax_normal_f32)(const sb_dtype *dtype, sb_jax_normal normal, size_t count,
                                float *values) {
    sb_dtype_id id = dtype->id;
    vf32 root_two = v_round_to(id, v_splat_f32((float)M_SQRT2));
    vf32 least = v_splat_f32((float)normal.least), most = v_splat_f32((float)normal.most);
    SB_ALIGNED float logs[SB_TILE];
    vf32 smallest = v_splat_f32(1), largest = v_splat_f32(0);
    for (size_t i = 0; i < count; i += SB_LANES) {
        vf32 x = v_load_f32(values + i);
        smallest = v_min_f32(smallest, x * x);
        largest = v_max_f32(largest, x * x);
        v_store_f32(logs + i, log1p_f32(-(x * x), normal.is_old));
    }
    /* Nearly always, nothing is small enough to be flushed or large enough to be infinite. */
    if (id == SB_FLOAT32 && !v_any((smallest == 0) | (largest >= 1))) {
        for (size_t i = 0; i < count; i += SB_LANES) {
            vf32 z = v_load_f32(values + i) * erfinv_ratio_f32(-v_load_f32(logs + i)) * root_two;
            v_store_f32(values + i, v_clamp_f32(z, least, most));
        }
        return;
    }
    /* float32's erf can pass 1. On x86 the NaN that follows takes the upper clip's sign. */
    vf32 not_a_number = (vf32)((vu32)most | 0x7FFFFFFF);
    for (size_t i = 0; i < count; i += SB_LANES) {
        vf32 x = v_load_f32(values + i);
        vf32 ratio = v_select_f32(v_abs_f32(x) < 1, erfinv_ratio_f32(-v_load_f32(logs + i)),
                                  v_splat_f32(INFINITY));
        vf32 z = v_round_to(id, v_round_to(id, v_multiply_flushed_f32(x, ratio)) * root_two);
        z = minimum_f32(maximum_f32(z, least), most);
        v_store_f32(values + i, v_select_f32(v_abs_f32(x) > 1, not_a_number, z));
    }
}

void SB_HERE(sb_jax_normal_f64)(sb_jax_normal normal, size_t count, double *values) {
    SB_ALIGNED double logs[SB_TILE];
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        vf64 x = v_load_f64(values + i);
        v_store_f64(logs + i, log1p_f64(-(x * x), normal.is_old));
    }
    /* Listing the calls first spares a branch that nothing could predict. */
    uint16_t large[SB_TILE] = {0};
    size_t large_count = 0;
    for (size_t i = 0; i < count; i++) {
        large[large_count] = (uint16_t)i;
        large_count += values[i] * values[i] >= 0x1.a827999fcef32p-2;
    }
    enum { AT_ONCE = 128 };
    for (size_t first = 0; first < large_count; first += AT_ONCE) {
        const uint16_t *places = large + first;
        size_t batch = SB_MIN(large_count - first, AT_ONCE);
        double rests[AT_ONCE], found[AT_ONCE];
        for (size_t i = 0; i < batch; i++) {
            rests[i] = 1 - values[places[i]] * values[places[i]];
        }
        sb_log_each(batch, rests, found);
        for (size_t i = 0; i < batch; i++) {
            logs[places[i]] = found[i];
        }
    }
    vf64 least = v_splat_f64(normal.least), most = v_splat_f64(normal.most);
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        vf64 x = v_load_f64(values + i);
        vf64 ratio = v_select_f64(v_abs_f64(x) < 1, erfinv_ratio_f64(-v_load_f64(logs + i)),
                                  v_splat_f64(INFINITY));
        vf64 z = v_multiply_flushed_f64(x, ratio) * M_SQRT2;
        v_store_f64(values + i, minimum_f64(maximum_f64(z, least), most));
    }
}

void SB_HERE(sb_jax_minus_log)(const sb_dtype *dtype, size_t count, float *values) {
    for (size_t i = 0; i < count; i += SB_LANES) {
        v_store_f32(values + i, v_round_to(dtype->id, -log_f32(v_load_f32(values + i))));
    }
}

void SB_HERE(sb_jax_exponential_f32)(bool is_old, size_t count, float *values) {
    for (size_t i = 0; i < count; i += SB_LANES) {
        v_store_f32(values + i, -log1p_f32(-v_load_f32(values + i), is_old));
    }
}

void SB_HERE(sb_jax_exponential_f64)(bool is_old, size_t count, double *values) {
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        vf64 x = v_load_f64(values + i);
        v_store_f64(values + i, -log1p_f64(-x, is_old));
        for (size_t lane = 0; lane < SB_LANES_64; lane++) {
            if (x[lane] >= 0x1.a827999fcef32p-2) {
                values[i + lane] = -sb_log(1 - x[lane]);
            }
        }
    }
}

float SB_HERE(sb_jax_erf)(float x) {
    static const float above[] = {0x1.e05aa2p-13F, 0x1.bebb44p-9F, 0x1.a16dd6p-5F, 0x1.7b4e8p-3F,
                                  0x1.20dd74p+0F};
    static const float below[] = {-0x1.fa720cp-24F,
                                  0x1.8b11bep-16F,
                                  0x1.0ada5p-10F,
                                  0x1.cd0fa8p-7F,
                                  0x1.c69842p-4F,
                                  0x1.fd6894p-2F,
                                  1};
    if (fabsf(x) >= 0x1.df38dp+1F) {
        return copysignf(1, x);
    }
    vf32 square = v_splat_f32(x * x);
    return x * FUSED_HORNER(square, above)[0] / FUSED_HORNER(square, below)[0];
}

void SB_HERE(sb_jax_uniform_f32)(const sb_dtype *dtype, sb_line scaling, const uint32_t *words,
                                 size_t count, float *out) {
    sb_dtype_id id = dtype->id;
    int width = dtype->fraction_bits;
    /* JAX cuts a word down to 32, 16 or 8 bits, and takes the top of those. */
    int unused = (id == SB_FLOAT32 ? 32 : id == SB_FLOAT16 ? 16 : 8) - width;
    vf32 scale = v_splat_f32((float)scaling.scale), low = v_splat_f32((float)scaling.shift);
    if (id == SB_FLOAT32 && sb_needs_no_flush(scaling)) {
        for (size_t i = 0; i < count; i += SB_LANES) {
            vf32 u = (vf32)(v_load_u32(words + i) >> 9 | 0x3F800000) - 1;
            v_store_f32(out + i, v_fma_f32(u, scale, low));
        }
        return;
    }
    for (size_t i = 0; i < count; i += SB_LANES) {
        vf32 u = v_low_fraction_f32(v_load_u32(words + i) >> unused, width);
        vf32 value = id == SB_FLOAT32 ? v_fma_flushed_f32(u, scale, low)
                                      : v_scale_flushed(id, u, scale, low);
        v_store_f32(out + i, maximum_f32(low, value));
    }
}

void SB_HERE(sb_jax_uniform_f64)(sb_line scaling, const uint64_t *words, size_t count,
                                 double *out) {
    vf64 scale = v_splat_f64(scaling.scale), low = v_splat_f64(scaling.shift);
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        vf64 u = v_low_fraction_f64(v_load_u64(words + i) >> 12);
        v_store_f64(out + i, maximum_f64(low, v_fma_flushed_f64(u, scale, low)));
    }
}
