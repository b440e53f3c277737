#include "core/math/libm.h"

#include "core/base/checksum.h"
#include "core/platform/fp_mode.h"

#include <math.h>
#include <pthread.h>

/* Builds of one glibc with and without FMA differ on a few hundred inputs in a million. */
#define SAMPLES 32768

static uint64_t fingerprint;

static void take_fingerprint(void) {
    femode_t callers = sb_fp_mode_enter();
    for (uint64_t i = 1; i <= SAMPLES; i++) {
        double unit = (double)((i * 0x9E3779B97F4A7C15U) >> 11) * 0x1p-53;
        double angle = unit * 6.28, power = unit * 24 - 12, edge = unit * 8 - 4;
        double wide[9] = {log(unit),  log1p(-unit), exp(power), sin(angle),
                          cos(angle), erf(edge),    erfc(edge)};
        float narrow[8] = {logf((float)unit),  log1pf((float)-unit), expf((float)power),
                           sinf((float)angle), cosf((float)edge),    erff((float)edge)};
        sincos(angle, &wide[7], &wide[8]);
        sincosf((float)power, &narrow[6], &narrow[7]);
        fingerprint = sb_checksum(fingerprint, wide, sizeof wide);
        fingerprint = sb_checksum(fingerprint, narrow, sizeof narrow);
    }
    sb_fp_mode_leave(&callers);
}

uint64_t sb_libm_fingerprint(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, take_fingerprint);
    return fingerprint;
}
