/* Where a framework calls the C library's math, engines call these. Each gives the bits of Debian
 * 12's glibc 2.36 on x86-64 with FMA, on every host, but for the sign and payload of a NaN. */
#ifndef SB_LIBM_H
#define SB_LIBM_H

#include "core/base/error.h"

#include <math.h>

/* Stands for that library in ETags and in /v1/engines. */
#define SB_LIBM_FINGERPRINT UINT64_C(0x7E45F14C857DC9FC)

double sb_log(double x);
double sb_log1p(double x);
double sb_exp(double x);
double sb_erf(double x);
double sb_erfc(double x);
float sb_logf(float x);
float sb_log1pf(float x);
float sb_expf(float x);

/* Angles must be at most 7 in size. */
double sb_sin(double angle);
double sb_cos(double angle);
void sb_sincos(double angle, double *sine, double *cosine);

/* The same for many values, and faster if logarithms are finite. Arrays must not overlap, but
 * `sines` may be `angles`. */
void sb_log_each(size_t count, const double *values, double *logs);
void sb_logf_each(size_t count, const float *values, float *logs);
void sb_sincos_each(size_t count, const double *angles, double *sines, double *cosines);

/* glibc's sin and its sincos disagree at one angle. */
static inline double sb_sin_from_sincos(double angle, double sine) {
    return fabs(angle) == 0x1.ad1fb54442d18p0 ? copysign(0x1.fd27acee550dcp-1, angle) : sine;
}

/* Whether they all give their known answers, on the chosen instruction set. */
bool sb_libm_check(sb_error *error);

#endif
