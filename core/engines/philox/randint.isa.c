/* randint: a fraction of 64 bits (96 for a range above 2^32) times the range, rounded down. */
#include "core/dtypes/encode.h"
#include "core/engines/philox/philox.h"
#include "core/isa/vector.h"

static void fill_wide_range(const sb_draw *draw, const sb_quads *quads, uint64_t *out) {
    SB_ALIGNED uint32_t words[3][SB_TILE];
    for (int plane = 0; plane < 3; plane++) {
        sb_plane_words(draw, plane, quads, words[plane]);
    }
    sb_uint128 range = (sb_uint128)(draw->high - draw->low);
    uint64_t low = (uint64_t)draw->low;
    size_t count = 4 * quads->count;
    for (size_t i = 0; i < count; i++) {
        uint64_t leading = (uint64_t)words[0][i] << 32 | words[1][i];
        out[i] = low + (uint64_t)((leading * range + (words[2][i] * range >> 32)) >> 64);
    }
}

/* Plane 1 can only add a carry, so it is made only if some element is close enough to one. */
static void scale_to_range(const sb_draw *draw, const sb_quads *quads, uint32_t range,
                           uint32_t *words) {
    size_t count = 4 * quads->count;
    SB_ALIGNED uint32_t remainders[SB_TILE], fine[SB_TILE];
    vu32 largest = {0};
    for (size_t i = 0; i < count; i += SB_LANES) {
        v_product product = v_multiply_wide(v_mix(v_load_u32(words + i)), range);
        v_store_u32(words + i, product.high);
        v_store_u32(remainders + i, product.low);
        largest = v_max_u32(largest, product.low);
    }
    if (!v_any(largest > -range)) {
        return;
    }
    sb_plane_words(draw, 1, quads, fine);
    for (size_t i = 0; i < count; i += SB_LANES) {
        vu32 added = v_multiply_wide(v_mix(v_load_u32(fine + i)), range).high;
        vi32 carries = v_load_u32(remainders + i) + added < added;
        v_store_u32(words + i, v_load_u32(words + i) - (vu32)carries);
    }
}

void SB_HERE(sb_randint)(const sb_draw *draw, const sb_quads *quads, void *out) {
    sb_int128 range = draw->high - draw->low;
    if (range > (sb_int128)1 << 32) {
        fill_wide_range(draw, quads, out);
        return;
    }
    /* Where they can, the words go straight to the output, and need no further pass. */
    SB_ALIGNED uint32_t tile[SB_TILE];
    uint32_t *words = draw->working->size == 4 ? out : tile;
    sb_plane_words(draw, 0, quads, words);
    if (range <= UINT32_MAX) {
        scale_to_range(draw, quads, (uint32_t)range, words);
    }
    if (words == tile || draw->low) {
        SB_HERE(sb_store_integers)
        (draw->working, (uint64_t)draw->low, words, 4 * quads->count, out);
    }
}
