#include "core/engines/paddle/truncated.h"

#include "core/distributions/libstdcxx.h"

#include <math.h>

typedef struct {
    double low, high, mean, std;
    double cdf_low, cdf_span;
} truncation;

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

/* Rounds to the working type. A double is wide enough that one operation on floats, done in double
 * and then rounded, equals the operation in float. */
static inline double working(bool wide, double value) {
    return wide ? value : (float)value;
}

static inline double polynomial(bool wide, const double *terms, double x) {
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

static inline double ratio(bool wide, const rational *of, double x, double factor) {
    double above = working(wide, factor * polynomial(wide, of->above, x));
    return working(wide, above / polynomial(wide, of->below, x));
}

static inline double inverse_erf(bool wide, double x) {
    if (fabs(x) <= 0.85) {
        return ratio(wide, &central, working(wide, 0.180625 - 0.25 * x * x), x);
    }
    if (fabs(x) == 1) {
        return x * INFINITY;
    }
    double r = working(wide, sqrt(working(wide, M_LN2) - log(1 - fabs(x))));
    return r <= 5 ? ratio(wide, &near_tail, working(wide, r - 1.6), copysign(1, x))
                  : ratio(wide, &far_tail, working(wide, r - 5), copysign(1, x));
}

static inline double quantile(bool wide, const truncation *cut, double unit) {
    double positive = working(wide, unit + 0x1p-126);
    double p = working(wide, cut->cdf_low + working(wide, cut->cdf_span * positive));
    double z = M_SQRT2 * inverse_erf(wide, working(wide, 2 * p - 1));
    double value = working(wide, z * cut->std + cut->mean);
    if (value < cut->low) {
        return cut->low;
    }
    return cut->high < value ? cut->high : value;
}

static double cdf(bool wide, const truncation *cut, double bound) {
    double z = working(wide, working(wide, bound - cut->mean) / cut->std);
    return working(wide, (1 + erf(z / M_SQRT2)) / 2);
}

bool sb_paddle_prepare_truncated(sb_draw *draw, sb_error *error) {
    if (!sb_check_finite_f32(draw, SB_MEAN, SB_STD, error)) {
        return false;
    }
    truncation *cut = SB_PARAMS(truncation, draw);
    *cut = (truncation){.low = sb_attr_f32(draw, SB_LOW),
                        .high = sb_attr_f32(draw, SB_HIGH),
                        .mean = sb_attr_f32(draw, SB_MEAN),
                        .std = sb_attr_f32(draw, SB_STD)};
    if (cut->std == 0) {
        return sb_fail_attr(error, draw, SB_STD,
                            "nonzero as a float32, since Paddle divides by it");
    }
    bool wide = draw->dtype->id == SB_FLOAT64;
    cut->cdf_low = cdf(wide, cut, cut->low);
    cut->cdf_span = working(wide, cdf(wide, cut, cut->high) - cut->cdf_low);
    return true;
}

void sb_paddle_truncate(const sb_draw *draw, size_t count, void *values) {
    const truncation *cut = SB_PARAMS(const truncation, draw);
    if (draw->dtype->id == SB_FLOAT64) {
        double *doubles = values;
        for (size_t i = 0; i < count; i++) {
            doubles[i] = quantile(true, cut, doubles[i]);
        }
    } else {
        float *floats = values;
        for (size_t i = 0; i < count; i++) {
            floats[i] = (float)quantile(false, cut, floats[i]);
        }
    }
}
