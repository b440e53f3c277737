/* Every way into the library computes in the default floating-point mode, whatever rounding,
 * flushing or trapping the caller has set, and puts the caller's mode back. */
#ifndef SB_PLATFORM_FP_MODE_H
#define SB_PLATFORM_FP_MODE_H

#ifdef __wasm__
/* It has only the one mode. */
typedef int sb_fp_mode;
#define SB_GET_FP_MODE(mode) (*(mode) = 0)
#define SB_SET_FP_MODE(mode) ((void)(mode))
#define SB_DEFAULT_FP_MODE 0
#else
#include <fenv.h>
#ifdef FE_DFL_MODE
/* C23's, which leave the flags alone and are much the quicker for it. */
typedef femode_t sb_fp_mode;
#define SB_GET_FP_MODE fegetmode
#define SB_SET_FP_MODE fesetmode
#define SB_DEFAULT_FP_MODE FE_DFL_MODE
#else
typedef fenv_t sb_fp_mode;
#define SB_GET_FP_MODE fegetenv
#define SB_SET_FP_MODE fesetenv
#define SB_DEFAULT_FP_MODE FE_DFL_ENV
#endif
#endif

static inline sb_fp_mode sb_fp_mode_enter(void) {
    sb_fp_mode callers;
    SB_GET_FP_MODE(&callers);
    SB_SET_FP_MODE(SB_DEFAULT_FP_MODE);
    return callers;
}

static inline void sb_fp_mode_leave(const sb_fp_mode *callers) {
    SB_SET_FP_MODE(callers);
}

#endif
