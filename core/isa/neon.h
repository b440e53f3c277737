/* The primitives of vector.h for 64-bit Arm. */
#include "core/isa/four_lanes.h"

#include <arm_neon.h>

SB_INLINE vf32 v_sqrt_f32(vf32 x) {
    return (vf32)vsqrtq_f32((float32x4_t)x);
}
SB_INLINE vf64 v_sqrt_f64(vf64 x) {
    return (vf64)vsqrtq_f64((float64x2_t)x);
}

SB_INLINE vf32 v_fma_f32(vf32 a, vf32 b, vf32 c) {
    return (vf32)vfmaq_f32((float32x4_t)c, (float32x4_t)a, (float32x4_t)b);
}

SB_INLINE vf64 v_fma_f64(vf64 a, vf64 b, vf64 c) {
    return (vf64)vfmaq_f64((float64x2_t)c, (float64x2_t)a, (float64x2_t)b);
}

SB_INLINE v_product v_multiply_wide(vu32 a, uint32_t b) {
    uint32x4_t early = vreinterpretq_u32_u64(vmull_n_u32(vget_low_u32((uint32x4_t)a), b));
    uint32x4_t late = vreinterpretq_u32_u64(vmull_high_n_u32((uint32x4_t)a, b));
    return (v_product){.high = (vu32)vuzp2q_u32(early, late), .low = (vu32)vuzp1q_u32(early, late)};
}

SB_INLINE void v_store_f16(void *to, vf32 value) {
    vst1_u16(to, vreinterpret_u16_f16(vcvt_f16_f32((float32x4_t)value)));
}
