/* log1p, log1pf, erf and erfc. The methods and constants are those of fdlibm:
 *
 * Copyright (C) 1993 by Sun Microsystems, Inc. All rights reserved.
 * Developed at SunPro, a Sun Microsystems, Inc. business. Permission to use, copy, modify, and
 * distribute this software is freely granted, provided that this notice is preserved.
 *
 * The order of the sums, and which products are fused, are glibc's. */
#include "core/math/fused.h"
#include "core/math/libm_kernels.h"

#define PLAIN_FROM (-0x1.2bec4p-2)

static double log1p_of_special(double x) {
    return x == -1 ? -INFINITY : x < -1 ? NAN : x;
}

/* 1 + x is (1 + d) * 2^e, and c makes up for the rounding of that sum. */
double SB_HERE(sb_log1p)(double x) {
    static const double two[] = {0x1.62e42feep-1, 0x1.a39ef35793c76p-33};
    static const double a[] = {0x1.5555555555593p-1, 0x1.999999997fa04p-2, 0x1.2492494229359p-2,
                               0x1.c71c51d8e78afp-3, 0x1.7466496cb03dep-3, 0x1.39a09d078c69fp-3,
                               0x1.2f112df3e5244p-3};
    if (!(x > -1 && x < INFINITY)) {
        return log1p_of_special(x);
    }
    if (fabs(x) < 0x1p-29) {
        return fabs(x) < 0x1p-54 ? x : sb_fma(x * x, -0.5, x);
    }
    int e = 0;
    double d = x, c = 0;
    if (x >= 0x1p53) {
        d = sb_split(x, 0x1.6a09ep-1, &e) - 1;
    } else if (x <= PLAIN_FROM || x >= 0x1.a827ap-2) {
        double y = 1 + x;
        d = sb_split(y, 0x1.6a09ep-1, &e) - 1;
        c = (y >= 2 ? 1 - (y - x) : x - (y - 1)) / y;
    }
    double h = 0.5 * d * d, t = d / (2 + d);
    double t2 = t * t, t4 = t2 * t2, t8 = t4 * t4;
    double p = sb_fma(t2, a[0], t4 * sb_fma(t2, a[2], a[1]));
    p = sb_fma(t8, sb_fma(t2, a[4], a[3]), p);
    p = sb_fma(t4 * t8, sb_fma(t2, a[6], a[5]), p);
    double q = t * (h + p);
    if (e == 0) {
        return d - (h - q);
    }
    double low = sb_fma(e, two[1], c);
    if (fabs(d) <= 0x1.8p-20 && d < 0x1p-20) {
        return sb_fma(e, two[0], -(h * sb_fma(-0x1.5555555555555p-1, d, 1) - low - d));
    }
    return sb_fma(e, two[0], -(h - (q + low) - d));
}

/* The same outline, in which nothing is fused. */
float SB_HERE(sb_log1pf)(float x) {
    static const float two[] = {0x1.62e3p-1F, 0x1.2fefa2p-17F};
    static const float a[] = {0x1.555556p-1F, 0x1.99999ap-2F, 0x1.24924ap-2F, 0x1.c71c52p-3F,
                              0x1.74664ap-3F, 0x1.39a09ep-3F, 0x1.2f112ep-3F};
    if (!(x > -1 && x < INFINITY)) {
        return (float)log1p_of_special(x);
    }
    if (fabsf(x) < 0x1p-29F) {
        return fabsf(x) < 0x1p-54F ? x : x * x * -0.5F + x;
    }
    int e = 0;
    float d = x, c = 0;
    if (x >= 0x1p53F) {
        d = (float)sb_split(x, 0x1.6a09eep-1, &e) - 1;
    } else if (x <= PLAIN_FROM || x >= 0x1.a827aep-2F) {
        float y = 1 + x;
        d = (float)sb_split(y, 0x1.6a09eep-1, &e) - 1;
        c = (y >= 2 ? 1 - (y - x) : x - (y - 1)) / y;
    }
    float h = 0.5F * d * d, t = d / (2 + d), t2 = t * t, p = t2 * a[6];
    for (int i = 5; i >= 0; i--) {
        p = t2 * (a[i] + p);
    }
    float q = t * (h + p);
    if (e == 0) {
        return d - (h - q);
    }
    float high = (float)e * two[0], low = (float)e * two[1] + c;
    if (d >= -0x1.8p-23F && d < 0x1p-23F) {
        return high - (h * (-0x1.555556p-1F * d + 1) - low - d);
    }
    return high - (h - (q + low) - d);
}

#define ERF_SLOPE 0x1.06eba8214db69p-3
#define ERF_LEVEL 0x1.b0ac16p-1

enum { ERF_CENTRE, ERF_SHOULDER, ERF_NEAR_TAIL, ERF_FAR_TAIL };

static const struct {
    int above_count, below_count;
    double above[8], below[9];
} erf_ratios[] = {
    {5,
     6,
     {0x1.06eba8214db68p-3, -0x1.4cd7d691cb913p-2, -0x1.d2a51dbd7194fp-6, -0x1.7a291236668e4p-8,
      -0x1.8ead6120016acp-16},
     {0x1p+0, 0x1.97779cddadc09p-2, 0x1.0a54c5536cebap-4, 0x1.4d022c4d36b0fp-8,
      0x1.15dc9221c1a1p-13, -0x1.09c4342a2612p-18}},
    {7,
     7,
     {-0x1.359b8bef77538p-9, 0x1.a8d00ad92b34dp-2, -0x1.7d240fbb8c3f1p-2, 0x1.45fca805120e4p-2,
      -0x1.c63983d3e28ecp-4, 0x1.22a36599795ebp-5, -0x1.1bf380a96073fp-9},
     {0x1p+0, 0x1.b3e6618eee323p-4, 0x1.14af092eb6f33p-1, 0x1.2635cd99fe9a7p-4,
      0x1.02660e763351fp-3, 0x1.bedc26b51dd1cp-7, 0x1.88b545735151dp-7}},
    {8,
     9,
     {-0x1.43412600d6435p-7, -0x1.63416e4ba736p-1, -0x1.51e0441b0e726p+3, -0x1.f300ae4cba38dp+5,
      -0x1.44cb184282266p+7, -0x1.7135cebccabb2p+7, -0x1.4526557e4d2f2p+6, -0x1.3a0efc69ac25cp+3},
     {0x1p+0, 0x1.3a6b9bd707687p+4, 0x1.1350c526ae721p+7, 0x1.b290dd58a1a71p+8,
      0x1.42b1921ec2868p+9, 0x1.ad02157700314p+8, 0x1.b28a3ee48ae2cp+6, 0x1.a47ef8e484a93p+2,
      -0x1.eeff2ee749a62p-5}},
    {7,
     8,
     {-0x1.4341239e86f4ap-7, -0x1.993ba70c285dep-1, -0x1.1c209555f995ap+4, -0x1.4145d43c5ed98p+7,
      -0x1.3ec881375f228p+9, -0x1.004616a2e5992p+10, -0x1.e384e9bdc383fp+8},
     {0x1p+0, 0x1.e568b261d519p+4, 0x1.45cae221b9f0ap+8, 0x1.802eb189d5118p+10,
      0x1.8ffb7688c246ap+11, 0x1.3f219cedf3be6p+11, 0x1.da874e79fe763p+8, -0x1.670e242712d62p+4}},
};

static double sum_in_pairs(const double *a, int count, double t) {
    double t2 = t * t, t4 = t2 * t2, powers[] = {1, t2, t4, t4 * t2, t4 * t4};
    double sum = a[0] + t * a[1];
    for (int i = 2; i < count; i += 2) {
        sum += powers[i / 2] * (i + 1 < count ? a[i] + t * a[i + 1] : a[i]);
    }
    return sum;
}

static double erf_ratio(int part, double t) {
    return sum_in_pairs(erf_ratios[part].above, erf_ratios[part].above_count, t) /
           sum_in_pairs(erf_ratios[part].below, erf_ratios[part].below_count, t);
}

static double erf_tail(double y, double far_from) {
    double high = sb_double_of(sb_bits_of(y) >> 32 << 32);
    double ratio = erf_ratio(y < far_from ? ERF_NEAR_TAIL : ERF_FAR_TAIL, 1 / (y * y));
    return SB_HERE(sb_exp)(-high * high - 0.5625) *
           SB_HERE(sb_exp)((high - y) * (high + y) + ratio) / y;
}

double SB_HERE(sb_erf)(double x) {
    double y = fabs(x);
    if (y < 0x1p-1015) {
        return 0.0625 * (16 * x + (16 * ERF_SLOPE) * x);
    }
    if (y < 0.84375 || isnan(x)) {
        return x + x * (y < 0x1p-28 ? ERF_SLOPE : erf_ratio(ERF_CENTRE, x * x));
    }
    if (y < 1.25) {
        return copysign(ERF_LEVEL + erf_ratio(ERF_SHOULDER, y - 1), x);
    }
    return copysign(y < 6 ? 1 - erf_tail(y, 0x1.6db6ep1) : 1, x);
}

double SB_HERE(sb_erfc)(double x) {
    double y = fabs(x);
    if (y < 0x1p-56) {
        return 1;
    }
    if (y < 0.84375 || isnan(x)) {
        double q = x * erf_ratio(ERF_CENTRE, x * x);
        return x < 0.25 ? 1 - (x + q) : 0.5 - (q + (x - 0.5));
    }
    if (y < 1.25) {
        double q = erf_ratio(ERF_SHOULDER, y - 1);
        return x > 0 ? 1 - ERF_LEVEL - q : 1 + (ERF_LEVEL + q);
    }
    double tail = x > -6 && x < 28 ? erf_tail(y, 0x1.6db6dp1) : 0;
    return x > 0 ? tail : 2 - tail;
}
