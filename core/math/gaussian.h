/* The standard normal distribution's quantile, tail and hazard, without libm. Errors are measured
 * as in elementary.h. */
#ifndef SB_MATH_GAUSSIAN_H
#define SB_MATH_GAUSSIAN_H

#include "core/math/elementary.h"

#define SB_CENTRAL_REACH 0.425

#define SB_QUANTILE_BATCH ((size_t)SB_ABREAST * SB_LANES_64)

/* q becomes the z with Phi(z) = 1/2 + q, for |q| <= SB_CENTRAL_REACH.
 * Worst error 6.91, at -0x1.921fa206687f8p-4. */
SB_INLINE void central_quantiles(vf64 q[SB_ABREAST]) {
    vf64 r[SB_ABREAST], top[SB_ABREAST], bottom[SB_ABREAST];
    EACH(k) r[k] = 0.180625 - q[k] * q[k];
    POLYNOMIALS(SB_ABREAST, r, sb_central_f64_top, top);
    POLYNOMIALS(SB_ABREAST, r, sb_central_f64_bottom, bottom);
    EACH(k) q[k] = q[k] * top[k] / bottom[k];
}

/* Worst error 5.40, at 0x1.8c2c5ap-4. */
SB_INLINE void central_quantiles_f32(vf32 q[SB_ABREAST]) {
    vf32 r[SB_ABREAST], top[SB_ABREAST], bottom[SB_ABREAST];
    EACH(k) r[k] = 0.180625F - q[k] * q[k];
    POLYNOMIALS(SB_ABREAST, r, sb_central_f32_top, top);
    POLYNOMIALS(SB_ABREAST, r, sb_central_f32_bottom, bottom);
    EACH(k) q[k] = q[k] * top[k] / bottom[k];
}

/* A mass from 1e-250 to 0.077 becomes the z with Q(z) = 1 - Phi(z) = mass.
 * Worst error 7.97, at 0x1.7cc6ca3c5cf5ap-622. */
SB_INLINE void tail_quantiles(vf64 mass[SB_ABREAST]) {
    vf64 r[SB_ABREAST], x[SB_ABREAST], top[SB_ABREAST], bottom[SB_ABREAST];
    vi64 any_far = {0};
    stream_logs_f64(SB_ABREAST, mass);
    EACH(k) r[k] = v_sqrt_f64(-mass[k]);
    EACH(k) x[k] = r[k] - 1.6;
    POLYNOMIALS(SB_ABREAST, x, sb_near_tail_top, top);
    POLYNOMIALS(SB_ABREAST, x, sb_near_tail_bottom, bottom);
    EACH(k) mass[k] = top[k] / bottom[k];
    EACH(k) any_far |= r[k] > 5;
    if (v_mask_bits_64(any_far)) {
        EACH(k) x[k] = r[k] - 5;
        POLYNOMIALS(SB_ABREAST, x, sb_far_tail_top, top);
        POLYNOMIALS(SB_ABREAST, x, sb_far_tail_bottom, bottom);
        EACH(k) mass[k] = v_select_f64(r[k] > 5, top[k] / bottom[k], mass[k]);
    }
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
