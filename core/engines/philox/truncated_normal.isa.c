/* truncated_normal, by the inverse CDF. Where the interval is very far out or very narrow, the
 * quantile would underflow or cancel. There the distance from the nearer bound is drawn instead,
 * from a hazard that is linear in that distance. */
#include "core/engines/philox/philox.h"
#include "core/math/gaussian.h"

#include <math.h>

#define FAR_OUT 32
#define NARROW 0x1p-20

/* (a - b) / std, where a - b alone might overflow. */
static double standardised(double a, double b, double std) {
    return isinf(a - b) ? (a / 2 - b / 2) / std * 2 : (a - b) / std;
}

static void set_up_from_bound(double alpha, double width, sb_real_params *params) {
    alpha = SB_MIN(alpha, 0x1p1000);
    double excess = gaussian_at(alpha).excess;
    double hazard = alpha + excess;
    params->from_bound = true;
    params->scale /= hazard;
    params->curvature = excess / hazard;
    double reach = SB_MIN(hazard * width, 64);
    vf64 log_beyond = v_splat_f64(-(reach + 0.5 * params->curvature * (reach * reach)));
    vf64 less_one = log_beyond;
    small_expm1s_f64(1, &less_one);
    params->mass = log_beyond[0] > -0.25 ? -less_one[0] : 1 - stream_exp_f64(log_beyond)[0];
}

void SB_HERE(sb_truncated_normal_setup)(double low, double high, double mean, double std,
                                        sb_real_params *params) {
    bool mirrored = high <= mean;
    double alpha = mirrored ? standardised(mean, high, std) : standardised(low, mean, std);
    double beta = mirrored ? standardised(mean, low, std) : standardised(high, mean, std);
    double width = standardised(high, low, std);
    params->scale = mirrored ? -std : std;
    if (alpha > FAR_OUT || (alpha > 0 && width < NARROW)) {
        params->offset = mirrored ? high : low;
        set_up_from_bound(alpha, width, params);
        return;
    }
    gaussian_point near = gaussian_at(fabs(alpha)), far = gaussian_at(beta);
    params->offset = mean;
    params->centre = alpha < 0 ? -near.inner : near.inner;
    params->below = alpha < 0 ? near.outer : 1 - near.outer;
    params->above = far.outer;
    params->mass = alpha > 1 ? near.outer - far.outer : far.inner - params->centre;
}

/* Midpoints of 2^32 cells, or for float64 of 2^52, so never 0 or 1. */
static void draw_units(const sb_draw *draw, const sb_quads *quads, double *units) {
    bool refined = draw->dtype->id == SB_FLOAT64;
    SB_ALIGNED uint32_t coarse[SB_TILE], fine[SB_TILE];
    sb_plane_words(draw, 0, quads, coarse);
    if (refined) {
        sb_plane_words(draw, 1, quads, fine);
    }
    double half_cell = refined ? 0x1p-53 : 0x1p-33;
    size_t count = 4 * quads->count;
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        vu64 fraction = v_load_u32_as_u64(coarse + i) << 20;
        if (refined) {
            fraction |= v_load_u32_as_u64(fine + i) >> 12;
        }
        v_store_f64(units + i, (vf64)(fraction | 0x3FF0000000000000) - 1 + half_cell);
    }
}

static void distances_from_bound(sb_real_params params, const double *units, size_t count,
                                 double *noise) {
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        vf64 taken = v_load_f64(units + i) * params.mass;
        vf64 rest = 1 - taken;
        vf64 exponential = (taken - (1 - rest)) / rest - stream_log_f64(rest);
        vf64 root = v_sqrt_f64(1 + 2 * params.curvature * exponential);
        v_store_f64(noise + i, 2 * exponential / (1 + root));
    }
}

/* Every element is first taken as central. The few in the tails are listed and done again. */
typedef struct {
    size_t count;
    uint32_t where[SB_TILE + SB_LANES];
    SB_ALIGNED double values[SB_TILE + SB_QUANTILE_BATCH];
} tail_list;

/* Turns the listed units into quantiles. */
static void solve_tails(sb_real_params params, tail_list *tails) {
    size_t count = tails->count;
    EACH(k) v_store_f64(tails->values + count + k * SB_LANES_64, v_splat_f64(0.5));
    for (double *batch = tails->values; batch < tails->values + count; batch += SB_QUANTILE_BATCH) {
        vf64 z[SB_ABREAST];
        vi64 lower[SB_ABREAST];
        EACH(k) {
            vf64 unit = v_load_f64(batch + k * SB_LANES_64);
            lower[k] = params.centre + unit * params.mass < 0;
            z[k] = v_select_f64(lower[k], params.below + unit * params.mass,
                                params.above + (1 - unit) * params.mass);
        }
        tail_quantiles(z);
        EACH(k) v_store_f64(batch + k * SB_LANES_64, v_select_f64(lower[k], -z[k], z[k]));
    }
}

static void quantiles(sb_real_params params, const double *units, size_t count, double *noise) {
    tail_list tails;
    tails.count = 0;
    for (size_t i = 0; i < count; i += SB_QUANTILE_BATCH) {
        vf64 z[SB_ABREAST];
        uint32_t outside = 0;
        EACH(k) {
            z[k] = params.centre + v_load_f64(units + i + k * SB_LANES_64) * params.mass;
            vf64 size = (vf64)((vi64)z[k] & INT64_MAX);
            outside |= v_mask_bits_64(size > SB_CENTRAL_REACH) << k * SB_LANES_64;
        }
        for (size_t lane = 0; lane < SB_QUANTILE_BATCH; lane += SB_LANES) {
            vi32 chosen = (v_splat_u32(outside >> lane) >> v_lane_numbers() & 1) != 0;
            tails.count += v_store_chosen(tails.where + tails.count, chosen,
                                          v_lane_numbers() + (uint32_t)(i + lane));
        }
        central_quantiles(z);
        EACH(k) v_store_f64(noise + i + k * SB_LANES_64, z[k]);
    }
    for (size_t i = 0; i < tails.count; i++) {
        tails.values[i] = units[tails.where[i]];
    }
    solve_tails(params, &tails);
    for (size_t i = 0; i < tails.count; i++) {
        noise[tails.where[i]] = tails.values[i];
    }
}

void SB_HERE(sb_truncated_normal_f32)(const sb_draw *draw, const sb_quads *quads, float *out) {
    sb_real_params params = *SB_PARAMS(const sb_real_params, draw);
    size_t count = 4 * quads->count;
    SB_ALIGNED uint32_t words[SB_TILE];
    sb_plane_words(draw, 0, quads, words);
    float step = (float)(params.mass * 0x1p-32), middle = (float)(params.centre + params.mass / 2);
    tail_list tails;
    size_t listed = 0;
    for (size_t i = 0; i < count; i += SB_ABREAST * SB_LANES) {
        vf32 q[SB_ABREAST];
        EACH(k) {
            size_t at = i + k * SB_LANES;
            q[k] = v_i32_to_f32((vi32)(v_load_u32(words + at) ^ 0x80000000)) * step + middle;
            vf32 size = (vf32)((vi32)q[k] & INT32_MAX);
            listed += v_store_chosen(tails.where + listed, size > (float)SB_CENTRAL_REACH,
                                     v_lane_numbers() + (uint32_t)at);
        }
        central_quantiles_f32(q);
        EACH(k) v_store_f32(out + i + k * SB_LANES, q[k]);
    }
    tails.count = listed;
    for (size_t i = 0; i < tails.count; i++) {
        tails.values[i] = (words[tails.where[i]] + 0.5) * 0x1p-32;
    }
    solve_tails(params, &tails);
    for (size_t i = 0; i < tails.count; i++) {
        out[tails.where[i]] = (float)tails.values[i];
    }
    float scale = (float)params.scale, offset = (float)params.offset;
    vf32 least = v_splat_f32((float)params.least), most = v_splat_f32((float)params.most);
    for (size_t i = 0; i < count; i += SB_LANES) {
        v_store_f32(out + i, v_clamp_f32(v_load_f32(out + i) * scale + offset, least, most));
    }
}

void SB_HERE(sb_truncated_normal_f64)(const sb_draw *draw, const sb_quads *quads, double *out) {
    sb_real_params params = *SB_PARAMS(const sb_real_params, draw);
    size_t count = 4 * quads->count;
    SB_ALIGNED double units[SB_TILE];
    draw_units(draw, quads, units);
    if (params.from_bound) {
        distances_from_bound(params, units, count, out);
    } else {
        quantiles(params, units, count, out);
    }
    vf64 least = v_splat_f64(params.least), most = v_splat_f64(params.most);
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        vf64 value = v_load_f64(out + i) * params.scale + params.offset;
        v_store_f64(out + i, v_clamp_f64(value, least, most));
    }
}
