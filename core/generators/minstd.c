#include "core/generators/minstd.h"

sb_minstd sb_minstd_seeded(uint64_t seed) {
    uint32_t x = (uint32_t)(seed % SB_MINSTD_MODULUS);
    return (sb_minstd){x == 0 ? 1 : x};
}

void sb_minstd_jump(sb_minstd *generator, uint64_t count) {
    const uint64_t period = SB_MINSTD_MODULUS - 1;
    uint32_t x = generator->x;
    uint32_t power = SB_MINSTD_MULTIPLIER;
    for (count %= period; count > 0; count >>= 1) {
        x = sb_minstd_product(x, count & 1 ? power : 1);
        power = sb_minstd_product(power, power);
    }
    generator->x = x;
}
