/* minstd_rand0 (Lewis, Goodman and Miller, 1969): x becomes 16807 x mod 2^31 - 1. It is libstdc++'s
 * default_random_engine. */
#ifndef SB_GENERATORS_MINSTD_H
#define SB_GENERATORS_MINSTD_H

#include "core/isa/dispatch.h"

#define SB_MINSTD_MODULUS 0x7FFFFFFFU
#define SB_MINSTD_MULTIPLIER 16807U

typedef struct {
    uint32_t x;
} sb_minstd;

static inline sb_minstd sb_minstd_seeded(uint64_t seed) {
    uint32_t x = (uint32_t)(seed % SB_MINSTD_MODULUS);
    return (sb_minstd){x == 0 ? 1 : x};
}

/* a * b mod 2^31 - 1, for residues. */
static inline uint32_t sb_minstd_product(uint32_t a, uint32_t b) {
    uint64_t product = (uint64_t)a * b;
    uint32_t folded = (uint32_t)(product >> 31) + (uint32_t)(product & SB_MINSTD_MODULUS);
    return (folded >> 31) + (folded & SB_MINSTD_MODULUS);
}

/* x * multiplier^count, in time proportional to the logarithm of `count`. */
static inline uint32_t sb_minstd_advanced(uint32_t x, uint32_t multiplier, uint64_t count) {
    for (count %= SB_MINSTD_MODULUS - 1; count > 0; count >>= 1) {
        x = count & 1 ? sb_minstd_product(x, multiplier) : x;
        multiplier = sb_minstd_product(multiplier, multiplier);
    }
    return x;
}

/* libstdc++'s generate_canonical before GCC 16, as sb_unit_draws. A float takes one word, a double
 * two. */
SB_DECLARE_KERNEL(void, sb_minstd_units_f32, (void *generator, size_t count, void *units))
SB_DECLARE_KERNEL(void, sb_minstd_units_f64, (void *generator, size_t count, void *units))

#endif
