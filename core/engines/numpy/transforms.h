#ifndef SB_NUMPY_TRANSFORMS_H
#define SB_NUMPY_TRANSFORMS_H

#include "core/isa/dispatch.h"

/* Words become floats in [0, 1), in place, from their top 24 bits. */
SB_DECLARE_KERNEL(void, sb_numpy_unit_floats, (size_t count, void *tile))

#endif
