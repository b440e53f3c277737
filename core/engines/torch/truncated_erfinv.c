/* nn.init.trunc_normal_ before PyTorch 2.12, and timm's: uniform_, erfinv_, mul_, add_ and clamp_.
 * PyTorch's erfinv is Intel's closed one, and this is another. The other steps are exact. */
#include "core/engines/torch/torch.h"
#include "core/math/libm.h"

#include <math.h>

#define WINITZKI_A 0.147

typedef struct {
    sb_torch_pace pace;
    sb_torch_interval interval;
} erfinv_params;

/* Halley's method from Winitzki's estimate (2008). Each step triples the digits. In the tails it
 * takes erfc, which keeps them. */
static double inverse_erf(double value) {
    double size = fabs(value);
    if (size == 0 || size == 1) {
        return size == 0 ? value : value * INFINITY;
    }
    double log_rest = sb_log((1 - size) * (1 + size));
    double middle = 2 / (M_PI * WINITZKI_A) + log_rest / 2;
    double x = sqrt(fabs(sqrt(middle * middle - log_rest / WINITZKI_A) - middle)), step;
    do {
        double excess = size < 0.5 ? sb_erf(x) - size : (1 - size) - sb_erfc(x);
        step = excess / (M_2_SQRTPI * sb_exp(-x * x) + x * excess);
        x -= step;
    } while (fabs(step) > 0x1p-22 * fabs(x));
    return copysign(x, value);
}

/* The roundings are those of PyTorch's Python. */
static double erf_of_bound(const sb_draw *draw, sb_slot bound) {
    double z = (draw->attr[bound] - draw->attr[SB_MEAN]) / draw->attr[SB_STD];
    return 2 * ((1 + sb_erf(z / M_SQRT2)) / 2) - 1;
}

bool sb_torch_erfinv_prepare(sb_draw *draw, sb_error *error) {
    const sb_dtype *dtype = draw->dtype;
    double scale = sb_torch_working(dtype, draw->attr[SB_STD] * M_SQRT2);
    if (!(scale > 0) || isinf(scale)) {
        return sb_fail_attr(error, draw, SB_STD, "above 0 and finite in the dtype");
    }
    if (isinf(sb_torch_working(dtype, draw->attr[SB_MEAN]))) {
        return sb_fail_attr(error, draw, SB_MEAN, "finite in the dtype");
    }
    if (draw->attr[SB_LOW] > draw->attr[SB_HIGH]) {
        return sb_fail_attr(error, draw, SB_HIGH, "at least low");
    }
    sb_torch_interval interval =
        sb_torch_interval_of(dtype, erf_of_bound(draw, SB_LOW), erf_of_bound(draw, SB_HIGH));
    if (draw->release < SB_RELEASE(2, 12, 0)) {
        interval.limit = INFINITY;
    }
    *SB_PARAMS(erfinv_params, draw) = (erfinv_params){{sb_torch_unit_words(dtype)}, interval};
    draw->mostly_scalar = true;
    return true;
}

void sb_torch_erfinv_next(sb_walk *walk, size_t count, void *out) {
    const sb_draw *draw = walk->draw;
    const sb_dtype *dtype = draw->dtype;
    double scale = sb_torch_working(dtype, draw->attr[SB_STD] * M_SQRT2);
    double mean = sb_torch_working(dtype, draw->attr[SB_MEAN]);
    double low = sb_torch_working(dtype, draw->attr[SB_LOW]);
    double high = sb_torch_working(dtype, draw->attr[SB_HIGH]);
    double values[SB_TILE];
    sb_torch_uniform(walk->generator, dtype, &SB_PARAMS(const erfinv_params, draw)->interval, count,
                     out);
    for (size_t i = 0; i < count; i++) {
        double unit = SB_MIN(sb_dtype_real(dtype, out, i), 1);
        double z = sb_torch_working(dtype, inverse_erf(unit));
        double x = sb_torch_working(dtype, sb_torch_working(dtype, z * scale) + mean);
        values[i] = x < low ? low : x > high ? high : x;
    }
    SB_KERNEL(sb_store_doubles)(dtype, values, count, out);
}
