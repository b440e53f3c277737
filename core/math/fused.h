/* a * b + c, rounded once, for the kernels of libm_kernels.h. */
#ifndef SB_FUSED_H
#define SB_FUSED_H

#include "core/isa/vector.h"

#include <math.h>

/* On vectors of doubles, where b and c may also be numbers. */
#define V_FMA(a, b, c) v_fma_f64(a, (b) - (vf64){0}, (c) - (vf64){0})

SB_INLINE double sb_fma(double a, double b, double c) {
#ifdef SB_SOFT_FMA
    return V_FMA(v_splat_f64(a), b, c)[0];
#else
    return fma(a, b, c);
#endif
}

#endif
