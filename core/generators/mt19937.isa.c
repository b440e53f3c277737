#include "core/generators/mt19937.h"
#include "core/isa/vector.h"

#define BLOCK SB_MT19937_BLOCK
#define MIDDLE 397
/* The last whole vector whose middle words do not wrap round. */
#define BEFORE_WRAP ((size_t)(BLOCK - MIDDLE) / SB_LANES * SB_LANES)

SB_INLINE void twist_vector(uint32_t *state, size_t i, const uint32_t *following,
                            const uint32_t *middle) {
    vu32 next = v_load_u32(following);
    vu32 joined = (v_load_u32(state + i) & 0x80000000) | (next & 0x7FFFFFFF);
    vu32 odd = (vu32)((vi32)(next << 31) >> 31);
    v_store_u32(state + i, v_load_u32(middle) ^ joined >> 1 ^ (odd & 0x9908B0DF));
}

/* The two vectors that straddle the state's end read from a copy of the words around it. */
void SB_HERE(sb_mt19937_twist)(uint32_t *state) {
    uint32_t seam[2 * SB_LANES];
    size_t i = 0;
#pragma GCC unroll 2
    for (; i < BEFORE_WRAP; i += SB_LANES) {
        twist_vector(state, i, state + i + 1, state + i + MIDDLE);
    }
    memcpy(seam, state + BLOCK - SB_LANES, SB_VECTOR_BYTES);
    memcpy(seam + SB_LANES, state, SB_VECTOR_BYTES);
    twist_vector(state, i, state + i + 1, seam + (i + MIDDLE + SB_LANES - BLOCK));
#pragma GCC unroll 2
    for (i += SB_LANES; i < BLOCK - SB_LANES; i += SB_LANES) {
        twist_vector(state, i, state + i + 1, state + (i + MIDDLE - BLOCK));
    }
    twist_vector(state, i, seam + 1, state + (i + MIDDLE - BLOCK));
}

void SB_HERE(sb_mt19937_words)(sb_mt19937 *mt, size_t count, uint32_t *words) {
    for (size_t done = 0; done < count;) {
        if (mt->used == BLOCK) {
            sb_mt19937_next_block(mt);
        }
        size_t run = SB_MIN(count - done, BLOCK - mt->used);
        const uint32_t *state = mt->state + mt->used;
#pragma omp simd simdlen(SB_LANES)
        for (size_t i = 0; i < run; i++) {
            words[done + i] = sb_mt19937_tempered(state[i]);
        }
        mt->used += run;
        done += run;
    }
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
