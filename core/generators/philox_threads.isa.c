#include "core/generators/philox_threads.h"

#include "core/generators/philox_rounds.h"

SB_INLINE void make_blocks(const v_philox_keys *keys, uint64_t block, uint32_t first_thread,
                           size_t at, sb_thread_words *out) {
    v_philox_blocks blocks[SB_PHILOX_CHAINS];
#pragma GCC unroll 4
    for (int i = 0; i < SB_PHILOX_CHAINS; i++) {
        vu32 threads =
            v_mix(v_lane_numbers()) + (uint32_t)(first_thread + at + (size_t)i * SB_LANES);
        blocks[i] = (v_philox_blocks){
            v_splat_u32((uint32_t)block), v_splat_u32((uint32_t)(block >> 32)), threads, {0}};
    }
    v_philox_rounds(keys, blocks, SB_PHILOX_CHAINS);
#pragma GCC unroll 4
    for (int i = 0; i < SB_PHILOX_CHAINS; i++, at += SB_LANES) {
        v_store_u32(out->words[0] + at, blocks[i].c0);
        v_store_u32(out->words[1] + at, blocks[i].c1);
        v_store_u32(out->words[2] + at, v_mix(blocks[i].c2));
        v_store_u32(out->words[3] + at, v_mix(blocks[i].c3));
    }
}

void SB_HERE(sb_philox_threads)(uint64_t key, uint64_t block, uint32_t first_thread, size_t count,
                                sb_thread_words *out) {
    v_philox_keys keys;
    v_philox_schedule(key, &keys);
    for (size_t at = 0; at < count; at += (size_t)SB_PHILOX_CHAINS * SB_LANES) {
        make_blocks(&keys, block, first_thread, at, out);
    }
}
