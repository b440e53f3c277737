/* The functions of libm.h are kernels, so that fma is one instruction where the CPU has it. */
#ifndef SB_LIBM_KERNELS_H
#define SB_LIBM_KERNELS_H

#include "core/isa/dispatch.h"

#include <math.h>

SB_DECLARE_KERNEL(double, sb_log, (double x))
SB_DECLARE_KERNEL(double, sb_log1p, (double x))
SB_DECLARE_KERNEL(double, sb_exp, (double x))
SB_DECLARE_KERNEL(double, sb_erf, (double x))
SB_DECLARE_KERNEL(double, sb_erfc, (double x))
SB_DECLARE_KERNEL(float, sb_log1pf, (float x))
SB_DECLARE_KERNEL(float, sb_expf, (float x))
SB_DECLARE_KERNEL(void, sb_log_each, (size_t count, const double *values, double *logs))
SB_DECLARE_KERNEL(void, sb_logf_each, (size_t count, const float *values, float *logs))
SB_DECLARE_KERNEL(void, sb_sincos_each,
                  (size_t count, const double *angles, double *sines, double *cosines))

/* A sum with this is rounded to an integer, which its low bits then hold. */
#define SB_ROUNDER 0x1.8p52

static inline uint64_t sb_bits_of(double x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

static inline double sb_double_of(uint64_t bits) {
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* A positive normal x is the result times 2^power, with the result in [least, 2 * least). */
static inline double sb_split(double x, double least, int *power) {
    int64_t above = (int64_t)(sb_bits_of(x) - sb_bits_of(least)) >> 52;
    *power = (int)above;
    return sb_double_of(sb_bits_of(x) - ((uint64_t)above << 52));
}

#endif
