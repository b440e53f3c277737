/* exponential: -log(u) * scale, with the u that gives a normal its radius. */
#include "core/engines/philox/philox.h"
#include "core/math/elementary.h"

void SB_HERE(sb_exponential_f32)(const sb_draw *draw, const sb_quads *quads, float *out) {
    const sb_real_params *params = SB_PARAMS(const sb_real_params, draw);
    float scale = (float)params->scale;
    vf32 least = v_splat_f32((float)params->least), most = v_splat_f32((float)params->most);
    SB_ALIGNED uint32_t words[SB_TILE];
    sb_plane_words(draw, 0, quads, words);
    size_t count = 4 * quads->count;
    for (size_t i = 0; i < count; i += SB_LANES) {
        vf32 odd_integer = v_i32_to_f32((vi32)(v_load_u32(words + i) >> 1 | 1));
        v_store_f32(out + i, v_clamp_f32(stream_log_f32(odd_integer, -31) * -scale, least, most));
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
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        vf64 unit = small_u64_to_f64(v_load_u32_as_u64(coarse + i)) * 0x1p-32 +
                    (small_u64_to_f64(v_load_u32_as_u64(fine + i)) + 0.5) * 0x1p-64;
        v_store_f64(out + i, v_clamp_f64(stream_log_f64(unit) * -scale, least, most));
    }
}
