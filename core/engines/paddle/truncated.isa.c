#include "core/engines/paddle/truncated.h"
#include "core/isa/vector.h"
#include "core/math/libm.h"

#include <math.h>

/* Wichura's algorithm AS 241, rescaled from the normal quantile to erfinv. Constant terms first. */
enum { TERMS = 8 };
typedef struct {
    double above[TERMS], below[TERMS];
} rational;

static const rational central = {
    {1.1975323115670913, 47.07268811238398, 697.062665343896, 4854.886889384388, 16235.862515167575,
     23782.041382114385, 11819.493347062295, 887.0940696254552},
    {1.0, 42.31333070160091, 687.1870074920579, 5394.196021424751, 21213.794301586597,
     39307.89580009271, 28729.085735721943, 5226.495278852854},
};
static const rational near_tail = {
    {1.4234371107496835, 4.630337846156546, 5.769497221460691, 3.6478483247632045,
     1.2704582524523684, 0.2417807251774506, 0.022723844989269184, 0.0007745450142783414},
    {1.4142135623730951, 2.9036514445419948, 2.3707661626024534, 0.9754783200178743,
     0.2094506521051275, 0.021494160384252878, 0.0007744145906515771, 1.4859850019840355e-09},
};
static const rational far_tail = {
    {6.657904643501103, 5.463784911164114, 1.7848265399172913, 0.29656057182850487,
     0.026532189526576124, 0.0012426609473880784, 2.7115555687434876e-05, 2.0103343992922881e-07},
    {1.4142135623730951, 0.8482908416595164, 0.19364809469506591, 0.02103693768272069,
     0.0011128009970788597, 2.6110884050805935e-05, 2.010321207683943e-07, 2.8910246058729655e-15},
};

SB_INLINE double polynomial(bool wide, const double *terms, double x) {
    if (wide) {
        double sum = terms[TERMS - 1];
#pragma GCC unroll 7
        for (int i = TERMS - 2; i >= 0; i--) {
            sum = sum * x + terms[i];
        }
        return sum;
    }
    float sum = (float)terms[TERMS - 1];
#pragma GCC unroll 7
    for (int i = TERMS - 2; i >= 0; i--) {
        sum = sum * (float)x + (float)terms[i];
    }
    return sum;
}

SB_INLINE double ratio(bool wide, const rational *of, double x, double factor) {
    double above = sb_paddle_round(wide, factor * polynomial(wide, of->above, x));
    return sb_paddle_round(wide, above / polynomial(wide, of->below, x));
}

SB_INLINE double tail_inverse_erf(bool wide, double x) {
    if (fabs(x) == 1) {
        return x * INFINITY;
    }
    double r = sb_paddle_round(wide, sqrt(sb_paddle_round(wide, M_LN2) - sb_log(1 - fabs(x))));
    return r <= 5 ? ratio(wide, &near_tail, sb_paddle_round(wide, r - 1.6), copysign(1, x))
                  : ratio(wide, &far_tail, sb_paddle_round(wide, r - 5), copysign(1, x));
}

/* Every element takes the central branch in vectors, and the few in the tails are then redone. */
SB_INLINE void truncate_all(bool wide, sb_paddle_truncation cut, size_t count, void *values) {
    double *doubles = values;
    float *floats = values;
    double x[SB_TILE], inverse[SB_TILE];
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        double unit = sb_paddle_round(wide, (wide ? doubles[i] : floats[i]) + 0x1p-126);
        double p = sb_paddle_round(wide, cut.cdf_low + sb_paddle_round(wide, cut.cdf_span * unit));
        x[i] = sb_paddle_round(wide, 2 * p - 1);
        inverse[i] =
            ratio(wide, &central, sb_paddle_round(wide, 0.180625 - 0.25 * x[i] * x[i]), x[i]);
    }
    uint16_t in_tail[SB_TILE];
    size_t tails = 0;
    for (size_t i = 0; i < count; i++) {
        in_tail[tails] = (uint16_t)i;
        tails += fabs(x[i]) > 0.85;
    }
    for (size_t k = 0; k < tails; k++) {
        inverse[in_tail[k]] = tail_inverse_erf(wide, x[in_tail[k]]);
    }
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        double value = sb_paddle_round(wide, M_SQRT2 * inverse[i] * cut.std + cut.mean);
        double capped = cut.high < value ? cut.high : value;
        value = value < cut.low ? cut.low : capped;
        if (wide) {
            doubles[i] = value;
        } else {
            floats[i] = (float)value;
        }
    }
}

void SB_HERE(sb_paddle_truncate)(const sb_draw *draw, size_t count, void *values) {
    const sb_paddle_truncation *cut = SB_PARAMS(const sb_paddle_truncation, draw);
    if (draw->dtype->id == SB_FLOAT64) {
        truncate_all(true, *cut, count, values);
    } else {
        truncate_all(false, *cut, count, values);
    }
}
