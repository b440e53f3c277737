/* Writing a tile of working values in the output's dtype. Any `count` is allowed. */
#ifndef SB_ENCODE_H
#define SB_ENCODE_H

#include "core/dtypes/dtype.h"
#include "core/isa/dispatch.h"

/* To a float type, rounding to nearest even. Overflow gives infinity, or the largest value in a
 * type that has none. NaN must not be sent to a type that lacks it. */
SB_DECLARE_KERNEL(void, sb_store_floats,
                  (const sb_dtype *dtype, const float *values, size_t count, void *out))

/* The same from float64, to any float type, through float32 for the narrower ones. `count` is at
 * most SB_TILE. */
SB_DECLARE_KERNEL(void, sb_store_doubles,
                  (const sb_dtype *dtype, const double *values, size_t count, void *out))

/* `base + offsets[i]`, wrapping, to an integer type or bool. */
SB_DECLARE_KERNEL(void, sb_store_integers,
                  (const sb_dtype *dtype, uint64_t base, const uint32_t *offsets, size_t count,
                   void *out))

/* Two elements a byte, the first in the low bits. An odd count leaves the last high bits zero.
 * `out` may be `nibbles`. */
SB_DECLARE_KERNEL(void, sb_pack_nibbles, (const uint8_t *nibbles, size_t count, uint8_t *out))

#endif
