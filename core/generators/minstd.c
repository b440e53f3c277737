#include "core/generators/minstd.h"

sb_minstd sb_minstd_seeded(uint64_t seed) {
    uint32_t x = (uint32_t)(seed % SB_MINSTD_MODULUS);
    return (sb_minstd){x == 0 ? 1 : x};
}

uint32_t sb_minstd_advanced(uint32_t x, uint32_t multiplier, uint64_t count) {
    const uint64_t period = SB_MINSTD_MODULUS - 1;
    for (count %= period; count > 0; count >>= 1) {
        x = sb_minstd_product(x, count & 1 ? multiplier : 1);
        multiplier = sb_minstd_product(multiplier, multiplier);
    }
    return x;
}
