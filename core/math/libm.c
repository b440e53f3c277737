#include "core/math/libm.h"

#include "core/base/checksum.h"
#include "core/math/libm_kernels.h"

#include <inttypes.h>

/* None uses more than eight lanes, so a call need not look up its thread's choice. */
#define NARROW_KERNEL(name)                                                                        \
    __extension__({                                                                                \
        static __typeof__(&name##_portable) const rows[] = {SB_ISAS(SB_KERNEL_ENTRY, name)};       \
        rows[sb_isa_chosen.narrow];                                                                \
    })

double sb_log(double x) {
    return NARROW_KERNEL(sb_log)(x);
}

double sb_log1p(double x) {
    return NARROW_KERNEL(sb_log1p)(x);
}

double sb_exp(double x) {
    return NARROW_KERNEL(sb_exp)(x);
}

double sb_erf(double x) {
    return NARROW_KERNEL(sb_erf)(x);
}

double sb_erfc(double x) {
    return NARROW_KERNEL(sb_erfc)(x);
}

float sb_log1pf(float x) {
    return NARROW_KERNEL(sb_log1pf)(x);
}

float sb_expf(float x) {
    return NARROW_KERNEL(sb_expf)(x);
}

float sb_logf(float x) {
    float result;
    sb_logf_each(1, &x, &result);
    return result;
}

double sb_sin(double angle) {
    double sine, cosine;
    sb_sincos(angle, &sine, &cosine);
    return sb_sin_from_sincos(angle, sine);
}

double sb_cos(double angle) {
    double sine, cosine;
    sb_sincos(angle, &sine, &cosine);
    return cosine;
}

void sb_sincos(double angle, double *sine, double *cosine) {
    sb_sincos_each(1, &angle, sine, cosine);
}

void sb_log_each(size_t count, const double *values, double *logs) {
    NARROW_KERNEL(sb_log_each)(count, values, logs);
}

void sb_logf_each(size_t count, const float *values, float *logs) {
    NARROW_KERNEL(sb_logf_each)(count, values, logs);
}

void sb_sincos_each(size_t count, const double *angles, double *sines, double *cosines) {
    NARROW_KERNEL(sb_sincos_each)(count, angles, sines, cosines);
}

#define CHECK_ROUNDS 64
#define CHECK_BATCH 9 /* whole vectors, and one left over */
#define KNOWN_CHECKSUM 0x9ABA523FBCC55AC7ULL

static uint64_t add_batch(uint64_t sum, const double *units) {
    double angles[CHECK_BATCH], many[3][CHECK_BATCH];
    for (size_t i = 0; i < CHECK_BATCH; i++) {
        double u = units[i], centred = 2 * u - 1;
        double wide[] = {sb_log(u),         sb_log1p(-u),         sb_exp(centred * 12),
                         sb_exp(u * -745),  sb_erf(centred * 4),  sb_erfc(centred * 6),
                         sb_logf((float)u), sb_log1pf((float)-u), sb_expf((float)(centred * 12))};
        sum = sb_checksum(sum, wide, sizeof wide);
        angles[i] = centred * 7;
    }
    sb_log_each(CHECK_BATCH, units, many[0]);
    sb_sincos_each(CHECK_BATCH, angles, many[1], many[2]);
    return sb_checksum(sum, many, sizeof many);
}

bool sb_libm_check(sb_error *error) {
    uint64_t sum = 0, word = 0;
    for (int batch = 0; batch < CHECK_ROUNDS; batch++) {
        double units[CHECK_BATCH];
        for (size_t i = 0; i < CHECK_BATCH; i++) {
            word += 0x9E3779B97F4A7C15U;
            units[i] = (double)(word >> 11) * 0x1p-53;
        }
        sum = add_batch(sum, units);
    }
    return sum == KNOWN_CHECKSUM ||
           sb_fail(error, "isa",
                   "the %s kernels give wrong logarithms, exponentials or sines (checksum "
                   "0x%016" PRIX64 "), so this build or this CPU is faulty",
                   sb_isa_name(), sum);
}
