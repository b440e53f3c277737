/* exponential: -log(u) * scale, with the u that gives a normal its radius. */
#include "core/engines/philox/philox.h"
#include "core/math/elementary.h"

void SB_HERE(sb_exponential_f32)(const sb_draw *draw, const sb_quads *quads, float *out) {
    const sb_real_params *params = SB_PARAMS(const sb_real_params, draw);
    float scale = (float)params->scale;
    vf32 least = v_splat_f32((float)params->least), most = v_splat_f32((float)params->most);
    sb_plane_words(draw, 0, quads, (uint32_t *)out);
    size_t count = 4 * quads->count;
    for (size_t i = 0; i < count; i += SB_ABREAST * SB_LANES) {
        vf32 x[SB_ABREAST];
        EACH(k) x[k] = v_i32_to_f32((vi32)(v_load_u32(out + i + k * SB_LANES) >> 1 | 1));
        stream_logs_f32(SB_ABREAST, x, -31);
        EACH(k) v_store_f32(out + i + k * SB_LANES, v_clamp_f32(x[k] * -scale, least, most));
    }
}

void SB_HERE(sb_exponential_f64)(const sb_draw *draw, const sb_quads *quads, double *out) {
    const sb_real_params *params = SB_PARAMS(const sb_real_params, draw);
    double scale = params->scale;
    vf64 least = v_splat_f64(params->least), most = v_splat_f64(params->most);
    SB_ALIGNED uint32_t coarse[SB_TILE], fine[SB_TILE];
    sb_plane_words(draw, 0, quads, coarse);
    sb_plane_words(draw, 1, quads, fine);
    size_t count = 4 * quads->count;
    for (size_t i = 0; i < count; i += SB_ABREAST * SB_LANES_64) {
        vf64 x[SB_ABREAST];
        EACH(k) {
            size_t at = i + k * SB_LANES_64;
            x[k] = open_unit_f64(v_load_u32_as_u64(coarse + at), v_load_u32_as_u64(fine + at));
        }
        stream_logs_f64(SB_ABREAST, x);
        EACH(k) v_store_f64(out + i + k * SB_LANES_64, v_clamp_f64(x[k] * -scale, least, most));
    }
}
