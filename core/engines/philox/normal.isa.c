/* normal and log_normal, by Box-Muller. An even word gives a pair's radius. The odd word's low 30
 * bits give an angle within an eighth of a turn, and its top two a symmetry of the circle, so no
 * range reduction is needed. Each stage is a short loop of its own, which keeps the CPU's
 * out-of-order window ahead of the long division and square root. */
#include "core/engines/philox/philox.h"
#include "core/math/elementary.h"

#include <math.h>

/* No normal is this many std out, so most draws need no clamp. */
#define BEYOND_REACH 10

/* These two take `n` vectors of pairs. Between them, a vector of squared radii stands before each
 * vector of angles' words. */
SB_INLINE void square_radii_f32(size_t n, uint32_t *words, const float *out) {
    vf32 x[SB_ABREAST];
    EACH_OF(k, n) {
        uint32_t *at = words + 2 * k * SB_LANES;
        v_pair pair = v_unzip(v_load_u32(at), v_load_u32(at + SB_LANES));
        v_store_u32(at + SB_LANES, pair.second);
        x[k] = v_i32_to_f32((vi32)(pair.first >> 1 | 1));
    }
    /* The output's cache misses overlap with the logarithms. */
#pragma GCC unroll 8
    for (size_t i = 0; i < 2 * n * SB_LANES; i += 16) {
        __builtin_prefetch(out + i, 1);
    }
    stream_logs_f32(n, x, -31);
    EACH_OF(k, n) v_store_f32(words + 2 * k * SB_LANES, -2 * x[k]);
}

SB_INLINE void turn_radii_f32(size_t n, const uint32_t *words, float mean, float std, float *out) {
    vf32 radius[SB_ABREAST], sine[SB_ABREAST], cosine[SB_ABREAST];
    vu32 turn[SB_ABREAST];
    EACH_OF(k, n) {
        turn[k] = v_load_u32(words + (2 * k + 1) * SB_LANES);
        sine[k] = v_i32_to_f32((vi32)(turn[k] << 2)) * 0x1.921fb6p-32F;
    }
    EACH_OF(k, n) radius[k] = v_sqrt_f32(v_load_f32(words + 2 * k * SB_LANES));
    stream_sines_f32(n, sine, cosine);
    EACH_OF(k, n) {
        vf32 signed_radius = (vf32)((vu32)radius[k] ^ (turn[k] << 1 & 0x80000000));
        cosine[k] = signed_radius * cosine[k] * std + mean;
        sine[k] = signed_radius * sine[k] * std + mean;
    }
    EACH_OF(k, n) {
        v_pair pair = v_zip((vu32)v_select_negative(turn[k], sine[k], cosine[k]),
                            (vu32)v_select_negative(turn[k], cosine[k], sine[k]));
        v_store_u32(out + 2 * k * SB_LANES, pair.first);
        v_store_u32(out + (2 * k + 1) * SB_LANES, pair.second);
    }
}

void SB_HERE(sb_normal_f32)(const sb_draw *draw, const sb_quads *quads, float *out) {
    const sb_real_params *params = SB_PARAMS(const sb_real_params, draw);
    float mean = (float)params->offset, std = (float)params->scale;
    vf32 least = v_splat_f32((float)params->least), most = v_splat_f32((float)params->most);
    const size_t stride = (size_t)2 * SB_ABREAST * SB_LANES;
    size_t count = 4 * quads->count, whole = count / stride * stride;
    SB_ALIGNED uint32_t words[SB_TILE];
    sb_plane_words(draw, 0, quads, words);

    for (size_t i = 0; i < whole; i += stride) {
        square_radii_f32(SB_ABREAST, words + i, out + i);
    }
    for (size_t i = 0; i < whole; i += stride) {
        turn_radii_f32(SB_ABREAST, words + i, mean, std, out + i);
    }
    /* On 16 lanes, a batch of quads is half a stride. */
    if (SB_LANES == 16 && whole < count) {
        square_radii_f32(SB_ABREAST / 2, words + whole, out + whole);
        turn_radii_f32(SB_ABREAST / 2, words + whole, mean, std, out + whole);
    }
    if (draw->op->id == SB_OP_LOG_NORMAL) {
        for (size_t i = 0; i < count; i += SB_ABREAST * SB_LANES) {
            vf32 x[SB_ABREAST];
            EACH(k) x[k] = v_load_f32(out + i + k * SB_LANES);
            stream_exps_f32(SB_ABREAST, x);
            EACH(k) v_store_f32(out + i + k * SB_LANES, v_clamp_f32(x[k], least, most));
        }
    } else if (fabs(params->offset) + BEYOND_REACH * params->scale >= params->most) {
        for (size_t i = 0; i < count; i += SB_LANES) {
            v_store_f32(out + i, v_clamp_f32(v_load_f32(out + i), least, most));
        }
    }
}

void SB_HERE(sb_normal_f64)(const sb_draw *draw, const sb_quads *quads, double *out) {
    const sb_real_params *params = SB_PARAMS(const sb_real_params, draw);
    double mean = params->offset, std = params->scale;
    vf64 least = v_splat_f64(params->least), most = v_splat_f64(params->most);
    const size_t stride = (size_t)SB_ABREAST * SB_LANES_64;
    size_t pairs = 2 * quads->count;
    SB_ALIGNED uint32_t coarse[SB_TILE], fine[SB_TILE];
    SB_ALIGNED double squared_radius[SB_TILE / 2];
    sb_plane_words(draw, 0, quads, coarse);
    sb_plane_words(draw, 1, quads, fine);

    /* Read as 64 bits, a pair has its radius word in the low half. */
    for (size_t i = 0; i < pairs; i += stride) {
        vf64 x[SB_ABREAST];
        EACH(k) {
            size_t at = 2 * (i + k * SB_LANES_64);
            x[k] = open_unit_f64(v_load_u64(coarse + at) & UINT32_MAX,
                                 v_load_u64(fine + at) & UINT32_MAX);
        }
        stream_logs_f64(SB_ABREAST, x);
        EACH(k) v_store_f64(squared_radius + i + k * SB_LANES_64, -2 * x[k]);
    }
    for (size_t i = 0; i < pairs; i += stride) {
        const uint64_t sign = (uint64_t)1 << 63;
        vf64 radius[SB_ABREAST], sine[SB_ABREAST], cosine[SB_ABREAST];
        vu64 turn[SB_ABREAST];
        EACH(k) {
            size_t at = i + k * SB_LANES_64;
            turn[k] = v_load_u64(coarse + 2 * at);
            vu64 steps = ((turn[k] << 2 ^ sign) >> 34 << 22) | v_load_u64(fine + 2 * at) >> 42;
            sine[k] = (small_u64_to_f64(steps) - (0x1p51 - 0.5)) * 0x1.921fb54442d18p-52;
            radius[k] = v_sqrt_f64(v_load_f64(squared_radius + at));
        }
        stream_sines_f64(SB_ABREAST, sine, cosine);
        EACH(k) {
            vf64 signed_radius = (vf64)((vu64)radius[k] ^ (turn[k] << 1 & sign));
            cosine[k] = signed_radius * cosine[k] * std + mean;
            sine[k] = signed_radius * sine[k] * std + mean;
        }
        EACH(k) {
            vi64 swap = (vi64)turn[k] < 0;
            v_store_pairs_f64(out + 2 * (i + k * SB_LANES_64),
                              v_select_f64(swap, sine[k], cosine[k]),
                              v_select_f64(swap, cosine[k], sine[k]));
        }
    }
    bool exponentiate = draw->op->id == SB_OP_LOG_NORMAL;
    if (!exponentiate && fabs(mean) + BEYOND_REACH * std < params->most) {
        return;
    }
    for (size_t i = 0; i < 2 * pairs; i += stride) {
        vf64 x[SB_ABREAST];
        EACH(k) x[k] = v_load_f64(out + i + k * SB_LANES_64);
        if (exponentiate) {
            stream_exps_f64(SB_ABREAST, x);
        }
        EACH(k) v_store_f64(out + i + k * SB_LANES_64, v_clamp_f64(x[k], least, most));
    }
}
