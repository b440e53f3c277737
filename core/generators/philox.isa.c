#include "core/generators/philox.h"
#include "core/isa/vector.h"

/* Independent groups of counters in flight, to hide the multiplier's latency. */
#define CHAINS 2
#define STRIDE (CHAINS * SB_LANES)
_Static_assert(SB_QUAD_MULTIPLE % STRIDE == 0, "a batch of quads is whole strides");

/* c2 and c3 stay in the lane order of v_mix, which saves a shuffle after every multiply. */
typedef struct {
    vu32 c0, c1, c2, c3;
} counters;

typedef struct {
    vu32 k0[SB_PHILOX_ROUNDS], k1[SB_PHILOX_ROUNDS];
    vu32 stream_low, stream_high;
} schedule;

SB_INLINE counters one_round(counters c, vu32 k0, vu32 k1) {
    v_product p = v_multiply_wide(c.c0, SB_PHILOX_MULTIPLIER_0);
    v_product q = v_multiply_wide(c.c2, SB_PHILOX_MULTIPLIER_1);
    return (counters){q.high ^ (c.c1 ^ k0), q.low, p.high ^ (c.c3 ^ k1), p.low};
}

SB_INLINE void one_stride(const schedule *keys, v_pair low, v_pair high, uint32_t *words) {
    counters a = {low.first, high.first, keys->stream_low, keys->stream_high};
    counters b = {low.second, high.second, keys->stream_low, keys->stream_high};
#pragma GCC unroll 10
    for (int round = 0; round < SB_PHILOX_ROUNDS; round++) {
        a = one_round(a, keys->k0[round], keys->k1[round]);
        b = one_round(b, keys->k0[round], keys->k1[round]);
    }
    v_store_quads(words, a.c0, a.c1, v_mix(a.c2), v_mix(a.c3));
    v_store_quads(words + 4 * SB_LANES, b.c0, b.c1, v_mix(b.c2), v_mix(b.c3));
}

void SB_HERE(sb_philox_words)(uint64_t key, uint64_t stream, uint64_t base, const sb_quads *quads,
                              uint32_t *words) {
    schedule keys;
    for (uint32_t round = 0; round < SB_PHILOX_ROUNDS; round++) {
        keys.k0[round] = v_splat_u32((uint32_t)key + round * SB_PHILOX_KEY_STEP_0);
        keys.k1[round] = v_splat_u32((uint32_t)(key >> 32) + round * SB_PHILOX_KEY_STEP_1);
    }
    keys.stream_low = v_splat_u32((uint32_t)stream);
    keys.stream_high = v_splat_u32((uint32_t)(stream >> 32));

    size_t count = quads->count;
    uint64_t first = base + quads->first;
    /* With one high word throughout, the compiler hoists part of the first rounds. */
    if (!quads->list && first >> 32 == (first + count) >> 32) {
        vu32 high = v_splat_u32((uint32_t)(first >> 32));
        vu32 low = v_lane_numbers() + (uint32_t)first;
        for (size_t i = 0; i < count; i += STRIDE, low += STRIDE) {
            one_stride(&keys, (v_pair){low, low + SB_LANES}, (v_pair){high, high}, words + 4 * i);
        }
        return;
    }
    uint32_t low[SB_TILE / 4], high[SB_TILE / 4];
    for (size_t i = 0; i < count; i++) {
        uint64_t block = base + sb_quad_at(quads, i);
        low[i] = (uint32_t)block;
        high[i] = (uint32_t)(block >> 32);
    }
    for (size_t i = 0; i < count; i += STRIDE) {
        one_stride(&keys, (v_pair){v_load_u32(low + i), v_load_u32(low + i + SB_LANES)},
                   (v_pair){v_load_u32(high + i), v_load_u32(high + i + SB_LANES)}, words + 4 * i);
    }
}
