/* The philox engine's real-valued ops: their rules, their supports, and their dtypes. */
#include "core/engines/philox/philox.h"

#include <math.h>

/* The least finite value of the dtype that is >= bound, or infinity. Never -0. */
static double at_or_above(const sb_dtype *dtype, double bound) {
    if (fabs(bound) > dtype->largest) {
        return bound > 0 ? INFINITY : -dtype->largest;
    }
    double spacing = sb_dtype_spacing(dtype, bound);
    return ceil(bound / spacing) * spacing + 0.0;
}

static bool fail_no_value(const sb_draw *draw, sb_error *error) {
    return sb_fail(error, "dtype",
                   "%s holds no value from low %s to high %s; widen the interval or the dtype",
                   draw->dtype->name, sb_real_text(draw->attr[SB_LOW]).text,
                   sb_real_text(draw->attr[SB_HIGH]).text);
}

static bool set_support(sb_draw *draw, double low, double high, sb_error *error) {
    sb_real_params *params = SB_PARAMS(sb_real_params, draw);
    params->least = at_or_above(draw->dtype, low);
    params->most = 0.0 - at_or_above(draw->dtype, -high);
    return params->least <= params->most || fail_no_value(draw, error);
}

static bool check_order(const sb_draw *draw, sb_error *error) {
    return draw->attr[SB_LOW] < draw->attr[SB_HIGH] ||
           sb_fail(error, "attrs.high", "low must be below high; got low %s and high %s",
                   sb_real_text(draw->attr[SB_LOW]).text, sb_real_text(draw->attr[SB_HIGH]).text);
}

static void set_affine(sb_draw *draw, double offset, double scale) {
    sb_real_params *params = SB_PARAMS(sb_real_params, draw);
    params->offset = offset;
    params->scale = scale;
    bool is_wide = draw->dtype->id == SB_FLOAT64 || isinf((float)offset) || isinf((float)scale);
    draw->working = &sb_dtypes[is_wide ? SB_FLOAT64 : SB_FLOAT32];
}

bool sb_philox_prepare_uniform(sb_draw *draw, sb_error *error) {
    if (!sb_check_attr_finite(draw, SB_LOW, error) || !sb_check_attr_finite(draw, SB_HIGH, error) ||
        !check_order(draw, error)) {
        return false;
    }
    double low = draw->attr[SB_LOW], high = draw->attr[SB_HIGH];
    bool halved = isinf(high - low);
    set_affine(draw, halved ? low / 2 : low, halved ? high / 2 - low / 2 : high - low);
    SB_PARAMS(sb_real_params, draw)->halved = halved;
    return set_support(draw, low, nextafter(high, -INFINITY), error);
}

/* Saturation suits a tail, and the types of a byte or less. No z reaches 10. */
static bool check_mean_in_range(const sb_draw *draw, sb_error *error) {
    double nearest = SB_MAX(fabs(draw->attr[SB_MEAN]) - 10 * draw->attr[SB_STD], 0);
    return draw->dtype->bits < 16 || draw->op->id == SB_OP_LOG_NORMAL ||
           isfinite(sb_dtype_round(draw->dtype, nearest)) ||
           sb_fail(error, "attrs.mean",
                   "mean %s lies beyond the range of %s, so every value would be %smax; give a "
                   "wider dtype",
                   sb_real_text(draw->attr[SB_MEAN]).text, draw->dtype->name,
                   draw->attr[SB_MEAN] < 0 ? "-" : "");
}

bool sb_philox_prepare_normal(sb_draw *draw, sb_error *error) {
    if (!sb_check_attr_finite(draw, SB_MEAN, error) || !sb_check_attr_finite(draw, SB_STD, error)) {
        return false;
    }
    if (draw->attr[SB_STD] < 0) {
        return sb_fail_attr(error, draw, SB_STD, "0 or more");
    }
    if (!check_mean_in_range(draw, error)) {
        return false;
    }
    /* Adding -0 changes nothing, which stands for the `add` that random_normal leaves out. */
    bool no_add = draw->op->id == SB_OP_RANDOM_NORMAL && draw->attr[SB_MEAN] == 0;
    set_affine(draw, no_add ? -0.0 : draw->attr[SB_MEAN], draw->attr[SB_STD]);
    return set_support(draw, draw->op->id == SB_OP_LOG_NORMAL ? 0x1p-1074 : -INFINITY, INFINITY,
                       error);
}

/* Rounded to float32 for all but float64, unless that would make it 0 or infinite. */
static double working_value(const sb_draw *draw, sb_slot slot) {
    double narrow = (float)draw->attr[slot];
    bool keeps = draw->dtype->id == SB_FLOAT64 || narrow == 0 || isinf(narrow);
    return keeps ? draw->attr[slot] : narrow;
}

/* Bounds that leave the mean out pile the values up at one end, which must be asked for. */
static bool check_mean_inside(const sb_draw *draw, sb_error *error) {
    double mean = draw->attr[SB_MEAN], low = draw->attr[SB_LOW], high = draw->attr[SB_HIGH];
    if ((mean < low && !sb_attr_given(draw, SB_LOW)) ||
        (mean > high && !sb_attr_given(draw, SB_HIGH))) {
        return sb_fail(error, "attrs.mean",
                       "mean %s lies outside the default bounds, -2 and 2, which are absolute and "
                       "do not move with it; give low and high",
                       sb_real_text(mean).text);
    }
    return !sb_draw_has_real_mean(draw) || (low <= 0 && high >= 0) ||
           sb_fail(error, "attrs.mean",
                   "in a complex dtype the imaginary parts have mean 0, which low and high leave "
                   "out; for one mean in both parts, draw a float type with a last axis of 2");
}

bool sb_philox_prepare_truncated_normal(sb_draw *draw, sb_error *error) {
    if (!sb_check_attr_finite(draw, SB_MEAN, error) || !sb_check_attr_finite(draw, SB_STD, error) ||
        !check_order(draw, error) || !check_mean_inside(draw, error)) {
        return false;
    }
    if (draw->attr[SB_STD] <= 0) {
        return sb_fail_attr(error, draw, SB_STD, "above 0");
    }
    double low = draw->attr[SB_LOW], high = draw->attr[SB_HIGH];
    sb_real_params *params = SB_PARAMS(sb_real_params, draw);
    SB_KERNEL(sb_truncated_normal_setup)
    (low, high, working_value(draw, SB_MEAN), working_value(draw, SB_STD), params);
    set_affine(draw, params->offset, params->scale);
    /* float32 quantiles would be too coarse for a small part of the distribution. */
    if (params->from_bound || params->mass < 0.25) {
        draw->working = &sb_dtypes[SB_FLOAT64];
    }
    return set_support(draw, low, high, error);
}

bool sb_philox_prepare_exponential(sb_draw *draw, sb_error *error) {
    if (isinf(draw->attr[SB_SCALE])) {
        return sb_fail_attr(error, draw, SB_RATE, "large enough that 1 / rate is finite");
    }
    set_affine(draw, 0, draw->attr[SB_SCALE]);
    return set_support(draw, 0x1p-1074, INFINITY, error);
}

/* Of a value that the dtype holds. floats.isa.c describes ordinals. */
static sb_int128 ordinal_of(const sb_dtype *dtype, double value) {
    sb_int128 magnitude = sb_dtype_code_of(dtype, fabs(value));
    return signbit(value) ? (dtype->coding == SB_CODING_ONE_ZERO) + ~magnitude : magnitude;
}

/* The ordinals of the values in [low, high], where -0 lies below 0. */
static bool find_ordinals(const sb_dtype *dtype, double low, double high, sb_range *ordinals) {
    if (dtype->coding == SB_CODING_EXPONENT) {
        low = SB_MAX(low, sb_dtype_lowest(dtype));
        if (high < low || low > dtype->largest) {
            return false;
        }
        uint64_t below = sb_dtype_code_of(dtype, low);
        *ordinals = (sb_range){below + (sb_dtype_real(dtype, &below, 0) < low),
                               sb_dtype_code_of(dtype, high)};
        return true;
    }
    double least = isinf(low) ? low : copysign(at_or_above(dtype, low), low);
    double most = isinf(high) ? high : copysign(at_or_above(dtype, -high), high);
    /* A finite bound past the largest value rounds to infinity, which only a name may ask for. */
    *ordinals = (sb_range){ordinal_of(dtype, least), ordinal_of(dtype, most)};
    return isinf(least) == isinf(low) && isinf(most) == isinf(high);
}

bool sb_philox_prepare_floats(sb_draw *draw, sb_error *error) {
    sb_range *ordinals = SB_PARAMS(sb_range, draw);
    return (find_ordinals(draw->dtype, draw->attr[SB_LOW], draw->attr[SB_HIGH], ordinals) &&
            ordinals->least <= ordinals->most) ||
           fail_no_value(draw, error);
}

/* The imaginary parts are those of the same draw with a mean of 0. */
static void centre_imaginary_parts(const sb_draw *draw, const sb_quads *quads, void *out) {
    sb_draw centred = *draw;
    sb_error unused; /* What was accepted with a mean is accepted without it. */
    centred.attr[SB_MEAN] = 0;
    centred.sampler->prepare(&centred, &unused);
    _Alignas(64) union {
        float narrow[SB_TILE];
        double wide[SB_TILE];
    } parts;
    centred.sampler->fill_quads(&centred, quads, &parts);
    for (size_t i = 1; i < 4 * quads->count; i += 2) {
        double part = centred.working->id == SB_FLOAT64 ? parts.wide[i] : parts.narrow[i];
        if (draw->working->id == SB_FLOAT64) {
            ((double *)out)[i] = part;
        } else {
            ((float *)out)[i] = (float)part;
        }
    }
}

/* The kernels clamp to values of the draw's dtype, so encoding cannot leave the support. */
#define FILL_REAL(op)                                                                              \
    void sb_philox_fill_##op(const sb_draw *draw, const sb_quads *quads, void *out) {              \
        if (draw->working->id == SB_FLOAT64) {                                                     \
            SB_KERNEL(sb_##op##_f64)(draw, quads, out);                                            \
        } else {                                                                                   \
            SB_KERNEL(sb_##op##_f32)(draw, quads, out);                                            \
        }                                                                                          \
        if (sb_draw_has_real_mean(draw)) {                                                         \
            centre_imaginary_parts(draw, quads, out);                                              \
        }                                                                                          \
    }
FILL_REAL(uniform)
FILL_REAL(normal)
FILL_REAL(truncated_normal)
FILL_REAL(exponential)
