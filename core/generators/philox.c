#include "core/generators/philox.h"

void sb_philox_block(uint64_t key, uint64_t stream, uint64_t block, uint32_t words[4]) {
    uint32_t c0 = (uint32_t)block, c1 = (uint32_t)(block >> 32);
    uint32_t c2 = (uint32_t)stream, c3 = (uint32_t)(stream >> 32);
    uint32_t k0 = (uint32_t)key, k1 = (uint32_t)(key >> 32);
    for (int round = 0; round < SB_PHILOX_ROUNDS; round++) {
        uint64_t p = (uint64_t)SB_PHILOX_MULTIPLIER_0 * c0;
        uint64_t q = (uint64_t)SB_PHILOX_MULTIPLIER_1 * c2;
        c0 = (uint32_t)(q >> 32) ^ c1 ^ k0;
        c1 = (uint32_t)q;
        c2 = (uint32_t)(p >> 32) ^ c3 ^ k1;
        c3 = (uint32_t)p;
        k0 += SB_PHILOX_KEY_STEP_0;
        k1 += SB_PHILOX_KEY_STEP_1;
    }
    words[0] = c0;
    words[1] = c1;
    words[2] = c2;
    words[3] = c3;
}

static void philox_blocks(uint64_t key, uint64_t stream, uint64_t base, const sb_quads *quads,
                          uint32_t *words) {
    SB_KERNEL(sb_philox_words)(key, stream, base, quads, words);
}

const sb_word_source sb_philox_source = {sb_philox_block, philox_blocks};
