/* The sine and cosine of angles up to 7 in size. The method, the polynomials, the thresholds and
 * the four pieces of pi / 2 are those of the IBM Accurate Mathematical Library, as glibc has it.
 * glibc's files are under the LGPL, version 2.1 or later. No other file here draws on them, but for
 * eighteen numbers of this one's table. */
#define SB_MOST_LANES 8
#include "core/isa/columns.h"
#include "core/math/fused.h"
#include "core/math/libm_kernels.h"

#define ANGLE_SIGN (1ULL << 63)
#define LAST_ROW 109

static const double sincos_rows[LAST_ROW + 1][4] = {
#include "core/math/sincos_table.def"
};

/* The angle is high + low, and `quarters` quarter turns, of which only the low two bits count. */
typedef struct {
    vf64 high, low;
    vu64 quarters;
} reduced_angle;

SB_INLINE reduced_angle reduce_angle(vf64 y) {
    static const double two[] = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54};
    static const double four[] = {0x1.921fb58p+0, -0x1.dde973cp-27, -0x1.cb3b398p-55,
                                  -0x1.d747f23e32ed7p-83};
    vf64 rounded = v_select_f64(y < 0.85546875, v_splat_f64(SB_ROUNDER),
                                V_FMA(y, 0x1.45f306dc9c883p-1, SB_ROUNDER));
    vf64 n = SB_ROUNDER - rounded;
    vf64 w = V_FMA(n, four[1], V_FMA(n, four[0], y));
    vf64 v = V_FMA(n, four[2], w);
    vf64 high = V_FMA(n, four[3], v);
    vf64 low = V_FMA(n, four[2], w - v) + V_FMA(n, four[3], v - high);

    /* Around the first quarter turn, pi / 2 has only two pieces. */
    vi64 is_first = (y >= 0.85546875) & (y < 0x1.368fdp1);
    vf64 past = y - two[0], first_high = past - two[1];
    return (reduced_angle){
        v_select_f64(is_first, first_high, high),
        v_select_f64(is_first, past - first_high - two[1], low),
        (vu64)v_select_f64(is_first, (vf64)v_splat_u64(1), rounded),
    };
}

SB_INLINE vf64 sine_of_small(vf64 z, vf64 low) {
    static const double a[] = {-0x1.5555555555555p-3, 0x1.1111111110ecep-7, -0x1.a01a019db08b8p-13,
                               0x1.71de27b9a7ed9p-19, -0x1.addffc2fcdf59p-26};
    vf64 q = z * z;
    vf64 p = V_FMA(q, V_FMA(q, V_FMA(q, V_FMA(q, a[4], a[3]), a[2]), a[1]), a[0]);
    return z + V_FMA(V_FMA(p, z, -0.5 * low), q, low);
}

/* (sin t - t) / t^3 and 1 - cos t, from q = t^2. */
SB_INLINE vf64 odd_terms(vf64 q) {
    static const double a[] = {-0x1.5555555555515p-3, 0x1.11110e829872fp-7};
    return V_FMA(q, a[1], a[0]);
}

SB_INLINE vf64 even_terms(vf64 q) {
    static const double a[] = {0x1p-1, -0x1.5555555555535p-5, 0x1.6c16bedd9e239p-10};
    return q * V_FMA(q, V_FMA(q, a[2], a[1]), a[0]);
}

/* By the formulas for a sum of angles, around the nearest multiple of 1 / 128. */
SB_INLINE void sincos_vector(vf64 x, double *sines, double *cosines) {
    reduced_angle angle = reduce_angle((vf64)((vu64)x & ~ANGLE_SIGN));
    vu64 sign = (vu64)angle.high & ANGLE_SIGN;
    vf64 z = (vf64)((vu64)angle.high ^ sign), low = (vf64)((vu64)angle.low ^ sign);
    /* The bound keeps even a NaN inside the table. */
    vf64 rounded = v_min_f64(z, v_splat_f64(LAST_ROW / 128.0)) + SB_ROUNDER / 128;
    vf64 f = z - (rounded - SB_ROUNDER / 128);
    const double *rows[SB_LANES_64];
#pragma GCC unroll 4
    for (int lane = 0; lane < SB_LANES_64; lane++) {
        rows[lane] = sincos_rows[((vu64)rounded)[lane] & 127];
    }
    v_columns sine = v_columns_f64(rows, 0), cosine = v_columns_f64(rows, 2);
    vf64 sin_high = sine.first, sin_low = sine.second;
    vf64 cos_high = cosine.first, cos_low = cosine.second;

    vf64 t = f + low, q = t * t;
    vf64 u = V_FMA(t * q, odd_terms(q), t);
    vf64 c = V_FMA(-sin_high, u, V_FMA(-cos_high, even_terms(q), V_FMA(-sin_low, u, cos_low)));
    c += cos_high;

    q = f * f;
    u = f + V_FMA(f * q, odd_terms(q), low);
    vf64 v = V_FMA(f, low, even_terms(q));
    vf64 s = sin_high + V_FMA(cos_high, u, V_FMA(-sin_high, v, V_FMA(cos_low, u, sin_low)));
    s = (vf64)((vu64)v_select_f64(z < 0.126, sine_of_small(z, low), s) ^ sign);

    vu64 swap = ((vu64)s ^ (vu64)c) & -(angle.quarters & 1);
    v_store_u64(sines, (vu64)s ^ swap ^ ((angle.quarters << 62 ^ (vu64)x) & ANGLE_SIGN));
    v_store_u64(cosines, (vu64)c ^ swap ^ ((angle.quarters + 1) << 62 & ANGLE_SIGN));
}

void SB_HERE(sb_sincos_each)(size_t count, const double *angles, double *sines, double *cosines) {
    size_t whole = count / SB_LANES_64 * SB_LANES_64;
    for (size_t i = 0; i < whole; i += SB_LANES_64) {
        sincos_vector(v_load_f64(angles + i), sines + i, cosines + i);
    }
    for (size_t i = whole; i < count; i++) {
        double sine[SB_LANES_64], cosine[SB_LANES_64];
        sincos_vector(v_splat_f64(angles[i]), sine, cosine);
        sines[i] = sine[0];
        cosines[i] = cosine[0];
    }
}
