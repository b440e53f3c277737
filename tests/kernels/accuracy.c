/* usage: accuracy STRIDE SAMPLES
 * The worst error of the stream's elementary functions, in units in the last place, against the C
 * library at a higher precision. float32 ones take every STRIDE-th input of their domain, float64
 * ones SAMPLES inputs. Fails if one exceeds the bound that docs/performance.md states. */
#include "core/generators/philox.h"
#include "core/math/gaussian.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define QUARTER_PI 0x1.921fb54442d18p-1

static vf32 log_f32(vf32 x) {
    stream_logs_f32(1, &x, 0);
    return x;
}

static vf32 sin_f32(vf32 x) {
    vf32 cosine;
    stream_sines_f32(1, &x, &cosine);
    return x;
}

static vf32 cos_f32(vf32 x) {
    vf32 cosine;
    stream_sines_f32(1, &x, &cosine);
    return cosine;
}

static vf32 exp_f32(vf32 x) {
    stream_exps_f32(1, &x);
    return x;
}

static vf32 central_quantile_f32(vf32 q) {
    vf32 batch[SB_ABREAST] = {q, q, q, q};
    central_quantiles_f32(batch);
    return batch[0];
}

static vf64 central_quantile(vf64 q) {
    vf64 batch[SB_ABREAST] = {q, q, q, q};
    central_quantiles(batch);
    return batch[0];
}

static vf64 tail_quantile(vf64 mass) {
    vf64 batch[SB_ABREAST] = {mass, mass, mass, mass};
    tail_quantiles(batch);
    return batch[0];
}

static double central_in_double(double q) {
    return central_quantile(v_splat_f64(q))[0];
}

static long double upper_tail(long double z) {
    return erfcl(z / sqrtl(2)) / 2;
}

static long double density(long double z) {
    return expl(-z * z / 2) / sqrtl(2 * M_PIl);
}

/* One Newton step from a double's worth of digits gives a long double's. */
static long double exact_central(long double q) {
    long double z = central_quantile(v_splat_f64((double)q))[0];
    return z - (erfl(z / sqrtl(2)) / 2 - q) / density(z);
}

static long double exact_tail(long double mass) {
    long double z = tail_quantile(v_splat_f64((double)mass))[0];
    return z + (upper_tail(z) - mass) / density(z);
}

static const struct {
    const char *name;
    vf32 (*function)(vf32);
    double (*exact)(double);
    float low, high;
    double bound;
} narrow[] = {
    {"LOG", log_f32, log, 0x1p-31F, 1, 2},
    {"SIN", sin_f32, sin, -(float)QUARTER_PI, (float)QUARTER_PI, 2},
    {"COS", cos_f32, cos, -(float)QUARTER_PI, (float)QUARTER_PI, 2},
    {"EXP", exp_f32, exp, -104, 0x1.62e42ep6F, 2},
    {"CENTRAL", central_quantile_f32, central_in_double, -(float)SB_CENTRAL_REACH,
     (float)SB_CENTRAL_REACH, 10},
};

static const struct {
    const char *name;
    vf64 (*function)(vf64);
    long double (*exact)(long double);
    double low, high, bound;
} wide[] = {
    {"LOG", stream_log_f64, logl, 1e-250, 1, 2},
    {"SIN", stream_sin_f64, sinl, -QUARTER_PI, QUARTER_PI, 2},
    {"COS", stream_cos_f64, cosl, -QUARTER_PI, QUARTER_PI, 2},
    {"EXP", stream_exp_f64, expl, -746, 709.78, 2},
    {"CENTRAL", central_quantile, exact_central, -SB_CENTRAL_REACH, SB_CENTRAL_REACH, 10},
    {"TAIL", tail_quantile, exact_tail, 1e-250, 0.077, 10},
};

typedef struct {
    double error, input;
} worst_case;

static void note(worst_case *worst, double error, double input) {
    if (!(error <= worst->error) && !isnan(worst->error)) {
        *worst = (worst_case){error, input};
    }
}

static bool report(const char *name, const char *type, worst_case worst, double bound) {
    printf("| %s | %s | %.2f | `%a` |%s\n", name, type, worst.error, worst.input,
           worst.error <= bound ? "" : " FAILED");
    return worst.error <= bound;
}

static bool measure_narrow(size_t row, uint64_t stride) {
    worst_case worst = {0};
    for (uint64_t bits = 0; bits <= UINT32_MAX; bits += stride * SB_LANES) {
        vf32 x = (vf32)(v_lane_numbers() + (uint32_t)bits);
        unsigned inside = v_mask_bits((x >= narrow[row].low) & (x <= narrow[row].high));
        vf32 y = inside ? narrow[row].function(x) : x;
        for (; inside; inside &= inside - 1) {
            int lane = __builtin_ctz(inside);
            double exact = narrow[row].exact(x[lane]);
            note(&worst, fabs(y[lane] - exact) / sb_dtype_spacing(&sb_dtypes[SB_FLOAT32], exact),
                 x[lane]);
        }
    }
    return report(narrow[row].name, "float32", worst, narrow[row].bound);
}

/* Half the samples are spread evenly, and for a positive domain half evenly in the logarithm. */
static bool measure_wide(size_t row, uint64_t samples) {
    worst_case worst = {0};
    double low = wide[row].low, high = wide[row].high;
    for (uint64_t i = 0; i < samples; i++) {
        uint32_t words[4];
        sb_philox_block(row, 0, i, words);
        double unit = words[0] * 0x1p-32 + (words[1] >> 11) * 0x1p-53;
        double x = low > 0 && i % 2 ? low * pow(high / low, unit) : low + (high - low) * unit;
        long double exact = wide[row].exact(x);
        long double error = fabsl(wide[row].function(v_splat_f64(x))[0] - exact);
        note(&worst, (double)(error / sb_dtype_spacing(&sb_dtypes[SB_FLOAT64], (double)exact)), x);
    }
    return report(wide[row].name, "float64", worst, wide[row].bound);
}

int main(int argc, char **argv) {
    uint64_t stride = argc == 3 ? strtoull(argv[1], NULL, 10) : 0;
    if (!stride) {
        fputs("usage: accuracy STRIDE SAMPLES\n", stderr);
        return 2;
    }
    bool passed = true;
    puts("| Function | Type | Worst error, ULP | At |\n|---|---|---|---|");
    for (size_t row = 0; row < SB_COUNT_OF(narrow); row++) {
        passed &= measure_narrow(row, stride);
    }
    for (size_t row = 0; row < SB_COUNT_OF(wide); row++) {
        passed &= measure_wide(row, strtoull(argv[2], NULL, 10));
    }
    return !passed;
}
