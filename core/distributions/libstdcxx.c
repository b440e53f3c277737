#include "core/distributions/libstdcxx.h"

#include <math.h>

float sb_attr_f32(const sb_draw *draw, sb_slot slot) {
    return (float)draw->attr[slot];
}

bool sb_check_finite_f32(const sb_draw *draw, sb_slot first, sb_slot second, sb_error *error) {
    sb_slot suspect = isfinite(sb_attr_f32(draw, first)) ? second : first;
    return isfinite(sb_attr_f32(draw, suspect)) ||
           sb_fail_attr(error, draw, suspect,
                        "finite as a float32, which is how this framework holds it");
}

bool sb_cxx_prepare_uniform(sb_draw *draw, sb_error *error) {
    if (!sb_check_finite_f32(draw, SB_LOW, SB_HIGH, error)) {
        return false;
    }
    float low = sb_attr_f32(draw, SB_LOW), high = sb_attr_f32(draw, SB_HIGH);
    double span = draw->dtype->id == SB_FLOAT64 ? (double)high - low : high - low;
    if (!isfinite(span)) {
        return sb_fail_attr(error, draw, SB_HIGH,
                            "within 3.4e38 of low, or the framework's high - low overflows");
    }
    *SB_PARAMS(sb_line, draw) = (sb_line){.scale = span, .shift = low};
    return true;
}

bool sb_cxx_prepare_normal(sb_draw *draw, sb_error *error) {
    *SB_PARAMS(sb_line, draw) =
        (sb_line){.scale = sb_attr_f32(draw, SB_STD), .shift = sb_attr_f32(draw, SB_MEAN)};
    draw->mostly_scalar = true;
    return sb_check_finite_f32(draw, SB_MEAN, SB_STD, error);
}

static void apply_line(const sb_draw *draw, size_t count, void *values) {
    sb_line line = *SB_PARAMS(const sb_line, draw);
    if (draw->dtype->id == SB_FLOAT64) {
        SB_KERNEL(sb_apply_line_f64)(line, count, values);
    } else {
        SB_KERNEL(sb_apply_line_f32)(line, count, values);
    }
}

void sb_cxx_uniform(const sb_draw *draw, sb_unit_draws *units, void *generator, size_t count,
                    void *values) {
    units(generator, count, values);
    apply_line(draw, count, values);
}

static void standard_normals(sb_walk *walk, sb_unit_draws *units, size_t count, void *values) {
    sb_polar_source source = {.draw = units, .generator = walk->generator, .keeps_rim = true};
    sb_polar_spare *spare = SB_VIEW(sb_polar_spare, walk->local);
    if (walk->draw->dtype->id == SB_FLOAT64) {
        SB_KERNEL(sb_polar_f64)(&source, spare, count, values);
    } else {
        SB_KERNEL(sb_polar_f32)(&source, spare, count, values);
    }
}

void sb_cxx_normal(sb_walk *walk, sb_unit_draws *units, size_t count, void *values) {
    standard_normals(walk, units, count, values);
    apply_line(walk->draw, count, values);
}

uint64_t sb_cxx_skip_normal(sb_walk *walk, sb_unit_draws *units, uint64_t count) {
    size_t step = SB_MIN(count, SB_TILE);
    standard_normals(walk, units, step, NULL);
    return step;
}
