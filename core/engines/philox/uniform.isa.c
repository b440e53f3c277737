/* uniform: 24 bits of one word in float32, and 21 more from plane 1 in float64. */
#include "core/engines/philox/philox.h"
#include "core/isa/vector.h"

void SB_HERE(sb_uniform_f32)(const sb_draw *draw, const sb_quads *quads, float *out) {
    const sb_real_params *params = SB_PARAMS(const sb_real_params, draw);
    float offset = (float)params->offset, scale = (float)params->scale;
    float least = (float)params->least, most = (float)params->most;
    size_t count = 4 * quads->count;
    /* The words go straight to the output, whose cache misses then overlap with the rounds. */
    sb_plane_words(draw, 0, quads, (uint32_t *)out);

    /* Usually one exact factor serves for both, and the two ends need no clamp. */
    float step = scale * 0x1p-24F;
    if (step * 0x1p24F == scale && offset >= least && 0xFFFFFF * step + offset <= most) {
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i += SB_LANES) {
            v_store_f32(out + i, v_i32_to_f32((vi32)(v_load_u32(out + i) >> 8)) * step + offset);
        }
        return;
    }
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i += SB_LANES) {
        vf32 unit = v_i32_to_f32((vi32)(v_load_u32(out + i) >> 8)) * 0x1p-24F;
        v_store_f32(out + i,
                    v_clamp_f32(unit * scale + offset, v_splat_f32(least), v_splat_f32(most)));
    }
}

/* coarse * 2^-32 + fine * 2^-53. Each part is the fraction of a power of two, so none rounds. */
SB_INLINE vf64 joined_unit(vu64 coarse, vu64 fine) {
    vf64 high = (vf64)(coarse | (vu64)v_splat_f64(0x1p20));
    vf64 low = (vf64)(fine | (vu64)v_splat_f64(0.5));
    return (high - (0x1p20 + 0.5)) + low;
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
        vf64 unit = joined_unit(v_load_u32_as_u64(coarse + i), v_load_u32_as_u64(fine + i) >> 11);
        v_store_f64(out + i, v_clamp_f64((unit * scale + offset) * undo_halving, least, most));
    }
}
