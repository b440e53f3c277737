/* normal and log_normal, by Box-Muller. An even word gives a pair's radius. The odd word's low 30
 * bits give an angle within an eighth of a turn, and its top two a symmetry of the circle, so no
 * range reduction is needed. Each stage is a short loop of its own, which keeps the CPU's
 * out-of-order window ahead of the long division and square root. */
#include "core/engines/philox/philox.h"
#include "core/math/elementary.h"

#include <math.h>

/* No float32 normal is this many std out, so most draws need no clamp. */
#define BEYOND_REACH_F32 7

static void exponentiate_f32(float *values, size_t count, vf32 least, vf32 most) {
    SB_ALIGNED float shifted[SB_TILE];
    for (size_t i = 0; i < count; i += SB_LANES) {
        reduced_f32 x = stream_exp_reduce_f32(v_load_f32(values + i));
        v_store_f32(shifted + i, x.shifted);
        v_store_f32(values + i, x.rest);
    }
    for (size_t i = 0; i < count; i += SB_LANES) {
        reduced_f32 x = {v_load_f32(shifted + i), v_load_f32(values + i)};
        v_store_f32(values + i, v_clamp_f32(stream_exp_finish_f32(x), least, most));
    }
}

void SB_HERE(sb_normal_f32)(const sb_draw *draw, const sb_quads *quads, float *out) {
    const sb_real_params *params = SB_PARAMS(const sb_real_params, draw);
    float mean = (float)params->offset, std = (float)params->scale;
    vf32 least = v_splat_f32((float)params->least), most = v_splat_f32((float)params->most);
    size_t count = 4 * quads->count;
    SB_ALIGNED uint32_t words[SB_TILE];
    sb_plane_words(draw, 0, quads, words);

    for (size_t i = 0; i < count; i += 2 * SB_LANES) {
        /* The output's cache misses overlap with the logarithms. */
        __builtin_prefetch(out + i, 1);
        __builtin_prefetch(out + i + SB_LANES, 1);
        v_pair pair = v_unzip(v_load_u32(words + i), v_load_u32(words + i + SB_LANES));
        vf32 odd_integer = v_i32_to_f32((vi32)(pair.first >> 1 | 1));
        v_store_f32(words + i, -2 * stream_log_f32(odd_integer, -31));
        v_store_u32(words + i + SB_LANES, pair.second);
    }
    for (size_t i = 0; i < count; i += 2 * SB_LANES) {
        vu32 turn = v_load_u32(words + i + SB_LANES);
        vf32 radius = (vf32)((vu32)v_sqrt_f32(v_load_f32(words + i)) ^ (turn << 1 & 0x80000000));
        vf32 angle = v_i32_to_f32((vi32)(turn << 2)) * 0x1.921fb6p-32F;
        vf32 cosine = radius * stream_cos_f32(angle) * std + mean;
        vf32 sine = radius * stream_sin_f32(angle) * std + mean;
        v_pair pair = v_zip((vu32)v_select_negative(turn, sine, cosine),
                            (vu32)v_select_negative(turn, cosine, sine));
        v_store_u32(out + i, pair.first);
        v_store_u32(out + i + SB_LANES, pair.second);
    }
    if (draw->op->id == SB_OP_LOG_NORMAL) {
        exponentiate_f32(out, count, least, most);
    } else if (fabs(params->offset) + BEYOND_REACH_F32 * params->scale >= params->most) {
        for (size_t i = 0; i < count; i += SB_LANES) {
            v_store_f32(out + i, v_clamp_f32(v_load_f32(out + i), least, most));
        }
    }
}

void SB_HERE(sb_normal_f64)(const sb_draw *draw, const sb_quads *quads, double *out) {
    const sb_real_params *params = SB_PARAMS(const sb_real_params, draw);
    double mean = params->offset, std = params->scale;
    vf64 least = v_splat_f64(params->least), most = v_splat_f64(params->most);
    size_t pairs = 2 * quads->count;
    SB_ALIGNED uint32_t coarse[SB_TILE], fine[SB_TILE];
    SB_ALIGNED double squared_radius[SB_TILE / 2];
    sb_plane_words(draw, 0, quads, coarse);
    sb_plane_words(draw, 1, quads, fine);

    /* Read as 64 bits, a pair has its radius word in the low half. */
    for (size_t i = 0; i < pairs; i += SB_LANES_64) {
        vf64 unit = small_u64_to_f64(v_load_u64(coarse + 2 * i) & UINT32_MAX) * 0x1p-32 +
                    (small_u64_to_f64(v_load_u64(fine + 2 * i) & UINT32_MAX) + 0.5) * 0x1p-64;
        v_store_f64(squared_radius + i, -2 * stream_log_f64(unit));
    }
    for (size_t i = 0; i < pairs; i += SB_LANES_64) {
        const uint64_t sign = (uint64_t)1 << 63;
        vu64 turn = v_load_u64(coarse + 2 * i);
        vu64 steps = ((turn << 2 ^ sign) >> 34 << 22) | v_load_u64(fine + 2 * i) >> 42;
        vf64 angle = (small_u64_to_f64(steps) - (0x1p51 - 0.5)) * 0x1.921fb54442d18p-52;
        vf64 radius = (vf64)((vu64)v_sqrt_f64(v_load_f64(squared_radius + i)) ^ (turn << 1 & sign));
        vf64 cosine = radius * stream_cos_f64(angle) * std + mean;
        vf64 sine = radius * stream_sin_f64(angle) * std + mean;
        vi64 swap = (vi64)turn < 0;
        v_store_pairs_f64(out + 2 * i, v_select_f64(swap, sine, cosine),
                          v_select_f64(swap, cosine, sine));
    }
    bool exponentiate = draw->op->id == SB_OP_LOG_NORMAL;
    for (size_t i = 0; i < 2 * pairs; i += SB_LANES_64) {
        vf64 value = v_load_f64(out + i);
        v_store_f64(out + i,
                    v_clamp_f64(exponentiate ? stream_exp_f64(value) : value, least, most));
    }
}
