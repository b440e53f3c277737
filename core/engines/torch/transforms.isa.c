/* The coefficients are those of Stephen Moshier's Cephes, as PyTorch's avx_mathfun.h has them.
 * Which products are fused was the choice of the compiler that built PyTorch. */
#include "core/engines/torch/transforms.h"

#include "core/math/elementary.h"
#include "core/math/libm.h"

#include <math.h>

#define HALF_BLOCK (SB_TORCH_BLOCK / 2)
#define STRIDE ((size_t)SB_ABREAST * SB_LANES)

SB_INLINE vf32 steps(vf32 words) {
    return v_i32_to_f32((vi32)words & 0xFFFFFF);
}

SB_INLINE vf32 units(const void *words) {
    return steps(v_load_f32(words)) * 0x1p-24F;
}

void SB_HERE(sb_torch_uniform_f32)(const sb_torch_interval *interval, size_t count, void *tile) {
    vf32 low = v_splat_f32((float)interval->low), span = v_splat_f32((float)interval->span);
    vf32 limit = v_splat_f32((float)interval->limit);
    float *values = tile;
    for (size_t i = 0; i < count; i += SB_LANES) {
        vf32 value = v_fma_f32(units(values + i), span, low);
        v_store_f32(values + i, v_select_f32(value < limit, value, low));
    }
}

void SB_HERE(sb_torch_uniform_f64)(const sb_torch_interval *interval, size_t count, double *tile) {
    vf64 low = v_splat_f64(interval->low), span = v_splat_f64(interval->span);
    vf64 limit = v_splat_f64(interval->limit);
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        vf64 value = v_fma_f64(v_load_f64(tile + i), span, low);
        v_store_f64(tile + i, v_select_f64((vi64)(value < limit), value, low));
    }
}

void SB_HERE(sb_torch_bernoulli_f32)(float p, size_t count, uint32_t *tile) {
    for (size_t i = 0; i < count; i += SB_LANES) {
        v_store_i32(tile + i, -(units(tile + i) < p));
    }
}

/* Like the functions below, it takes several vectors a step at a time; elementary.h says why. */
SB_INLINE void fused_horner(size_t n, const vf32 *x, const float *coefficients, size_t count,
                            vf32 *sums) {
    EACH_OF(k, n) sums[k] = v_splat_f32(coefficients[0]);
#pragma GCC unroll 8
    for (size_t i = 1; i < count; i++) {
        EACH_OF(k, n) sums[k] = v_fma_f32(sums[k], x[k], v_splat_f32(coefficients[i]));
    }
}

SB_INLINE vf32 add_product(vf32 sum, vf32 a, float b) {
    return v_fma_f32(a, v_splat_f32(b), sum);
}

/* For a in (0, 1]. */
SB_INLINE void cephes_logs(size_t n, vf32 *a) {
    static const float series[] = {0x1.204376p-4F,  -0x1.d7a370p-4F, 0x1.de4a34p-4F,
                                   -0x1.fcba9ep-4F, 0x1.23d37ep-3F,  -0x1.555ca0p-3F,
                                   0x1.999d58p-3F,  -0x1.fffff8p-3F, 0x1.555554p-2F};
    /* a = 2^e * (1 + x), with 1 + x from the float nearest sqrt(1/2) up to twice that. */
    vf32 x[SB_ABREAST], e[SB_ABREAST], sum[SB_ABREAST];
    EACH_OF(k, n) {
        vi32 exponent = ((vi32)a[k] - 0x3F3504F3) >> 23;
        x[k] = (vf32)((vu32)a[k] - ((vu32)exponent << 23)) - 1.0F;
        e[k] = v_i32_to_f32(exponent);
    }
    fused_horner(n, x, series, SB_COUNT_OF(series), sum);
    EACH_OF(k, n) sum[k] = v_fma_f32(sum[k] * x[k], x[k] * x[k], e[k] * -0x1.bd0106p-13F);
    EACH_OF(k, n)
    a[k] = add_product(x[k] + add_product(sum[k], x[k] * x[k], -0.5F), e[k], 0x1.63p-1F);
}

/* t in [0, 2 pi] becomes its sine. */
SB_INLINE void cephes_sines(size_t n, vf32 *t, vf32 *cosines) {
    static const float cosine_series[] = {0x1.99eb9cp-16F, -0x1.6c0c34p-10F, 0x1.55554ap-5F};
    static const float sine_series[] = {-0x1.9943f2p-13F, 0x1.11073cp-7F, -0x1.555546p-3F};
    vi32 eighths[SB_ABREAST];
    vf32 whole[SB_ABREAST], z[SB_ABREAST], sum[SB_ABREAST];
    EACH_OF(k, n) eighths[k] = (__builtin_convertvector(t[k] * 0x1.45f306p+0F, vi32) + 1) & ~1;
    EACH_OF(k, n) whole[k] = v_i32_to_f32(eighths[k]);
    EACH_OF(k, n) t[k] = add_product(t[k], whole[k], -0x1.92p-1F);
    EACH_OF(k, n) t[k] = add_product(t[k], whole[k], -0x1.fb4p-13F);
    EACH_OF(k, n) t[k] = add_product(t[k], whole[k], -0x1.4442d2p-25F);
    EACH_OF(k, n) z[k] = t[k] * t[k];
    fused_horner(n, z, sine_series, 3, sum);
    EACH_OF(k, n) t[k] = v_fma_f32(sum[k] * z[k], t[k], t[k]);
    fused_horner(n, z, cosine_series, 3, sum);
    EACH_OF(k, n) cosines[k] = v_fma_f32(sum[k] * z[k], z[k], z[k] * -0.5F) + 1.0F;
    EACH_OF(k, n) {
        vu32 swapped = (vu32)eighths[k] << 30, lower_half = (vu32)eighths[k] << 29 & 0x80000000;
        vf32 sine = t[k], cosine = cosines[k];
        t[k] = (vf32)((vu32)v_select_negative(swapped, cosine, sine) ^ lower_half);
        cosines[k] =
            (vf32)v_xor3((vu32)v_select_negative(swapped, sine, cosine), lower_half, swapped);
    }
}

/* Where in a tile the first element of Box-Muller's pair i lies. */
SB_INLINE size_t place_of_pair(size_t i) {
    return i + i / HALF_BLOCK * HALF_BLOCK;
}

/* These two take `n` vectors of pairs. A unit draw is exact, so its factor of 2^-24 can join the
 * next operation without changing a bit. */
SB_INLINE void square_radii(size_t n, const float *words, float *squares) {
    vf32 x[SB_ABREAST];
    EACH_OF(k, n) x[k] = steps(v_load_eights(words + place_of_pair(k * SB_LANES)));
    EACH_OF(k, n) x[k] = add_product(v_splat_f32(1), x[k], -0x1p-24F);
    cephes_logs(n, x);
    EACH_OF(k, n) v_store_f32(squares + k * SB_LANES, x[k] * -2.0F);
}

SB_INLINE void turn_radii(size_t n, const float *words, const float *squares, float mean, float std,
                          float *out) {
    const float step = (float)SB_TORCH_TAU * 0x1p-24F;
    vf32 radius[SB_ABREAST], sine[SB_ABREAST], cosine[SB_ABREAST];
    EACH_OF(k, n)
    sine[k] = steps(v_load_eights(words + place_of_pair(k * SB_LANES) + HALF_BLOCK)) * step;
    EACH_OF(k, n) radius[k] = v_sqrt_f32(v_load_f32(squares + k * SB_LANES));
    cephes_sines(n, sine, cosine);
    EACH_OF(k, n) {
        float *at = out + place_of_pair(k * SB_LANES);
        v_store_eights(at, add_product(v_splat_f32(mean), radius[k] * cosine[k], std));
        v_store_eights(at + HALF_BLOCK, add_product(v_splat_f32(mean), radius[k] * sine[k], std));
    }
}

/* `pairs` fills a whole number of strides. */
static __attribute__((noinline)) void make_strides(float mean, float std, size_t pairs,
                                                   const float *words, float *out) {
    SB_ALIGNED float squares[SB_TILE / 2];
    for (size_t i = 0; i < pairs; i += STRIDE) {
        /* The output's cache misses overlap with the logarithms. */
#pragma GCC unroll 8
        for (size_t line = 0; line < 2 * STRIDE; line += 16) {
            __builtin_prefetch(out + 2 * i + line, 1);
        }
        square_radii(SB_ABREAST, words + 2 * i, squares + i);
    }
    for (size_t i = 0; i < pairs; i += STRIDE) {
        turn_radii(SB_ABREAST, words + 2 * i, squares + i, mean, std, out + 2 * i);
    }
}

void SB_HERE(sb_torch_normal_f32)(float mean, float std, size_t count, const void *tile,
                                  float *out) {
    const float *words = tile;
    size_t pairs = count / 2, whole = pairs / STRIDE * STRIDE;
    for (size_t i = whole; i < pairs; i += SB_LANES) {
        size_t at = place_of_pair(i);
        SB_ALIGNED float squares[SB_LANES], two_blocks[2 * SB_TORCH_BLOCK];
        /* Sixteen lanes make two blocks, where only one may be left. */
        bool overruns = SB_LANES > HALF_BLOCK && i + SB_LANES > pairs;
        square_radii(1, words + at, squares);
        turn_radii(1, words + at, squares, mean, std, overruns ? two_blocks : out + at);
        if (overruns) {
            memcpy(out + at, two_blocks, SB_TORCH_BLOCK * sizeof *out);
        }
    }
    if (whole) {
        make_strides(mean, std, whole, words, out);
    }
}

void SB_HERE(sb_torch_normal_f64)(double mean, double std, size_t count, double *tile) {
    enum { MOST_PAIRS = 128 };
    double rests[MOST_PAIRS], logs[MOST_PAIRS], sines[MOST_PAIRS], cosines[MOST_PAIRS];
    for (size_t first = 0; first < count / 2; first += MOST_PAIRS) {
        size_t pairs = SB_MIN(count / 2 - first, MOST_PAIRS);
        for (size_t i = 0; i < pairs; i += SB_LANES_64) {
            const double *units = tile + place_of_pair(first + i);
            v_store_f64(rests + i, 1 - v_load_f64(units));
            v_store_f64(sines + i, SB_TORCH_TAU * v_load_f64(units + HALF_BLOCK));
        }
        sb_log_each(pairs, rests, logs);
        sb_sincos_each(pairs, sines, sines, cosines);
        vf64 scale = v_splat_f64(std), shift = v_splat_f64(mean);
        for (size_t i = 0; i < pairs; i += SB_LANES_64) {
            double *out = tile + place_of_pair(first + i);
            vf64 radius = v_sqrt_f64(-2 * v_load_f64(logs + i));
            v_store_f64(out, v_fma_f64(radius * v_load_f64(cosines + i), scale, shift));
            v_store_f64(out + HALF_BLOCK, v_fma_f64(radius * v_load_f64(sines + i), scale, shift));
        }
    }
}
