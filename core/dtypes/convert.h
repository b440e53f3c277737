/* Turning a tile of one dtype into another. It encodes a sampler's working values, and casts. */
#ifndef SB_CONVERT_H
#define SB_CONVERT_H

#include "core/dtypes/dtype.h"

typedef struct {
    const sb_dtype *from, *to;
    bool rounds_once; /* a wide value goes to a narrow type directly, and not by way of float32 */
} sb_conversion;

/* `count` is at most SB_TILE, or half that if `from` is complex. An integer type must hold every
 * value, and a complex type goes only to another, or to bool. */
void sb_convert(sb_conversion conversion, const void *values, size_t count, void *out);

#endif
