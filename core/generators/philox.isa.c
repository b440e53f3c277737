#include "core/generators/philox_rounds.h"

#define STRIDE ((size_t)SB_PHILOX_CHAINS * SB_LANES)
_Static_assert(SB_QUAD_MULTIPLE % SB_LANES == 0, "a batch of quads is whole vectors");

/* The first two words of each counter: listed, or else rising from `first`. */
typedef struct {
    const uint32_t *low, *high;
    uint64_t first;
} block_numbers;

/* The lanes hold their blocks in the order of v_deal, so no word leaves its group of four lanes. */
SB_INLINE void store_blocks(uint32_t *words, v_philox_blocks c) {
    v_pair early = v_zip(c.c0, v_mix(c.c2)), late = v_zip(c.c1, v_mix(c.c3));
    v_pair first = v_zip(early.first, late.first), second = v_zip(early.second, late.second);
    v_store_u32(words, first.first);
    v_store_u32(words + SB_LANES, first.second);
    v_store_u32(words + 2 * SB_LANES, second.first);
    v_store_u32(words + 3 * SB_LANES, second.second);
}

SB_INLINE void one_stride(const v_philox_keys *keys, uint64_t stream, block_numbers numbers,
                          size_t at, int chains, uint32_t *words) {
    v_philox_blocks blocks[SB_PHILOX_CHAINS];
#pragma GCC unroll 4
    for (int chain = 0; chain < chains; chain++) {
        size_t i = at + (size_t)chain * SB_LANES;
        blocks[chain] = (v_philox_blocks){
            numbers.low ? v_deal(v_load_u32(numbers.low + i))
                        : v_deal(v_lane_numbers()) + (uint32_t)(numbers.first + i),
            numbers.low ? v_deal(v_load_u32(numbers.high + i))
                        : v_splat_u32((uint32_t)(numbers.first >> 32)),
            v_splat_u32((uint32_t)stream), v_splat_u32((uint32_t)(stream >> 32))};
    }
    v_philox_rounds(keys, blocks, chains);
#pragma GCC unroll 4
    for (int chain = 0; chain < chains; chain++) {
        store_blocks(words + 4 * (at + (size_t)chain * SB_LANES), blocks[chain]);
    }
}

/* What is left after the whole strides goes a vector at a time, so a small tensor costs little. */
SB_INLINE void make_blocks(uint64_t key, uint64_t stream, block_numbers numbers, size_t count,
                           uint32_t *words) {
    v_philox_keys keys;
    v_philox_schedule(key, &keys);
    size_t i = 0;
    for (; i + STRIDE <= count; i += STRIDE) {
        one_stride(&keys, stream, numbers, i, SB_PHILOX_CHAINS, words);
    }
    for (; STRIDE > SB_QUAD_MULTIPLE && i < count; i += SB_LANES) {
        one_stride(&keys, stream, numbers, i, 1, words);
    }
}

void SB_HERE(sb_philox_words)(uint64_t key, uint64_t stream, uint64_t base, const sb_quads *quads,
                              uint32_t *words) {
    size_t count = quads->count;
    uint64_t first = base + quads->first;
    const uint64_t *list = quads->list;
    /* With one high word throughout, the compiler hoists part of the first rounds. */
    if (!list && first >> 32 == (first + count) >> 32) {
        make_blocks(key, stream, (block_numbers){.first = first}, count, words);
        return;
    }
    SB_ALIGNED uint32_t low[SB_TILE / 4], high[SB_TILE / 4];
    if (list) {
#pragma omp simd
        for (size_t i = 0; i < count; i++) {
            low[i] = (uint32_t)(base + list[i]);
            high[i] = (uint32_t)((base + list[i]) >> 32);
        }
    } else {
        for (size_t i = 0; i < count; i++) {
            low[i] = (uint32_t)(first + i);
            high[i] = (uint32_t)((first + i) >> 32);
        }
    }
    make_blocks(key, stream, (block_numbers){.low = low, .high = high}, count, words);
}
