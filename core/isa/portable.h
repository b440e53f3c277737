/* The primitives of vector.h without intrinsics, but for WebAssembly's. */
#include "core/isa/four_lanes.h"

#include <math.h>

#ifdef __wasm_simd128__
#include "core/isa/simd128.h"
#else
SB_INLINE vf32 v_sqrt_f32(vf32 x) {
    return (vf32){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3])};
}
SB_INLINE vf64 v_sqrt_f64(vf64 x) {
    return (vf64){sqrt(x[0]), sqrt(x[1])};
}

SB_INLINE v_product v_multiply_wide(vu32 a, uint32_t b) {
    v_pair halves = v_unzip((vu32)(vu64){(uint64_t)a[0] * b, (uint64_t)a[1] * b},
                            (vu32)(vu64){(uint64_t)a[2] * b, (uint64_t)a[3] * b});
    return (v_product){.high = halves.second, .low = halves.first};
}

typedef double four_doubles __attribute__((vector_size(32)));

SB_INLINE vf64 v_widen_low(vf32 x) {
    four_doubles wide = __builtin_convertvector(x, four_doubles);
    return (vf64){wide[0], wide[1]};
}
SB_INLINE vf64 v_widen_high(vf32 x) {
    four_doubles wide = __builtin_convertvector(x, four_doubles);
    return (vf64){wide[2], wide[3]};
}
SB_INLINE vf32 v_narrow(vf64 low, vf64 high) {
    return __builtin_convertvector(((four_doubles){low[0], low[1], high[0], high[1]}), vf32);
}

SB_INLINE bool v_is_nonzero(vi32 x) {
    return ((vu64)x)[0] | ((vu64)x)[1];
}
#endif

#if defined(__FP_FAST_FMA) || defined(__FMA__) || defined(__ARM_FEATURE_FMA)
SB_INLINE vf32 v_fma_f32(vf32 a, vf32 b, vf32 c) {
    return (vf32){fmaf(a[0], b[0], c[0]), fmaf(a[1], b[1], c[1]), fmaf(a[2], b[2], c[2]),
                  fmaf(a[3], b[3], c[3])};
}
SB_INLINE vf64 v_fma_f64(vf64 a, vf64 b, vf64 c) {
    return (vf64){fma(a[0], b[0], c[0]), fma(a[1], b[1], c[1])};
}
#else
#include "core/isa/soft_fma.h"
#endif

SB_INLINE void v_store_f16(void *to, vf32 value) {
    vu32 magnitude = (vu32)value & 0x7FFFFFFF;
    vu32 code = v_small_float_code((vf32)magnitude, 10, 15);
    code = v_select_u32(magnitude >= 0x47800000, v_splat_u32(0x7C00), code);
    code = v_select_u32(magnitude > 0x7F800000, 0x7E00 | (magnitude >> 13 & 0x3FF), code);
    v_store_low16(to, code | ((vu32)value >> 16 & 0x8000));
}
