/* The rounds of Philox on vectors, a block in each lane, for the kernels that lay blocks out. */
#ifndef SB_GENERATORS_PHILOX_ROUNDS_H
#define SB_GENERATORS_PHILOX_ROUNDS_H

#include "core/generators/philox.h"
#include "core/isa/vector.h"

/* Each round waits for the multiplier, so this many vectors should go through side by side. More
 * would not fit the registers. */
#define SB_PHILOX_CHAINS (SB_LANES == 16 ? 4 : 2)

/* c2 and c3 stay in the lane order of v_mix, which saves a shuffle after every multiply. */
typedef struct {
    vu32 c0, c1, c2, c3;
} v_philox_blocks;

typedef struct {
    vu32 k0[SB_PHILOX_ROUNDS], k1[SB_PHILOX_ROUNDS];
} v_philox_keys;

SB_INLINE void v_philox_schedule(uint64_t key, v_philox_keys *keys) {
    vu32 k0 = v_splat_u32((uint32_t)key), k1 = v_splat_u32((uint32_t)(key >> 32));
#pragma GCC unroll 10
    for (int round = 0; round < SB_PHILOX_ROUNDS; round++) {
        keys->k0[round] = k0;
        keys->k1[round] = k1;
        k0 += SB_PHILOX_KEY_STEP_0;
        k1 += SB_PHILOX_KEY_STEP_1;
    }
}

/* Turns counters into words. `chains` is a constant, at most SB_PHILOX_CHAINS. */
SB_INLINE void v_philox_rounds(const v_philox_keys *keys, v_philox_blocks *blocks, int chains) {
#pragma GCC unroll 10
    for (int round = 0; round < SB_PHILOX_ROUNDS; round++) {
#pragma GCC unroll 4
        for (v_philox_blocks *c = blocks; c < blocks + chains; c++) {
            v_product p = v_multiply_wide(c->c0, SB_PHILOX_MULTIPLIER_0);
            v_product q = v_multiply_wide(c->c2, SB_PHILOX_MULTIPLIER_1);
            *c = (v_philox_blocks){v_xor3(q.high, c->c1, keys->k0[round]), q.low,
                                   v_xor3(p.high, c->c3, keys->k1[round]), p.low};
        }
    }
}

#endif
