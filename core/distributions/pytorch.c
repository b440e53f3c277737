#include "core/distributions/pytorch.h"

#include "core/dtypes/encode.h"
#include "core/engines/sampler.h"

#include <math.h>

bool sb_pytorch_check_randint(const sb_draw *draw, sb_error *error) {
    return draw->high <= INT64_MAX || draw->dtype->id == SB_INT64 ||
           sb_fail_attr(error, draw, SB_HIGH, "below 2^63, since PyTorch takes it as an int64");
}

bool sb_pytorch_bare_random(sb_draw *draw, sb_error *error) {
    if (sb_dtype_in(draw->dtype, SB_ONLY(UINT16) | SB_ONLY(UINT32) | SB_ONLY(UINT64))) {
        return sb_fail(error, "dtype", "PyTorch's random_ needs bounds in %s; give high",
                       draw->dtype->name);
    }
    draw->given = 1U << SB_HIGH;
    draw->high = sb_dtype_max(draw->dtype) + 1;
    draw->attr[SB_HIGH] = (double)draw->high;
    draw->attr[SB_STD] = 1;
    draw->is_bare_random = draw->dtype->id == SB_INT32;
    return true;
}

const sb_dtype *sb_pytorch_chance_dtype(const sb_draw *draw) {
    const sb_dtype *dtype = draw->x_dtype ? draw->x_dtype : draw->dtype;
    return dtype->kind == SB_KIND_FLOAT ? dtype : &sb_dtypes[SB_FLOAT32];
}

void sb_pytorch_store_flags(const sb_dtype *dtype, const uint32_t *flags, size_t count, void *out) {
    if (dtype->kind != SB_KIND_FLOAT) {
        SB_KERNEL(sb_store_integers)(dtype, 0, flags, count, out);
        return;
    }
    float values[SB_TILE];
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        values[i] = (float)(int32_t)flags[i];
    }
    SB_KERNEL(sb_store_floats)(dtype, values, count, out);
}

double sb_pytorch_rounding_edge(const sb_dtype *dtype, double value, float side) {
    if (!sb_dtype_in(dtype, SB_HALF_FLOATS) || isinf(value)) {
        return value;
    }
    double gap = sb_dtype_spacing(dtype, nextafter(value, side));
    float tie = (float)(value + copysign(gap / 2, side));
    return sb_dtype_round(dtype, tie) == value ? tie : nextafterf(tie, -side);
}
