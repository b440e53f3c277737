/* Every way into the library computes in the default floating-point mode, whatever rounding,
 * flushing or trapping the caller has set, and puts the caller's mode back. */
#ifndef SB_PLATFORM_FP_MODE_H
#define SB_PLATFORM_FP_MODE_H

#include <fenv.h>

static inline femode_t sb_fp_mode_enter(void) {
    femode_t callers;
    fegetmode(&callers);
    fesetmode(FE_DFL_MODE);
    return callers;
}

static inline void sb_fp_mode_leave(const femode_t *callers) {
    fesetmode(callers);
}

#endif
