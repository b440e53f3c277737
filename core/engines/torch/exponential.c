/* Tensor.exponential_: -log1p(-u) / rate, from a float64 unit draw in every dtype. */
#include "core/engines/torch/torch.h"
#include "core/math/libm.h"

#include <math.h>

void sb_torch_exponentials(sb_torch_generator *generator, double rate, size_t count,
                           double *values) {
    sb_torch_tile tile;
    sb_torch_draw_units(generator, &sb_dtypes[SB_FLOAT64], count, &tile);
    double factor = -1 / rate;
    for (size_t i = 0; i < count; i++) {
        values[i] = factor * sb_log1p(-tile.doubles[i]);
    }
}

bool sb_torch_exponential_prepare(sb_draw *draw, sb_error *error) {
    (void)error;
    SB_PARAMS(sb_torch_pace, draw)->words = 2;
    draw->mostly_scalar = true;
    return true;
}

void sb_torch_exponential_next(sb_walk *walk, size_t count, void *out) {
    double values[SB_TILE];
    sb_torch_exponentials(walk->generator, walk->draw->attr[SB_RATE], count, values);
    SB_KERNEL(sb_store_doubles)(walk->draw->dtype, values, count, out);
}
