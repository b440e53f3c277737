/* The coefficients are Stephen Moshier's, from Cephes; the limits and the order are Eigen's. */
#include "core/engines/paddle/exp.h"
#include "core/isa/vector.h"

/* Adding these rounds to a whole number, which is then the low bits of the sum. */
#define ROUNDER_F32 0x1.8p23F
#define ROUNDER_F64 0x1.8p52

SB_INLINE vf32 power_of_two_f32(vi32 exponent) {
    return (vf32)((vu32)(exponent + 127) << 23);
}

SB_INLINE vf32 exp_f32(vf32 input) {
    vf32 x = v_clamp_f32(input, v_splat_f32(-88.723F), v_splat_f32(88.723F));
    vf32 scaled = x * 0x1.715476p0F + 0.5F;
    vf32 nearest = scaled + ROUNDER_F32;
    vi32 floor = (vi32)nearest - (vi32)v_splat_f32(ROUNDER_F32) + (nearest - ROUNDER_F32 > scaled);
    vf32 m = v_i32_to_f32(floor);
    vf32 r = (m * -0x1.63p-1F + x) + m * 0x1.bd0106p-13F;
    vf32 square = r * r;
    vf32 upper = (r * 0x1.a0d2cep-13F + 0x1.6e879cp-10F) * r + 0x1.11121p-7F;
    vf32 lower = (r * 0x1.555382p-5F + 0x1.555554p-3F) * r + 0.5F;
    vf32 y = (upper * (r * square) + lower) * square + (r + 1);
    /* 2^m is in two factors, since it may lie outside the normal range. */
    vi32 half = floor >> 1;
    return v_max_f32(input, y * power_of_two_f32(half) * power_of_two_f32(floor - half));
}

SB_INLINE vf64 power_of_two_f64(vf64 exponent) {
    return (vf64)((vu64)(exponent + (ROUNDER_F64 + 1023)) << 52);
}

SB_INLINE vf64 exp_f64(vf64 input) {
    vf64 x = v_clamp_f64(input, v_splat_f64(-709.784), v_splat_f64(709.784));
    vf64 scaled = x * 0x1.71547652b82fep0 + 0.5;
    vf64 nearest = scaled + ROUNDER_F64 - ROUNDER_F64;
    vf64 m = v_select_f64(nearest > scaled, nearest - 1, nearest);
    vf64 r = (x - m * 0x1.62e4p-1) - m * 0x1.7f7d1cf79abcap-20;
    vf64 square = r * r;
    vf64 odd = ((square * 0x1.089cdd5e44be8p-13 + 0x1.f06d10cca2c7ep-6) * square + 1) * r;
    vf64 even = square * 0x1.92eb6bc365fa0p-19 + 0x1.4ae39b508b6c0p-9;
    even = (even * square + 0x1.d17099887e074p-3) * square + 2;
    vf64 y = odd / (even - odd) * 2 + 1;
    vf64 half = m * 0.5 + ROUNDER_F64 - ROUNDER_F64;
    return v_max_f64(input, y * power_of_two_f64(half) * power_of_two_f64(m - half));
}

void SB_HERE(sb_paddle_exp_f32)(size_t count, float *values) {
    size_t i = 0;
    for (; i + SB_LANES <= count; i += SB_LANES) {
        v_store_f32(values + i, exp_f32(v_load_f32(values + i)));
    }
    for (; i < count; i++) {
        values[i] = exp_f32(v_splat_f32(values[i]))[0];
    }
}

void SB_HERE(sb_paddle_exp_f64)(size_t count, double *values) {
    size_t i = 0;
    for (; i + SB_LANES_64 <= count; i += SB_LANES_64) {
        v_store_f64(values + i, exp_f64(v_load_f64(values + i)));
    }
    for (; i < count; i++) {
        values[i] = exp_f64(v_splat_f64(values[i]))[0];
    }
}
