/* log, logf, exp and expf. Which products are fused was the choice of the compiler that built
 * glibc. The methods and constants are those of Arm's optimized-routines 23.01, under this notice:
 *
 * Copyright (c) 1999-2022, Arm Limited.
 *
 * Permission is hereby granted, free of charge, to any person obtaining a copy of this software and
 * associated documentation files (the "Software"), to deal in the Software without restriction,
 * including without limitation the rights to use, copy, modify, merge, publish, distribute,
 * sublicense, and/or sell copies of the Software, and to permit persons to whom the Software is
 * furnished to do so, subject to the following conditions:
 *
 * The above copyright notice and this permission notice shall be included in all copies or
 * substantial portions of the Software.
 *
 * THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR IMPLIED, INCLUDING BUT
 * NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY, FITNESS FOR A PARTICULAR PURPOSE AND
 * NONINFRINGEMENT. IN NO EVENT SHALL THE AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM,
 * DAMAGES OR OTHER LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM,
 * OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE SOFTWARE. */
#define SB_MOST_LANES 8
#include "core/isa/columns.h"
#include "core/math/fused.h"
#include "core/math/libm_kernels.h"

#include <float.h>

#define LOGS_AT_ONCE 256
#define LOG_LEAST 0.6875
#define NEAR_ONE_FROM 0.9375
#define NEAR_ONE_TO 0x1.109p0

static const double log_rows[128][2] = {
#include "core/math/log_table.def"
};
static const double log_two[] = {0x1.62e42fefa38p-1, 0x1.ef35793c7673p-45};
static const double log_far_terms[] = {-0x1.0000000000001p-1, 0x1.555555551305bp-2,
                                       -0x1.fffffffeb459p-3, 0x1.999b324f10111p-3,
                                       -0x1.55575e506c89fp-3};
static const double log_near_terms[] = {-0x1p-1,
                                        0x1.5555555555577p-2,
                                        -0x1.ffffffffffdcbp-3,
                                        0x1.999999995dd0cp-3,
                                        -0x1.55555556745a7p-3,
                                        0x1.24924a344de3p-3,
                                        -0x1.fffffa4423d65p-4,
                                        0x1.c7184282ad6cap-4,
                                        -0x1.999eb43b068ffp-4,
                                        0x1.78182f7afd085p-4,
                                        -0x1.5521375d145cdp-4};

SB_INLINE vf64 three_terms(vf64 d, const double *a) {
    return V_FMA(d * d, a[2], V_FMA(d, a[1], a[0]));
}

SB_INLINE vf64 log_near_one(vf64 x) {
    const double *a = log_near_terms;
    vf64 d = x - 1, d3 = d * (d * d);
    vf64 p = V_FMA(d3, V_FMA(d3, a[10], three_terms(d, a + 7)), three_terms(d, a + 4));
    p = V_FMA(d3, p, three_terms(d, a + 1));
    vf64 high = V_FMA(-d, 0x1p27, V_FMA(d, 0x1p27, d)), low = d - high;
    vf64 square = high * high;
    vf64 lead = V_FMA(square, a[0], d);
    vf64 rest = V_FMA(a[0] * low, d + high, V_FMA(square, a[0], d - lead));
    return V_FMA(d3, p, rest) + lead;
}

SB_INLINE const double *log_row(uint64_t bits) {
    return log_rows[(bits - sb_bits_of(LOG_LEAST)) >> 45 & 127];
}

/* x is 2^e times a row's point times 1 + d. `base` is the logarithm of the first two, but for the
 * low part of log 2. */
typedef struct {
    vf64 e, d, base;
} log_parts;

/* For positive normal numbers. The rows are found by integer loads, which run ahead. */
SB_INLINE log_parts split_for_log(const double *values) {
    const double *rows[SB_LANES_64];
#pragma GCC unroll 4
    for (int lane = 0; lane < SB_LANES_64; lane++) {
        rows[lane] = log_row(sb_bits_of(((const volatile double *)values)[lane]));
    }
    v_columns row = v_columns_f64(rows, 0);
    vu64 bits = v_load_u64(values), power = (bits - sb_bits_of(LOG_LEAST)) >> 52;
    vf64 e = (vf64)(power ^ sb_bits_of(0x1p52 + 2048)) - (0x1p52 + 2048);
    return (log_parts){e, V_FMA((vf64)(bits - (power << 52)), row.first, -1.0),
                       V_FMA(e, log_two[0], row.second)};
}

/* sb_log takes the same steps on one number. */
SB_INLINE vf64 log_far_from_one(log_parts parts) {
    const double *a = log_far_terms;
    vf64 e = parts.e, d = parts.d, base = parts.base, d2 = d * d;
    vf64 lead = base + d;
    vf64 rest = V_FMA(e, log_two[1], base - lead + d);
    vf64 p = V_FMA(d2, V_FMA(d, a[4], a[3]), V_FMA(d, a[2], a[1]));
    return V_FMA(d * d2, p, V_FMA(d2, a[0], rest)) + lead;
}

static double log_of_special(double x) {
    return x == 0 ? -INFINITY : x < 0 ? NAN : x;
}

/* Inlined, its vectors would slow the usual case. */
__attribute__((noinline)) static double one_log_near_one(double x) {
    return log_near_one(v_splat_f64(x))[0];
}

double SB_HERE(sb_log)(double x) {
    uint64_t near_from = sb_bits_of(NEAR_ONE_FROM);
    if (sb_bits_of(x) - near_from < sb_bits_of(NEAR_ONE_TO) - near_from) {
        return one_log_near_one(x);
    }
    int power, scaled_by = 0;
    if (__builtin_expect(!(x >= DBL_MIN && x <= DBL_MAX), 0)) {
        if (!(x > 0 && x < DBL_MIN)) {
            return log_of_special(x);
        }
        x *= 0x1p52;
        scaled_by = 52;
    }
    const double *a = log_far_terms;
    const double *row = log_row(sb_bits_of(x));
    double m = sb_split(x, LOG_LEAST, &power), e = power - scaled_by;
    double d = sb_fma(m, row[0], -1), d2 = d * d;
    double base = sb_fma(e, log_two[0], row[1]);
    double lead = base + d;
    double rest = sb_fma(e, log_two[1], base - lead + d);
    double p = sb_fma(d2, sb_fma(d, a[4], a[3]), sb_fma(d, a[2], a[1]));
    return sb_fma(d * d2, p, sb_fma(d2, a[0], rest)) + lead;
}

static void log_singly(size_t count, const double *values, double *logs) {
    for (size_t i = 0; i < count; i++) {
        logs[i] = SB_HERE(sb_log)(values[i]);
    }
}

SB_INLINE vi64 is_near_one(vf64 x) {
    return (x >= NEAR_ONE_FROM) & (x < NEAR_ONE_TO);
}

/* Takes whole vectors. Short loops overlap better than one long chain of steps. Vectors with a lane
 * near 1 are listed and mended afterwards, which spares a branch that nothing could predict. */
static void log_batch(size_t count, const double *values, double *logs) {
    log_parts parts[LOGS_AT_ONCE / SB_LANES_64];
    uint16_t near_places[LOGS_AT_ONCE / SB_LANES_64];
    size_t near_count = 0;
    vu64 abnormal = {0}; /* in the top bit */
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        parts[i / SB_LANES_64] = split_for_log(values + i);
        vu64 bits = v_load_u64(values + i);
        abnormal |= (bits - sb_bits_of(DBL_MIN)) | (sb_bits_of(DBL_MAX) - bits);
        near_places[near_count] = (uint16_t)i;
        near_count += v_mask_bits_64(is_near_one((vf64)bits)) != 0;
    }
    if (v_mask_bits_64((vi64)abnormal)) {
        log_singly(count, values, logs);
        return;
    }
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        v_store_f64(logs + i, log_far_from_one(parts[i / SB_LANES_64]));
    }
    for (size_t k = 0; k < near_count; k++) {
        double *out = logs + near_places[k];
        vf64 x = v_load_f64(values + near_places[k]);
        v_store_f64(out, v_select_f64(is_near_one(x), log_near_one(x), v_load_f64(out)));
    }
}

void SB_HERE(sb_log_each)(size_t count, const double *values, double *logs) {
    size_t whole = count / SB_LANES_64 * SB_LANES_64;
    for (size_t i = 0; i < whole; i += LOGS_AT_ONCE) {
        log_batch(SB_MIN(whole - i, LOGS_AT_ONCE), values + i, logs + i);
    }
    log_singly(count - whole, values + whole, logs + whole);
}

/* Widened, a subnormal float is normal. */
void SB_HERE(sb_logf_each)(size_t count, const float *values, float *logs) {
    static const double rows[16][2] = {{0x1.661ec79f8f3bep+0, -0x1.57bf7808caadep-2},
                                       {0x1.571ed4aaf883dp+0, -0x1.2bef0a7c06ddbp-2},
                                       {0x1.49539f0f010bp+0, -0x1.01eae7f513a67p-2},
                                       {0x1.3c995b0b80385p+0, -0x1.b31d8a68224e9p-3},
                                       {0x1.30d190c8864a5p+0, -0x1.6574f0ac07758p-3},
                                       {0x1.25e227b0b8eap+0, -0x1.1aa2bc79c81p-3},
                                       {0x1.1bb4a4a1a343fp+0, -0x1.a4e76ce8c0e5ep-4},
                                       {0x1.12358f08ae5bap+0, -0x1.1973c5a611cccp-4},
                                       {0x1.0953f419900a7p+0, -0x1.252f438e10c1ep-5},
                                       {0x1p+0, 0x0p+0},
                                       {0x1.e608cfd9a47acp-1, 0x1.aa5aa5df25984p-5},
                                       {0x1.ca4b31f026aap-1, 0x1.c5e53aa362eb4p-4},
                                       {0x1.b2036576afce6p-1, 0x1.526e57720db08p-3},
                                       {0x1.9c2d163a1aa2dp-1, 0x1.bc2860d22477p-3},
                                       {0x1.886e6037841edp-1, 0x1.1058bc8a07ee1p-2},
                                       {0x1.767dcf5534862p-1, 0x1.4043057b6ee09p-2}};
    static const double a[] = {-0x1.00ea348b88334p-2, 0x1.5575b0be00b6ap-2, -0x1.ffffef20a4123p-2},
                        least = 0x1.66p-1;
    for (size_t i = 0; i < count; i++) {
        double x = values[i];
        if (__builtin_expect(sb_bits_of(x) - 1 >= sb_bits_of(FLT_MAX), 0)) {
            logs[i] = (float)log_of_special(x);
            continue;
        }
        int e;
        const double *row = rows[(sb_bits_of(x) - sb_bits_of(least)) >> 48 & 15];
        double d = sb_fma(sb_split(x, least, &e), row[0], -1), d2 = d * d;
        double p = sb_fma(d2, a[0], sb_fma(d, a[1], a[2]));
        logs[i] = (float)sb_fma(d2, p, sb_fma(e, 0x1.62e42fefa39efp-1, row[1]) + d);
    }
}

static const struct {
    double error;
    uint64_t bits;
} exp_rows[128] = {
#include "core/math/exp_table.def"
};

/* g * (1 + p) * 2^-1022. Adding 1 rounds a subnormal result once, in its own last place. */
static double scale_down(double g, double p) {
    double q = g * p, y = g + q;
    if (y < 1) {
        double v = 1 + y;
        y = (1 - v + y + (g - y + q)) + v - 1;
    }
    return y * 0x1p-1022;
}

double SB_HERE(sb_exp)(double x) {
    static const double step[] = {-0x1.62e42fefap-8, -0x1.cf79abc9e3b3ap-47};
    static const double a[] = {0x1.ffffffffffdbdp-2, 0x1.555555555543cp-3, 0x1.55555cf172b91p-5,
                               0x1.1111167a4d017p-7};
    double size = fabs(x);
    if (__builtin_expect(!(size >= 0x1p-54 && size < 1024), 0)) {
        return size < 1 ? 1 : x < 0 ? 0 : x + INFINITY;
    }
    double rounded = sb_fma(x, 0x1.71547652b82fep+7, SB_ROUNDER), n = rounded - SB_ROUNDER;
    uint64_t steps = sb_bits_of(rounded);
    double d = sb_fma(n, step[1], sb_fma(n, step[0], x)), d2 = d * d;
    double p = sb_fma(d2, sb_fma(d, a[1], a[0]), exp_rows[steps % 128].error + d);
    p = sb_fma(d2 * d2, sb_fma(d, a[3], a[2]), p);
    uint64_t scale = exp_rows[steps % 128].bits + (steps << 45);
    if (__builtin_expect(size < 512, 1)) {
        return sb_fma(sb_double_of(scale), p, sb_double_of(scale));
    }
    if (x < 0) {
        return scale_down(sb_double_of(scale + (1022ULL << 52)), p);
    }
    double g = sb_double_of(scale - (1009ULL << 52));
    return sb_fma(g, p, g) * 0x1p1009;
}

float SB_HERE(sb_expf)(float x) {
    static const double a[] = {0x1.c6af84b912394p-20, 0x1.ebfce50fac4f3p-13, 0x1.62e42ff0c52d6p-6},
                        steps_per_unit = 0x1.71547652b82fep+5;
    if (__builtin_expect(!(x >= -0x1.9fe368p6F && x <= 0x1.62e42ep6F), 0)) {
        return x < 0 ? 0 : x + INFINITY;
    }
    double rounded = sb_fma(x, steps_per_unit, SB_ROUNDER);
    uint64_t steps = sb_bits_of(rounded);
    double d = sb_fma(x, steps_per_unit, -(rounded - SB_ROUNDER));
    double g = sb_double_of(exp_rows[steps % 32 * 4].bits + (steps << 47));
    return (float)(sb_fma(sb_fma(d, a[0], a[1]), d * d, sb_fma(d, a[2], 1)) * g);
}
