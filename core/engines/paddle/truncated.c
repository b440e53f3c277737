#include "core/engines/paddle/truncated.h"

#include "core/distributions/libstdcxx.h"
#include "core/math/libm.h"

#include <math.h>

static double cdf(bool wide, const sb_paddle_truncation *cut, double bound) {
    double z = sb_paddle_round(wide, sb_paddle_round(wide, bound - cut->mean) / cut->std);
    return sb_paddle_round(wide, (1 + sb_erf(z / M_SQRT2)) / 2);
}

bool sb_paddle_prepare_truncated(sb_draw *draw, sb_error *error) {
    if (!sb_check_finite_f32(draw, SB_MEAN, SB_STD, error)) {
        return false;
    }
    sb_paddle_truncation *cut = SB_PARAMS(sb_paddle_truncation, draw);
    *cut = (sb_paddle_truncation){.low = sb_attr_f32(draw, SB_LOW),
                                  .high = sb_attr_f32(draw, SB_HIGH),
                                  .mean = sb_attr_f32(draw, SB_MEAN),
                                  .std = sb_attr_f32(draw, SB_STD)};
    if (cut->std == 0) {
        return sb_fail_attr(error, draw, SB_STD,
                            "nonzero as a float32, since Paddle divides by it");
    }
    bool wide = draw->dtype->id == SB_FLOAT64;
    cut->cdf_low = cdf(wide, cut, cut->low);
    cut->cdf_span = sb_paddle_round(wide, cdf(wide, cut, cut->high) - cut->cdf_low);
    return true;
}
