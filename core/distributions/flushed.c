#include "core/distributions/flushed.h"

#include <float.h>
#include <math.h>

double sb_flushed(const sb_dtype *dtype, double value) {
    double rounded = sb_dtype_round(dtype, value);
    double least = dtype->id == SB_FLOAT64 ? DBL_MIN : FLT_MIN;
    return fabs(rounded) < least ? copysign(0, rounded) : rounded;
}

static bool read_finite(const sb_draw *draw, sb_slot slot, double *value, sb_error *error) {
    *value = sb_flushed(draw->dtype, draw->attr[slot]);
    return isfinite(*value) || sb_fail_attr(error, draw, slot, "finite in the tensor's dtype");
}

bool sb_flushed_uniform(const sb_draw *draw, sb_line *scaling, sb_error *error) {
    double high;
    if (!read_finite(draw, SB_LOW, &scaling->shift, error) ||
        !read_finite(draw, SB_HIGH, &high, error)) {
        return false;
    }
    scaling->scale = sb_flushed(draw->dtype, high - scaling->shift);
    return isfinite(scaling->scale) ||
           sb_fail_attr(error, draw, SB_HIGH,
                        "near enough to low that high - low is finite in the tensor's dtype");
}

bool sb_flushed_normal(const sb_draw *draw, sb_line *scaling, sb_error *error) {
    return read_finite(draw, SB_MEAN, &scaling->shift, error) &&
           read_finite(draw, SB_STD, &scaling->scale, error);
}
