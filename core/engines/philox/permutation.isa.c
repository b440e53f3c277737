/* permutation. Up to 1024 elements it is a Fisher-Yates shuffle, since a cipher on so few bits
 * would not be uniform. Above that it is a Feistel network on the next power of two, applied again
 * until the result is below n, so any element can be computed alone. */
#include "core/dtypes/encode.h"
#include "core/engines/philox/philox.h"
#include "core/isa/vector.h"

#define LARGEST_SHUFFLE 1024
#define ROUNDS 12
_Static_assert(LARGEST_SHUFFLE <= SB_TILE, "a shuffle's words fit one tile");

static void shuffle(const sb_draw *draw, uint32_t *order) {
    const size_t batch = (size_t)4 * SB_QUAD_MULTIPLE;
    sb_quads quads = {.count = (draw->count + batch - 1) / batch * SB_QUAD_MULTIPLE};
    SB_ALIGNED uint32_t coarse[SB_TILE], fine[SB_TILE];
    sb_plane_words(draw, 0, &quads, coarse);
    sb_plane_words(draw, 1, &quads, fine);
    for (uint32_t i = 0; i < draw->count; i++) {
        uint64_t fraction = (uint64_t)coarse[i] << 32 | fine[i];
        size_t j = (size_t)((sb_uint128)fraction * (i + 1) >> 64);
        order[i] = i;
        order[i] = order[j];
        order[j] = i;
    }
}

static void feistel_round(uint32_t *changed, int bits, const uint32_t *other, uint32_t key,
                          size_t count) {
    for (size_t i = 0; i < count; i += SB_LANES) {
        vu32 hash = (v_load_u32(other + i) ^ key) * SB_PHILOX_MULTIPLIER_0;
        hash = (hash ^ hash >> 15) * SB_PHILOX_MULTIPLIER_1;
        v_store_u32(changed + i,
                    (v_load_u32(changed + i) + (hash >> (32 - bits))) & ((1U << bits) - 1));
    }
}

static void encipher(const sb_draw *draw, uint64_t first, size_t count, uint64_t *values) {
    uint32_t keys[ROUNDS];
    for (size_t block = 0; block < ROUNDS / 4; block++) {
        sb_philox_block(draw->seed, draw->seed2, SB_PLANE(2 + block) + (draw->count - 1),
                        keys + 4 * block);
    }
    int bits = 64 - __builtin_clzll(draw->count - 1);
    int high_bits = bits / 2, low_bits = bits - high_bits;
    SB_ALIGNED uint32_t high[SB_TILE + SB_LANES], low[SB_TILE + SB_LANES];
    uint16_t place[SB_TILE];
    for (size_t i = 0; i < count; i++) {
        high[i] = (uint32_t)((first + i) >> low_bits);
        low[i] = (uint32_t)(first + i) & ((1U << low_bits) - 1);
        place[i] = (uint16_t)i;
    }
    v_store_u32(high + count, v_splat_u32(0));
    v_store_u32(low + count, v_splat_u32(0));
    uint64_t n = draw->count;
    for (size_t open = count; open;) {
        for (int round = 0; round < ROUNDS; round += 2) {
            feistel_round(high, high_bits, low, keys[round], open);
            feistel_round(low, low_bits, high, keys[round + 1], open);
        }
        size_t still_open = 0;
        for (size_t i = 0; i < open; i++) {
            uint64_t value = (uint64_t)high[i] << low_bits | low[i];
            values[place[i]] = value;
            high[still_open] = high[i];
            low[still_open] = low[i];
            place[still_open] = place[i];
            still_open += value >= n;
        }
        open = still_open;
    }
}

void SB_HERE(sb_permutation)(const sb_draw *draw, uint64_t first, size_t count, void *out) {
    SB_ALIGNED uint32_t narrow[SB_TILE];
    if (draw->count <= LARGEST_SHUFFLE) {
        shuffle(draw, narrow);
        SB_HERE(sb_store_integers)(draw->working, 0, narrow + first, count, out);
    } else if (draw->working->size == 8) {
        encipher(draw, first, count, out);
    } else {
        uint64_t wide[SB_TILE];
        encipher(draw, first, count, wide);
        for (size_t i = 0; i < count; i++) {
            narrow[i] = (uint32_t)wide[i];
        }
        SB_HERE(sb_store_integers)(draw->working, 0, narrow, count, out);
    }
}
