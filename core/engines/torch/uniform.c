/* Tensor.uniform_: fma(u, high - low, low), and low in place of a result that rounds to high.
 * Before PyTorch 2.12 that result stays, and 16-bit types round the bounds and have a coarse u. */
#include "core/distributions/pytorch.h"
#include "core/engines/torch/torch.h"

#include <math.h>

typedef struct {
    sb_torch_pace pace;
    sb_torch_interval interval;
    unsigned lacking_bits; /* of the 24 in a float32 unit draw */
} uniform_params;

bool sb_torch_check_interval(const sb_draw *draw, sb_error *error) {
    const sb_dtype *dtype = draw->dtype;
    double low = draw->attr[SB_LOW], high = draw->attr[SB_HIGH];
    if (fabs(low) > dtype->largest || fabs(high) > dtype->largest) {
        return sb_fail_attr(
            error, draw, fabs(low) > dtype->largest ? SB_LOW : SB_HIGH,
            "finite in the dtype, since PyTorch draws uniformly between the bounds");
    }
    if (low > high) {
        return sb_fail_attr(error, draw, SB_HIGH, "at least low");
    }
    if (high - low > dtype->largest || isinf(sb_torch_interval_of(dtype, low, high).span)) {
        return sb_fail_attr(error, draw, SB_HIGH, "within the dtype's largest value of low");
    }
    return true;
}

sb_torch_interval sb_torch_interval_of(const sb_dtype *dtype, double low, double high) {
    low = sb_torch_working(dtype, low);
    high = sb_torch_working(dtype, high);
    return (sb_torch_interval){
        .low = low,
        .span = sb_torch_working(dtype, high - low),
        .limit = sb_pytorch_rounding_edge(dtype, sb_dtype_round(dtype, high), -INFINITY),
    };
}

static void stretch(const sb_dtype *dtype, const sb_torch_interval *interval, size_t count,
                    sb_torch_tile *tile, void *out) {
    if (sb_torch_is_double(dtype)) {
        SB_KERNEL(sb_torch_uniform_f64)(interval, count, tile->doubles);
    } else {
        SB_KERNEL(sb_torch_uniform_f32)(interval, count, tile);
    }
    sb_torch_store(dtype, tile, count, out);
}

void sb_torch_uniform(sb_torch_generator *generator, const sb_dtype *dtype,
                      const sb_torch_interval *interval, size_t count, void *out) {
    sb_torch_tile tile;
    sb_torch_draw_units(generator, dtype, count, &tile);
    stretch(dtype, interval, count, &tile, out);
}

bool sb_torch_uniform_prepare(sb_draw *draw, sb_error *error) {
    if (!sb_torch_check_interval(draw, error)) {
        return false;
    }
    *SB_PARAMS(uniform_params, draw) = (uniform_params){
        .pace = {sb_torch_unit_words(draw->dtype)},
        .interval = sb_torch_interval_of(draw->dtype, draw->attr[SB_LOW], draw->attr[SB_HIGH]),
    };
    return true;
}

bool sb_torch_old_uniform_prepare(sb_draw *draw, sb_error *error) {
    const sb_dtype *dtype = draw->dtype;
    double low = sb_dtype_round(dtype, draw->attr[SB_LOW]);
    double span = sb_dtype_round(dtype, sb_dtype_round(dtype, draw->attr[SB_HIGH]) - low);
    *SB_PARAMS(uniform_params, draw) = (uniform_params){
        .pace = {sb_torch_unit_words(dtype)},
        .interval = {.low = low, .span = span, .limit = INFINITY},
        .lacking_bits = sb_dtype_in(dtype, SB_HALF_FLOATS) ? 23 - dtype->fraction_bits : 0,
    };
    return sb_torch_check_interval(draw, error) &&
           (isfinite(span) ||
            sb_fail_attr(error, draw, SB_HIGH, "within the dtype's largest value of low"));
}

void sb_torch_uniform_next(sb_walk *walk, size_t count, void *out) {
    const uniform_params *params = SB_PARAMS(const uniform_params, walk->draw);
    sb_torch_tile tile;
    sb_torch_draw_units(walk->generator, walk->draw->dtype, count, &tile);
    for (size_t i = 0; params->lacking_bits && i < count; i++) {
        tile.words[i] <<= params->lacking_bits;
    }
    stretch(walk->draw->dtype, &params->interval, count, &tile, out);
}
