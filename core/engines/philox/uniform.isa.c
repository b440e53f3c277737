/* uniform: 24 bits of one word in float32, and 21 more from plane 1 in float64. */
#include "core/engines/philox/philox.h"
#include "core/math/elementary.h"

void SB_HERE(sb_uniform_f32)(const sb_draw *draw, const sb_quads *quads, float *out) {
    const sb_real_params *params = SB_PARAMS(const sb_real_params, draw);
    float offset = (float)params->offset, scale = (float)params->scale;
    vf32 least = v_splat_f32((float)params->least), most = v_splat_f32((float)params->most);
    SB_ALIGNED uint32_t words[SB_TILE];
    sb_plane_words(draw, 0, quads, words);
    size_t count = 4 * quads->count;
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i += SB_LANES) {
        vf32 unit = v_i32_to_f32((vi32)(v_load_u32(words + i) >> 8)) * 0x1p-24F;
        v_store_f32(out + i, v_clamp_f32(unit * scale + offset, least, most));
    }
}

void SB_HERE(sb_uniform_f64)(const sb_draw *draw, const sb_quads *quads, double *out) {
    const sb_real_params *params = SB_PARAMS(const sb_real_params, draw);
    double offset = params->offset, scale = params->scale, undo_halving = params->halved ? 2 : 1;
    vf64 least = v_splat_f64(params->least), most = v_splat_f64(params->most);
    SB_ALIGNED uint32_t coarse[SB_TILE], fine[SB_TILE];
    sb_plane_words(draw, 0, quads, coarse);
    sb_plane_words(draw, 1, quads, fine);
    size_t count = 4 * quads->count;
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        vf64 unit = small_u64_to_f64(v_load_u32_as_u64(coarse + i)) * 0x1p-32 +
                    small_u64_to_f64(v_load_u32_as_u64(fine + i) >> 11) * 0x1p-53;
        v_store_f64(out + i, v_clamp_f64((unit * scale + offset) * undo_halving, least, most));
    }
}
