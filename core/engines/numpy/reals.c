/* The float64 draws of both NumPy engines. */
#include "core/distributions/line.h"
#include "core/engines/numpy/numpy.h"
#include "core/math/libm.h"

#include <math.h>

/* Neither engine can reach a standard normal this large. */
#define NORMAL_BOUND 16

void sb_numpy_uniform_next(sb_walk *walk, size_t count, void *out) {
    double low = walk->draw->attr[SB_LOW], high = walk->draw->attr[SB_HIGH];
    sb_numpy_source_of(walk)->units(walk->generator, count, out);
    if (low != 0 || high != 1) {
        SB_KERNEL(sb_apply_line_f64)((sb_line){high - low, low}, count, out);
    }
}

uint64_t sb_numpy_uniform_skip(sb_walk *walk, uint64_t count) {
    sb_numpy_source_of(walk)->skip(walk->generator, 8 * (unsigned)walk->draw->dtype->size, count);
    return count;
}

/* NumPy goes by std's sign bit. It would give NaNs for the rest, whose bits depend on the CPU. */
bool sb_numpy_normal_prepare(sb_draw *draw, sb_error *error) {
    draw->mostly_scalar = true;
    double std = draw->attr[SB_STD];
    if (signbit(std) || isinf(std)) {
        return sb_fail_attr(error, draw, SB_STD, "finite and at least 0, with no minus sign");
    }
    if (isinf(draw->attr[SB_MEAN]) && isinf(std * NORMAL_BOUND)) {
        return sb_fail_attr(error, draw, SB_MEAN, "finite where std is large enough to overflow");
    }
    return true;
}

void sb_numpy_normal_next(sb_walk *walk, size_t count, void *out) {
    const sb_draw *draw = walk->draw;
    double *values = out;
    sb_numpy_source_of(walk)->normals(walk->generator, count, values);
    if (draw->op->id != SB_OP_STANDARD_NORMAL) {
        sb_line line = {draw->attr[SB_STD], draw->attr[SB_MEAN]};
        SB_KERNEL(sb_apply_line_f64)(line, count, values);
    }
    if (draw->op->id == SB_OP_LOG_NORMAL) {
        for (size_t i = 0; i < count; i++) {
            values[i] = sb_exp(values[i]);
        }
    }
}

/* An infinite scale would turn a draw of 0 into a NaN. */
bool sb_numpy_exponential_prepare(sb_draw *draw, sb_error *error) {
    draw->mostly_scalar = true;
    return isfinite(draw->attr[SB_SCALE]) ||
           sb_fail_attr(error, draw, SB_RATE, "large enough for 1 / rate to be finite");
}

void sb_numpy_exponential_next(sb_walk *walk, size_t count, void *out) {
    sb_numpy_source_of(walk)->exponentials(walk->generator, count, out);
    SB_KERNEL(sb_apply_line_f64)((sb_line){walk->draw->attr[SB_SCALE], -0.0}, count, out);
}
