/* The remainder of a 32-bit word without a division (Lemire, Kaser and Kurz, 2019). */
#ifndef SB_DISTRIBUTIONS_REMAINDER_H
#define SB_DISTRIBUTIONS_REMAINDER_H

#include "core/base/basics.h"

typedef struct {
    uint64_t value, reciprocal;
} sb_divisor;

/* From 1 to 2^32. */
static inline sb_divisor sb_divisor_of(uint64_t value) {
    return (sb_divisor){value, UINT64_MAX / value + 1};
}

static inline uint32_t sb_remainder(uint32_t word, sb_divisor divisor) {
    return (uint32_t)((sb_uint128)(divisor.reciprocal * word) * divisor.value >> 64);
}

#endif
