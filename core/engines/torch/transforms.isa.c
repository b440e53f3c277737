/* The coefficients are those of Stephen Moshier's Cephes, as PyTorch's avx_mathfun.h has them.
 * Which products are fused was the choice of the compiler that built PyTorch. */
#include "core/engines/torch/transforms.h"

#include "core/engine.h"
#include "core/isa/vector.h"

#include <math.h>

#define HALF_BLOCK (SB_TORCH_BLOCK / 2)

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

SB_INLINE vf32 horner(vf32 x, const float *coefficients, size_t count) {
    vf32 sum = v_splat_f32(coefficients[0]);
#pragma GCC unroll 8
    for (size_t i = 1; i < count; i++) {
        sum = v_fma_f32(sum, x, v_splat_f32(coefficients[i]));
    }
    return sum;
}

SB_INLINE vf32 add_product(vf32 sum, vf32 a, float b) {
    return v_fma_f32(a, v_splat_f32(b), sum);
}

/* For a in (0, 1]. */
SB_INLINE vf32 cephes_log(vf32 a) {
    static const float series[] = {0x1.204376p-4F,  -0x1.d7a370p-4F, 0x1.de4a34p-4F,
                                   -0x1.fcba9ep-4F, 0x1.23d37ep-3F,  -0x1.555ca0p-3F,
                                   0x1.999d58p-3F,  -0x1.fffff8p-3F, 0x1.555554p-2F};
    /* a = 2^e * (1 + x), with 1 + x from the float nearest sqrt(1/2) up to twice that. */
    vi32 exponent = ((vi32)a - 0x3F3504F3) >> 23;
    vf32 x = (vf32)((vu32)a - ((vu32)exponent << 23)) - 1.0F;
    vf32 e = v_i32_to_f32(exponent), z = x * x;
    vf32 rest = v_fma_f32(horner(x, series, SB_COUNT_OF(series)) * x, z, e * -0x1.bd0106p-13F);
    return add_product(x + add_product(rest, z, -0.5F), e, 0x1.63p-1F);
}

typedef struct {
    vf32 sine, cosine;
} circle_point;

/* For t in [0, 2 pi]. */
SB_INLINE circle_point cephes_sincos(vf32 t) {
    static const float cosine_series[] = {0x1.99eb9cp-16F, -0x1.6c0c34p-10F, 0x1.55554ap-5F};
    static const float sine_series[] = {-0x1.9943f2p-13F, 0x1.11073cp-7F, -0x1.555546p-3F};
    vi32 eighths = (__builtin_convertvector(t * 0x1.45f306p+0F, vi32) + 1) & ~1;
    vf32 k = v_i32_to_f32(eighths);
    vf32 x = add_product(t, k, -0x1.92p-1F);
    x = add_product(x, k, -0x1.fb4p-13F);
    x = add_product(x, k, -0x1.4442d2p-25F);
    vf32 z = x * x;
    vf32 cosine = v_fma_f32(horner(z, cosine_series, 3) * z, z, z * -0.5F) + 1.0F;
    vf32 sine = v_fma_f32(horner(z, sine_series, 3) * z, x, x);
    vu32 swapped = (vu32)eighths << 30, lower_half = (vu32)eighths << 29 & 0x80000000;
    return (circle_point){
        (vf32)((vu32)v_select_negative(swapped, cosine, sine) ^ lower_half),
        (vf32)((vu32)v_select_negative(swapped, sine, cosine) ^ lower_half ^ swapped)};
}

/* Where in a tile the first element of Box-Muller's pair i lies. */
SB_INLINE size_t place_of_pair(size_t i) {
    return i + i / HALF_BLOCK * HALF_BLOCK;
}

/* Two passes keep each chain of dependent operations short enough to overlap with the next. A unit
 * draw is exact, so its factor of 2^-24 can join the next operation without changing a bit. */
void SB_HERE(sb_torch_normal_f32)(float mean, float std, size_t count, void *tile) {
    float *values = tile;
    SB_ALIGNED float radii[SB_TILE / 2];
    for (size_t i = 0; i < count / 2; i += SB_LANES) {
        vf32 rest =
            add_product(v_splat_f32(1), steps(v_load_eights(values + place_of_pair(i))), -0x1p-24F);
        v_store_f32(radii + i, cephes_log(rest) * -2.0F);
    }
    for (size_t i = 0; i < count / 2; i += SB_LANES) {
        float *at = values + place_of_pair(i);
        vf32 radius = v_sqrt_f32(v_load_f32(radii + i));
        circle_point point =
            cephes_sincos(steps(v_load_eights(at + HALF_BLOCK)) * ((float)SB_TORCH_TAU * 0x1p-24F));
        v_store_eights(at, add_product(v_splat_f32(mean), radius * point.cosine, std));
        v_store_eights(at + HALF_BLOCK, add_product(v_splat_f32(mean), radius * point.sine, std));
    }
}

void SB_HERE(sb_torch_normal_f64)(double mean, double std, size_t count, double *tile) {
    for (double *block = tile; block < tile + count; block += SB_TORCH_BLOCK) {
        double radii[HALF_BLOCK];
        for (size_t j = 0; j < HALF_BLOCK; j++) {
            radii[j] = sqrt(-2 * log(1 - block[j]));
        }
        for (size_t j = 0; j < HALF_BLOCK; j++) {
            sincos(SB_TORCH_TAU * block[j + HALF_BLOCK], &block[j + HALF_BLOCK], &block[j]);
        }
        for (size_t j = 0; j < SB_TORCH_BLOCK; j++) {
            block[j] = fma(radii[j % HALF_BLOCK] * block[j], std, mean);
        }
    }
}
