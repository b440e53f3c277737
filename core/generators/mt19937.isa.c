#include "core/generators/mt19937.h"
#include "core/isa/vector.h"

#define BLOCK SB_MT19937_BLOCK
#define MIDDLE 397
/* The last whole vector whose middle words do not wrap round. */
#define BEFORE_WRAP ((size_t)(BLOCK - MIDDLE) / SB_LANES * SB_LANES)

SB_INLINE vu32 tempered(vu32 y) {
    y ^= y >> 11;
    y ^= y << 7 & 0x9D2C5680;
    y ^= y << 15 & 0xEFC60000;
    return y ^ y >> 18;
}

SB_INLINE void twist_vector(uint32_t *state, size_t i, const uint32_t *following,
                            const uint32_t *middle, uint32_t *words) {
    vu32 next = v_load_u32(following);
    vu32 joined = (v_load_u32(state + i) & 0x80000000) | (next & 0x7FFFFFFF);
    vu32 odd = (vu32)((vi32)(next << 31) >> 31);
    vu32 twisted = v_load_u32(middle) ^ joined >> 1 ^ (odd & 0x9908B0DF);
    v_store_u32(state + i, twisted);
    if (words) {
        v_store_u32(words + i, tempered(twisted));
    }
}

/* The two vectors that straddle the state's end read from a copy of the words around it. */
SB_INLINE void twist(uint32_t *state, uint32_t *words) {
    uint32_t seam[2 * SB_LANES];
    size_t i = 0;
    for (; i < BEFORE_WRAP; i += SB_LANES) {
        twist_vector(state, i, state + i + 1, state + i + MIDDLE, words);
    }
    memcpy(seam, state + BLOCK - SB_LANES, SB_VECTOR_BYTES);
    memcpy(seam + SB_LANES, state, SB_VECTOR_BYTES);
    twist_vector(state, i, state + i + 1, seam + (i + MIDDLE + SB_LANES - BLOCK), words);
    for (i += SB_LANES; i < BLOCK - SB_LANES; i += SB_LANES) {
        twist_vector(state, i, state + i + 1, state + (i + MIDDLE - BLOCK), words);
    }
    twist_vector(state, i, seam + 1, state + (i + MIDDLE - BLOCK), words);
}

void SB_HERE(sb_mt19937_refill)(sb_mt19937 *mt) {
    twist(mt->state, mt->words);
    mt->used = 0;
}

void SB_HERE(sb_mt19937_twist)(uint32_t *state) {
    twist(state, NULL);
}

/* As many sums as stay in registers, and a divisor of the block. */
#define SUMS 13

static void add_shifted(uint32_t *sum, const uint32_t *window, const uint16_t *shifts,
                        size_t count) {
    for (size_t at = 0; at < BLOCK; at += SUMS * SB_LANES) {
        vu32 sums[SUMS];
        memcpy(sums, sum + at, sizeof sums);
        for (size_t s = 0; s < count; s++) {
            const uint32_t *from = window + at + shifts[s];
#pragma GCC unroll 13
            for (size_t i = 0; i < SUMS; i++) {
                sums[i] ^= v_load_u32(from + i * SB_LANES);
            }
        }
        memcpy(sum + at, sums, sizeof sums);
    }
}

/* Word k + j of the sequence is the xor of the words i + j, over the polynomial's terms x^i. */
void SB_HERE(sb_mt19937_jump)(uint32_t *state, const uint64_t *polynomial) {
    uint32_t window[2 * BLOCK];
    memcpy(window + BLOCK, state, BLOCK * sizeof *state);
    memset(state, 0, BLOCK * sizeof *state);
    for (size_t first = 0; first < SB_MT19937_DEGREE; first += BLOCK) {
        memcpy(window, window + BLOCK, BLOCK * sizeof *window);
        SB_HERE(sb_mt19937_twist)(window + BLOCK);
        uint16_t shifts[BLOCK];
        size_t count = 0;
        for (size_t i = 0; i < BLOCK; i++) {
            shifts[count] = (uint16_t)i;
            count += polynomial[(first + i) / 64] >> (first + i) % 64 & 1;
        }
        add_shifted(state, window, shifts, count);
    }
}
