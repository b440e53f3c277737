#include "core/generators/threefry.h"
#include "core/isa/vector.h"

#define ROUNDS 20
#define KEY_PARITY 0x1BD11BDAU

/* Each round waits for the one before, so several vectors of counters go through side by side. */
#define CHAINS 4
#define STRIDE ((size_t)CHAINS * SB_LANES)
_Static_assert(4 * SB_QUAD_MULTIPLE % STRIDE == 0, "a batch of quads is whole strides");
_Static_assert(SB_LANES == 4 || SB_LANES == 8, "a vector holds one or two quads");

SB_INLINE void encrypt(uint64_t key, v_pair *words, int chains) {
    static const int turns[2][4] = {{13, 15, 26, 6}, {17, 29, 16, 24}};
    uint32_t upper = (uint32_t)(key >> 32), lower = (uint32_t)key;
    uint32_t schedule[3] = {upper, lower, upper ^ lower ^ KEY_PARITY};
#pragma GCC unroll 21
    for (uint32_t round = 0; round <= ROUNDS; round++) {
        uint32_t group = round / 4;
        int turn = turns[group % 2][round % 4];
#pragma GCC unroll 4
        for (v_pair *w = words; w < words + chains; w++) {
            if (round % 4 == 0) {
                w->first += schedule[group % 3];
                w->second += schedule[(group + 1) % 3] + group;
            }
            if (round < ROUNDS) {
                w->first += w->second;
                w->second = (w->second << turn | w->second >> (32 - turn)) ^ w->first;
            }
        }
    }
}

SB_INLINE v_pair split(uint64_t counter) {
    return (v_pair){v_splat_u32((uint32_t)(counter >> 32)), v_splat_u32((uint32_t)counter)};
}

SB_INLINE void one_stride(uint64_t key, const sb_quads *quads, size_t element, v_pair *words) {
    vi32 in_early_quad = (vi32)v_lane_numbers() < 4;
#pragma GCC unroll 4
    for (size_t chain = 0; chain < CHAINS; chain++, element += SB_LANES) {
        v_pair early = split(4 * sb_quad_at(quads, element / 4));
        v_pair late = split(4 * sb_quad_at(quads, (element + SB_LANES - 1) / 4));
        words[chain].first = v_select_u32(in_early_quad, early.first, late.first);
        words[chain].second =
            v_select_u32(in_early_quad, early.second, late.second) | (v_lane_numbers() & 3);
    }
    encrypt(key, words, CHAINS);
}

uint64_t SB_HERE(sb_threefry)(uint64_t key, uint64_t counter) {
    v_pair words = split(counter);
    encrypt(key, &words, 1);
    return (uint64_t)words.first[0] << 32 | words.second[0];
}

void SB_HERE(sb_threefry_64)(uint64_t key, const sb_quads *quads, uint64_t *results) {
    for (size_t i = 0; i < 4 * quads->count; i += STRIDE) {
        v_pair words[CHAINS];
        one_stride(key, quads, i, words);
        for (size_t j = 0; j < STRIDE; j += SB_LANES_64) {
            const v_pair *w = &words[j / SB_LANES];
            size_t byte = j % SB_LANES * sizeof(uint32_t);
            v_store_u64(results + i + j, v_load_u32_as_u64((const char *)&w->first + byte) << 32 |
                                             v_load_u32_as_u64((const char *)&w->second + byte));
        }
    }
}

void SB_HERE(sb_threefry_32)(uint64_t key, const sb_quads *quads, uint32_t *results) {
    for (size_t i = 0; i < 4 * quads->count; i += STRIDE) {
        v_pair words[CHAINS];
        one_stride(key, quads, i, words);
#pragma GCC unroll 4
        for (size_t chain = 0; chain < CHAINS; chain++) {
            v_store_u32(results + i + chain * SB_LANES, words[chain].first ^ words[chain].second);
        }
    }
}
