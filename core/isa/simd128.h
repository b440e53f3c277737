/* The primitives of portable.h that WebAssembly does better with its own instructions. */
#include <wasm_simd128.h>

#define SB_LANES_OF(a, b, ...) ((vu32)wasm_i32x4_shuffle((v128_t)(a), (v128_t)(b), __VA_ARGS__))

SB_INLINE vf32 v_sqrt_f32(vf32 x) {
    return (vf32)wasm_f32x4_sqrt((v128_t)x);
}
SB_INLINE vf64 v_sqrt_f64(vf64 x) {
    return (vf64)wasm_f64x2_sqrt((v128_t)x);
}

SB_INLINE v_product v_multiply_wide(vu32 a, uint32_t b) {
    v128_t early = wasm_u64x2_extmul_low_u32x4((v128_t)a, (v128_t)v_splat_u32(b));
    v128_t late = wasm_u64x2_extmul_high_u32x4((v128_t)a, (v128_t)v_splat_u32(b));
    return (v_product){SB_LANES_OF(early, late, 1, 3, 5, 7), SB_LANES_OF(early, late, 0, 2, 4, 6)};
}

SB_INLINE vf64 v_widen_low(vf32 x) {
    return (vf64)wasm_f64x2_promote_low_f32x4((v128_t)x);
}
SB_INLINE vf64 v_widen_high(vf32 x) {
    return v_widen_low((vf32)SB_LANES_OF(x, x, 2, 3, 2, 3));
}
SB_INLINE vf32 v_narrow(vf64 low, vf64 high) {
    return (vf32)SB_LANES_OF(wasm_f32x4_demote_f64x2_zero((v128_t)low),
                             wasm_f32x4_demote_f64x2_zero((v128_t)high), 0, 1, 4, 5);
}

SB_INLINE bool v_is_nonzero(vi32 x) {
    return wasm_v128_any_true((v128_t)x);
}
