#include "core/generators/threefry.h"
#include "core/isa/vector.h"

#define ROUNDS 20
#define KEY_PARITY 0x1BD11BDAU

/* Each round waits for the one before, so several vectors of counters go through side by side. */
#define CHAINS 4
#define STRIDE ((size_t)CHAINS * SB_LANES)
_Static_assert(4 * SB_QUAD_MULTIPLE % STRIDE == 0, "a batch of quads is whole strides");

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
                w->second = v_rotate_left(w->second, turn) ^ w->first;
            }
        }
    }
}

uint64_t SB_HERE(sb_threefry)(uint64_t key, uint64_t counter) {
    v_pair words = {v_splat_u32((uint32_t)(counter >> 32)), v_splat_u32((uint32_t)counter)};
    encrypt(key, &words, 1);
    return (uint64_t)words.first[0] << 32 | words.second[0];
}

#define EACH_CHAIN(chain)                                                                          \
    _Pragma("GCC unroll 4") for (size_t chain = 0; (chain) < CHAINS; (chain)++)

void SB_HERE(sb_threefry_pairs)(uint64_t key, size_t count, uint32_t *firsts, uint32_t *seconds) {
    for (size_t i = 0; i < count; i += STRIDE) {
        v_pair words[CHAINS];
        EACH_CHAIN(chain) {
            size_t at = i + chain * SB_LANES;
            words[chain] = (v_pair){v_load_u32(firsts + at), v_load_u32(seconds + at)};
        }
        encrypt(key, words, CHAINS);
        EACH_CHAIN(chain) {
            v_store_u32(firsts + i + chain * SB_LANES, words[chain].first);
            v_store_u32(seconds + i + chain * SB_LANES, words[chain].second);
        }
    }
}

typedef uint32_t quad_words __attribute__((vector_size(16)));

static void encrypt_quads(uint64_t key, const sb_quads *quads, uint32_t *firsts,
                          uint32_t *seconds) {
    sb_quads own = *quads;
    for (size_t i = 0; i < own.count; i++) {
        uint64_t counter = 4 * sb_quad_at(&own, i);
        quad_words high = (quad_words){0} + (uint32_t)(counter >> 32);
        quad_words low = (quad_words){0, 1, 2, 3} + (uint32_t)counter;
        memcpy(firsts + 4 * i, &high, sizeof high);
        memcpy(seconds + 4 * i, &low, sizeof low);
    }
    SB_HERE(sb_threefry_pairs)(key, 4 * own.count, firsts, seconds);
}

void SB_HERE(sb_threefry_64)(uint64_t key, const sb_quads *quads, uint64_t *results) {
    SB_ALIGNED uint32_t firsts[SB_TILE], seconds[SB_TILE];
    size_t count = 4 * quads->count;
    encrypt_quads(key, quads, firsts, seconds);
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        v_store_u64(results + i,
                    v_load_u32_as_u64(firsts + i) << 32 | v_load_u32_as_u64(seconds + i));
    }
}

void SB_HERE(sb_threefry_32)(uint64_t key, const sb_quads *quads, uint32_t *results) {
    size_t count = 4 * quads->count;
    uint64_t first = 4 * quads->first;
    if (quads->list || first >> 32 != (first + count) >> 32) {
        SB_ALIGNED uint32_t seconds[SB_TILE];
        encrypt_quads(key, quads, results, seconds);
        for (size_t i = 0; i < count; i += SB_LANES) {
            v_store_u32(results + i, v_load_u32(results + i) ^ v_load_u32(seconds + i));
        }
        return;
    }
    vu32 high = v_splat_u32((uint32_t)(first >> 32)), low = v_lane_numbers() + (uint32_t)first;
    for (size_t i = 0; i < count; i += STRIDE) {
        v_pair words[CHAINS];
        EACH_CHAIN(chain) {
            words[chain] = (v_pair){high, low};
            low += SB_LANES;
        }
        encrypt(key, words, CHAINS);
        EACH_CHAIN(chain) {
            v_store_u32(results + i + chain * SB_LANES, words[chain].first ^ words[chain].second);
        }
    }
}
