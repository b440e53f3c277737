#include "core/generators/mt19937_64.h"

/* std::seed_seq::generate, as the C++ standard fixes it for this many words. */
enum { WORDS = 2 * SB_MT64_BLOCK, NEAR_LAG = 306, FAR_LAG = 317 };

static uint32_t fold(uint32_t word) {
    return word ^ word >> 27;
}

void sb_mt64_seed(sb_mt64 *mt, uint32_t seed) {
    uint32_t words[WORDS];
    for (size_t k = 0; k < WORDS; k++) {
        words[k] = 0x8B8B8B8B;
    }
    uint32_t previous = words[WORDS - 1];
    for (uint32_t k = 0; k < WORDS; k++) {
        uint32_t *near = &words[(k + NEAR_LAG) % WORDS], *far = &words[(k + FAR_LAG) % WORDS];
        uint32_t mixed = 1664525U * fold(words[k] ^ *near ^ previous);
        /* Step 0 takes in the sequence's length, and step 1 its one element. */
        previous = mixed + k + (k == 0) + (k == 1 ? seed : 0);
        *near += mixed;
        *far += previous;
        words[k] = previous;
    }
    for (uint32_t k = 0; k < WORDS; k++) {
        uint32_t *near = &words[(k + NEAR_LAG) % WORDS], *far = &words[(k + FAR_LAG) % WORDS];
        uint32_t mixed = 1566083941U * fold(words[k] + *near + previous);
        previous = mixed - k;
        *near ^= mixed;
        *far ^= previous;
        words[k] = previous;
    }
    for (size_t i = 0; i < SB_MT64_BLOCK; i++) {
        mt->state[i] = (uint64_t)words[2 * i + 1] << 32 | words[2 * i];
    }
    mt->used = SB_MT64_BLOCK;
}
