/* NumPy's arithmetic on a tile, in place and never fused. */
#ifndef SB_NUMPY_TRANSFORMS_H
#define SB_NUMPY_TRANSFORMS_H

#include "core/isa/dispatch.h"

/* Words become floats in [0, 1), from their top 24 bits. */
SB_DECLARE_KERNEL(void, sb_numpy_unit_floats, (size_t count, void *tile))

/* offset + scale * value. */
SB_DECLARE_KERNEL(void, sb_numpy_rescale, (double offset, double scale, size_t count, double *tile))

#endif
