/* permutation. Up to 1024 elements it is a Fisher-Yates shuffle, since a cipher on so few bits
 * would not be uniform. Above that it is a Feistel network on the next power of two, applied again
 * until the result is below n, so any element can be computed alone. */
#include "core/dtypes/encode.h"
#include "core/engines/philox/philox.h"
#include "core/generators/philox.h"
#include "core/isa/vector.h"

#define ROUNDS 12
_Static_assert(SB_LARGEST_SHUFFLE <= SB_TILE, "a shuffle's words fit one tile");

static void shuffle(const sb_draw *draw, uint32_t *order) {
    sb_quads quads = sb_quads_over(0, draw->count);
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

/* A number's two halves lie in two arrays, which have room for a vector more. */
typedef struct {
    SB_ALIGNED uint32_t high[SB_TILE + SB_LANES], low[SB_TILE + SB_LANES];
} halves;

typedef struct {
    uint32_t keys[ROUNDS];
    int high_bits, low_bits;
    uint64_t largest;
} network;

static void feistel_round(uint32_t *changed, int bits, const uint32_t *other, uint32_t key,
                          size_t count) {
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i += SB_LANES) {
        vu32 hash = (v_load_u32(other + i) ^ key) * SB_PHILOX_MULTIPLIER_0;
        hash = (hash ^ hash >> 15) * SB_PHILOX_MULTIPLIER_1;
        v_store_u32(changed + i,
                    (v_load_u32(changed + i) + (hash >> (32 - bits))) & ((1U << bits) - 1));
    }
}

static void apply(const network *net, halves *numbers, size_t count) {
    for (int round = 0; round < ROUNDS; round += 2) {
        feistel_round(numbers->high, net->high_bits, numbers->low, net->keys[round], count);
        feistel_round(numbers->low, net->low_bits, numbers->high, net->keys[round + 1], count);
    }
}

/* Packs the numbers that are still too large into `open`, which may be `numbers`, and their places
 * with them. Returns how many there are. */
static size_t keep_open(const network *net, const halves *numbers, size_t count, halves *open,
                        uint32_t *places) {
    int32_t most_high = (int32_t)(net->largest >> net->low_bits);
    int32_t most_low = (int32_t)(net->largest & ((1U << net->low_bits) - 1));
    size_t kept = 0;
    for (size_t i = 0; i < count; i += SB_LANES) {
        vi32 high = v_load_i32(numbers->high + i), low = v_load_i32(numbers->low + i);
        vi32 too_large = ((high > most_high) | ((high == most_high) & (low > most_low))) &
                         ((vi32)v_lane_numbers() < (int32_t)(count - i));
        v_store_chosen(open->high + kept, too_large, (vu32)high);
        v_store_chosen(open->low + kept, too_large, (vu32)low);
        kept += v_store_chosen(places + kept, too_large, v_load_u32(places + i));
    }
    return kept;
}

static void encipher(const sb_draw *draw, uint64_t first, size_t count, void *out) {
    int bits = 64 - __builtin_clzll(draw->count - 1), low_bits = bits - bits / 2;
    network net = {.high_bits = bits / 2, .low_bits = low_bits, .largest = draw->count - 1};
    for (size_t block = 0; block < ROUNDS / 4; block++) {
        sb_plane_block(draw, 2 + (int)block, net.largest, net.keys + 4 * block);
    }
    halves results, open;
    SB_ALIGNED uint32_t places[SB_TILE + SB_LANES];
    uint32_t low_mask = (1U << low_bits) - 1;
    for (size_t i = 0; i < count; i += SB_LANES) {
        vu32 place = v_lane_numbers() + (uint32_t)i, low = place + ((uint32_t)first & low_mask);
        v_store_u32(results.high + i, (low >> low_bits) + (uint32_t)(first >> low_bits));
        v_store_u32(results.low + i, low & low_mask);
        v_store_u32(places + i, place);
    }
    apply(&net, &results, count);
    for (size_t left = keep_open(&net, &results, count, &open, places); left;
         left = keep_open(&net, &open, left, &open, places)) {
        apply(&net, &open, left);
        for (size_t i = 0; i < left; i++) {
            results.high[places[i]] = open.high[i];
            results.low[places[i]] = open.low[i];
        }
    }
    if (bits > 32) {
        for (size_t i = 0; i < count; i++) {
            ((uint64_t *)out)[i] = (uint64_t)results.high[i] << low_bits | results.low[i];
        }
        return;
    }
    for (size_t i = 0; i < count; i += SB_LANES) {
        v_store_u32(places + i,
                    v_load_u32(results.high + i) << low_bits | v_load_u32(results.low + i));
    }
    SB_HERE(sb_store_integers)(draw->working, 0, places, count, out);
}

void SB_HERE(sb_permutation)(const sb_draw *draw, uint64_t first, size_t count, void *out) {
    if (draw->count > SB_LARGEST_SHUFFLE) {
        encipher(draw, first, count, out);
        return;
    }
    SB_ALIGNED uint32_t order[SB_TILE];
    shuffle(draw, order);
    SB_HERE(sb_store_integers)(draw->working, 0, order + first, count, out);
}
