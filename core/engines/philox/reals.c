/* The philox engine's real-valued ops: their rules, their supports, and their dtypes. */
#include "core/dtypes/encode.h"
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

static bool set_support(sb_draw *draw, double low, double high, sb_error *error) {
    sb_real_params *params = SB_PARAMS(sb_real_params, draw);
    params->least = at_or_above(draw->dtype, low);
    params->most = 0.0 - at_or_above(draw->dtype, -high);
    if (params->least > params->most) {
        return sb_fail(error, "dtype",
                       "%s holds no value from low %s to high %s; widen the interval or the dtype",
                       draw->dtype->name, sb_real_text(draw->attr[SB_LOW]).text,
                       sb_real_text(draw->attr[SB_HIGH]).text);
    }
    return true;
}

static bool check_finite(const sb_draw *draw, sb_slot slot, sb_error *error) {
    return isfinite(draw->attr[slot]) || sb_fail_attr(error, draw, slot, "finite");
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
    params->in_float64 = isinf((float)offset) || isinf((float)scale);
}

bool sb_philox_prepare_uniform(sb_draw *draw, sb_error *error) {
    if (!check_finite(draw, SB_LOW, error) || !check_finite(draw, SB_HIGH, error) ||
        !check_order(draw, error)) {
        return false;
    }
    double low = draw->attr[SB_LOW], high = draw->attr[SB_HIGH];
    bool halved = isinf(high - low);
    set_affine(draw, halved ? low / 2 : low, halved ? high / 2 - low / 2 : high - low);
    SB_PARAMS(sb_real_params, draw)->halved = halved;
    return set_support(draw, low, nextafter(high, -INFINITY), error);
}

bool sb_philox_prepare_normal(sb_draw *draw, sb_error *error) {
    if (!check_finite(draw, SB_MEAN, error) || !check_finite(draw, SB_STD, error)) {
        return false;
    }
    if (draw->attr[SB_STD] < 0) {
        return sb_fail_attr(error, draw, SB_STD, "0 or more");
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

bool sb_philox_prepare_truncated_normal(sb_draw *draw, sb_error *error) {
    if (!check_finite(draw, SB_MEAN, error) || !check_finite(draw, SB_STD, error) ||
        !check_order(draw, error)) {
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
    params->in_float64 |= params->from_bound || params->mass < 0.25;
    return set_support(draw, low, high, error);
}

typedef void kernel_f32(const sb_draw *, const sb_quads *, float *);
typedef void kernel_f64(const sb_draw *, const sb_quads *, double *);

/* The kernels clamp to values of the output's dtype, so no rounding here can leave the support. */
static void fill_real(kernel_f32 *narrow, kernel_f64 *wide, const sb_draw *draw,
                      const sb_quads *quads, void *out) {
    if (draw->dtype->id == SB_FLOAT64) {
        wide(draw, quads, out);
    } else if (SB_PARAMS(const sb_real_params, draw)->in_float64) {
        _Alignas(64) double values[SB_TILE];
        wide(draw, quads, values);
        SB_KERNEL(sb_store_doubles)(draw->dtype, values, 4 * quads->count, out);
    } else if (draw->dtype->id == SB_FLOAT32) {
        narrow(draw, quads, out);
    } else {
        _Alignas(64) float values[SB_TILE];
        narrow(draw, quads, values);
        SB_KERNEL(sb_store_floats)(draw->dtype, values, 4 * quads->count, out);
    }
}

void sb_philox_fill_uniform(const sb_draw *draw, const sb_quads *quads, void *out) {
    fill_real(SB_KERNEL(sb_uniform_f32), SB_KERNEL(sb_uniform_f64), draw, quads, out);
}

void sb_philox_fill_normal(const sb_draw *draw, const sb_quads *quads, void *out) {
    fill_real(SB_KERNEL(sb_normal_f32), SB_KERNEL(sb_normal_f64), draw, quads, out);
}

void sb_philox_fill_truncated_normal(const sb_draw *draw, const sb_quads *quads, void *out) {
    fill_real(SB_KERNEL(sb_truncated_normal_f32), SB_KERNEL(sb_truncated_normal_f64), draw, quads,
              out);
}
