#include "core/engines/jax/floats.h"

#include "core/engines/jax/arithmetic.h"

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
