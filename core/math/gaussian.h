/* The standard normal distribution's quantile, tail and hazard, in float64 and without libm. */
#ifndef SB_MATH_GAUSSIAN_H
#define SB_MATH_GAUSSIAN_H

#include "core/math/elementary.h"

#define SB_CENTRAL_REACH 0.425

/* z with Phi(z) = 1/2 + q, for |q| <= SB_CENTRAL_REACH. */
SB_INLINE vf64 central_quantile(vf64 q) {
    vf64 r = 0.180625 - q * q;
    return q * POLYNOMIAL(r, sb_central_top) / POLYNOMIAL(r, sb_central_bottom);
}

/* z with Q(z) = 1 - Phi(z) = mass, for a mass from 1e-250 to 0.075. */
SB_INLINE vf64 tail_quantile(vf64 mass) {
    vf64 r = v_sqrt_f64(-stream_log_f64(mass));
    vf64 z = POLYNOMIAL(r - 1.6, sb_near_tail_top) / POLYNOMIAL(r - 1.6, sb_near_tail_bottom);
    vi64 far = r > 5;
    if (v_mask_bits((vi32)far)) {
        z = v_select_f64(
            far, POLYNOMIAL(r - 5, sb_far_tail_top) / POLYNOMIAL(r - 5, sb_far_tail_bottom), z);
    }
    return z;
}

typedef struct {
    double inner;  /* Phi(x) - 1/2 */
    double outer;  /* Q(x) */
    double excess; /* density / Q(x) - x: how far the hazard lies above x */
} gaussian_point;

/* For x >= 0, infinity included: a power series near 0, else Laplace's continued fraction. */
static inline gaussian_point gaussian_at(double x) {
    double density = stream_exp_f64(v_splat_f64(-0.5 * (x * x)))[0] * 0x1.9884533d43651p-2;
    if (x < 1.5) {
        double series = 1;
        for (int n = 49; n >= 3; n -= 2) {
            series = 1 + series * (x * x) / n;
        }
        double inner = density * (x * series);
        return (gaussian_point){inner, 0.5 - inner, density / (0.5 - inner) - x};
    }
    double excess = 0;
    for (int n = 200; n >= 1; n--) {
        excess = n / (x + excess);
    }
    double outer = density / (x + excess);
    return (gaussian_point){0.5 - outer, outer, excess};
}

#endif
