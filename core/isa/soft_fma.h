/* v_fma_f32 and v_fma_f64 from plain operations, many times as fast as a C library's on a CPU
 * without FMA. */
#define SB_SOFT_FMA 1

static __attribute__((noinline, unused)) vf32 fma_by_lanes(vf32 a, vf32 b, vf32 c) {
    return (vf32){fmaf(a[0], b[0], c[0]), fmaf(a[1], b[1], c[1]), fmaf(a[2], b[2], c[2]),
                  fmaf(a[3], b[3], c[3])};
}

/* The product is exact in float64. The sum is then rounded twice, which can matter only if it lands
 * halfway between two floats. Subnormal floats have other halfway points. */
SB_INLINE vf32 v_fma_f32(vf32 a, vf32 b, vf32 c) {
    vf64 low = v_widen_low(a) * v_widen_low(b) + v_widen_low(c);
    vf64 high = v_widen_high(a) * v_widen_high(b) + v_widen_high(c);
    v_pair words = v_unzip((vu32)low, (vu32)high);
    vi32 is_halfway = words.first << 3 == 0x80000000;
    vi32 is_subnormal = (words.second << 1) - 1 < 0x70200000 - 1;
    if (__builtin_expect(v_is_nonzero(is_halfway | is_subnormal), false)) {
        return fma_by_lanes(a, b, c);
    }
    return v_narrow(low, high);
}

/* What rounding took from sum = a + b. */
SB_INLINE vf64 error_of_sum(vf64 a, vf64 b, vf64 sum) {
    vf64 from_b = sum - a;
    return (a - (sum - from_b)) + (b - from_b);
}

SB_INLINE vf64 top_26_bits(vf64 x) {
    vf64 spread = x * (0x1p27 + 1);
    return spread - (spread - x);
}

/* The method is Boldo and Melquiond's (IEEE Transactions on Computers 57, 2008). */
static inline vf64 v_fma_f64(vf64 a, vf64 b, vf64 c) {
    vf64 product = a * b, a_top = top_26_bits(a), b_top = top_26_bits(b);
    vf64 a_rest = a - a_top, b_rest = b - b_top;
    vf64 lost = a_top * b_top - product + a_top * b_rest + a_rest * b_top + a_rest * b_rest;
    vf64 sum = c + product, sum_lost = error_of_sum(c, product, sum);

    /* Rounded to odd, the small part cannot make the last sum round twice. */
    vf64 small = sum_lost + lost, error = error_of_sum(sum_lost, lost, small);
    vu64 inexact = (vu64)(error != 0) >> 63;
    vu64 odd = ((vu64)small - (((vu64)small ^ (vu64)error) >> 63 & inexact)) | inexact;
    vf64 result = sum - (0 - (vf64)odd); /* which leaves a sum of -0 as it is */

    /* An overflow on the way makes a NaN here. A tiny product may have lost bits. */
    vi32 sound = ((vi32)(product * product > 0) | (vi32)(a == 0) | (vi32)(b == 0)) &
                 (vi32)(result * 0 == error * 0);
    if (__builtin_expect(((vi64)sound)[0] & ((vi64)sound)[1] & 1, 1)) {
        return result;
    }
    return (vf64){fma(a[0], b[0], c[0]), fma(a[1], b[1], c[1])};
}
