/* The primitives of portable.h that WebAssembly does better with its own instructions. */
#include <wasm_simd128.h>

#define SB_LANES_OF(a, b, ...) ((vu32)wasm_i32x4_shuffle((v128_t)(a), (v128_t)(b), __VA_ARGS__))

SB_INLINE vf32 v_sqrt_f32(vf32 x) {
    return (vf32)wasm_f32x4_sqrt((v128_t)x);
}
SB_INLINE vf64 v_sqrt_f64(vf64 x) {
    return (vf64)wasm_f64x2_sqrt((v128_t)x);
}

/* Of the intrinsics and a constant, Clang makes whole 64-bit products, which take twice as long. */
#define SB_WIDE_PRODUCTS(half, products, a, b)                                                     \
    __asm__("local.get %1\nlocal.get %2\ni64x2.extmul_" half "_i32x4_u\nlocal.set %0"              \
            : "=r"(products)                                                                       \
            : "r"(a), "r"(b))

SB_INLINE v_product v_multiply_wide(vu32 a, uint32_t b) {
    v128_t early, late;
    SB_WIDE_PRODUCTS("low", early, a, v_splat_u32(b));
    SB_WIDE_PRODUCTS("high", late, a, v_splat_u32(b));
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
