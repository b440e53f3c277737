/* Every way into the library computes in the default floating-point mode, whatever rounding,
 * flushing or trapping the caller has set, and puts the caller's mode back. */
#ifndef SB_FP_MODE_H
#define SB_FP_MODE_H

#include <fenv.h>

static inline fenv_t sb_fp_mode_enter(void) {
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    return callers;
}

static inline void sb_fp_mode_leave(const fenv_t *callers) {
    fesetenv(callers);
}

#endif
