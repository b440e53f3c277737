/* The primitives of portable.h that WebAssembly does better with its own instructions. */
#include <wasm_simd128.h>

#define SB_LANES_OF(a, b, ...) ((vu32)wasm_i32x4_shuffle((v128_t)(a), (v128_t)(b), __VA_ARGS__))

SB_INLINE vf64 v_widen_low(vf32 x) {
    return (vf64)wasm_f64x2_promote_low_f32x4((v128_t)x);
}

SB_INLINE vf64 v_widen_high(vf32 x) {
    return v_widen_low((vf32)SB_LANES_OF(x, x, 2, 3, 2, 3));
}

static __attribute__((noinline, unused)) vf32 v_fma_by_lanes(vf32 a, vf32 b, vf32 c) {
    return (vf32){fmaf(a[0], b[0], c[0]), fmaf(a[1], b[1], c[1]), fmaf(a[2], b[2], c[2]),
                  fmaf(a[3], b[3], c[3])};
}

/* There is no FMA, but the product is exact in float64. The sum is then rounded twice, which can
 * matter only if it lands halfway between two floats. Subnormal floats have other halfway points.
 */
SB_INLINE vf32 v_fma_f32(vf32 a, vf32 b, vf32 c) {
    vf64 early = v_widen_low(a) * v_widen_low(b) + v_widen_low(c);
    vf64 late = v_widen_high(a) * v_widen_high(b) + v_widen_high(c);
    vu32 low = SB_LANES_OF(early, late, 0, 2, 4, 6), high = SB_LANES_OF(early, late, 1, 3, 5, 7);
    vi32 is_in_doubt = (low << 3 == 0x80000000) | ((high << 1) - 1 < 0x70200000 - 1);
    if (__builtin_expect(wasm_v128_any_true((v128_t)is_in_doubt), false)) {
        return v_fma_by_lanes(a, b, c);
    }
    return (vf32)SB_LANES_OF(wasm_f32x4_demote_f64x2_zero((v128_t)early),
                             wasm_f32x4_demote_f64x2_zero((v128_t)late), 0, 1, 4, 5);
}

SB_INLINE v_product v_multiply_wide(vu32 a, uint32_t b) {
    v128_t early = wasm_u64x2_extmul_low_u32x4((v128_t)a, (v128_t)v_splat_u32(b));
    v128_t late = wasm_u64x2_extmul_high_u32x4((v128_t)a, (v128_t)v_splat_u32(b));
    return (v_product){SB_LANES_OF(early, late, 1, 3, 5, 7), SB_LANES_OF(early, late, 0, 2, 4, 6)};
}
