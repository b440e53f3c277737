/* libstdc++'s uniform_real_distribution and normal_distribution, called with float32 parameters as
 * ONNX Runtime, Paddle and MindSpore call them. Values are doubles for float64 and floats for every
 * other dtype, and `units` must draw that type. */
#ifndef SB_DISTRIBUTIONS_LIBSTDCXX_H
#define SB_DISTRIBUTIONS_LIBSTDCXX_H

#include "core/distributions/line.h"
#include "core/distributions/polar.h"

/* The attribute, rounded to float32. */
float sb_attr_f32(const sb_draw *draw, sb_slot slot);

/* Refuses either attribute if it is infinite in float32. The frameworks go on, to NaNs whose bits
 * depend on the CPU. */
bool sb_check_finite_f32(const sb_draw *draw, sb_slot first, sb_slot second, sb_error *error);

/* These set `params` to the sb_line that both distributions read. */
bool sb_cxx_prepare_uniform(sb_draw *draw, sb_error *error);
bool sb_cxx_prepare_normal(sb_draw *draw, sb_error *error);

void sb_cxx_uniform(const sb_draw *draw, sb_unit_draws *units, void *generator, size_t count,
                    void *values);

/* These two keep a pair's second value in `walk->local`, so it is dropped when the draw ends. */
void sb_cxx_normal(sb_walk *walk, sb_unit_draws *units, size_t count, void *values);
uint64_t sb_cxx_skip_normal(sb_walk *walk, sb_unit_draws *units, uint64_t count);

#endif
