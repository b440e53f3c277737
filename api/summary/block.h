/* A summary takes a tensor's raw bytes in blocks. No dtype here is complex: the parts of a complex
 * number are summarised as reals. */
#ifndef SB_API_SUMMARY_BLOCK_H
#define SB_API_SUMMARY_BLOCK_H

#include "core/dtypes/dtype.h"

/* The values in a block. It is frozen: moments are rounded block by block, so it decides their last
 * digits. */
#define SB_BLOCK 1024

/* The `count` values from `first`, which is even. Those of 4 bits are unpacked into `room`. */
static inline const void *sb_block_at(const sb_dtype *dtype, const void *raw, size_t first,
                                      size_t count, uint8_t *restrict room) {
    if (dtype->bits >= 8) {
        return (const char *)raw + first * dtype->size;
    }
    const uint8_t *pairs = (const uint8_t *)raw + first / 2;
    size_t pair_count = (count + 1) / 2;
#pragma omp simd
    for (size_t i = 0; i < pair_count; i++) {
        room[2 * i] = pairs[i] & 15;
        room[2 * i + 1] = pairs[i] >> 4;
    }
    return room;
}

#endif
