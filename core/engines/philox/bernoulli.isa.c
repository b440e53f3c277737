/* bernoulli: 1 where a 64-bit number lies below floor(p * 2^64). Its high word decides unless it
 * ties, so plane 1 is hardly ever made. */
#include "core/engines/philox/philox.h"
#include "core/isa/vector.h"

static bool wins_tie(const sb_draw *draw, uint64_t quad, size_t lane, uint64_t threshold) {
    uint32_t low_words[4];
    sb_philox_block(draw->seed, draw->seed2, SB_PLANE(1) + quad, low_words);
    return low_words[lane] < (uint32_t)threshold;
}

static bool is_one(const sb_draw *draw, uint64_t quad, size_t lane, uint32_t word, double p) {
    double scaled = p * 0x1p32;
    if (__builtin_expect((double)word == (double)(int64_t)scaled, 0)) {
        return wins_tie(draw, quad, lane, (uint64_t)(p * 0x1p64));
    }
    return word < scaled;
}

static void decide_one_by_one(const sb_draw *draw, const sb_quads *quads, const uint32_t *words,
                              uint32_t *ones) {
    const float *narrow = draw->x && draw->x_dtype->id == SB_FLOAT32 ? draw->x : NULL;
    const double *wide = draw->x;
    for (size_t i = 0; i < 4 * quads->count; i++) {
        uint64_t quad = sb_quad_at(quads, i / 4);
        uint64_t index = SB_MIN(4 * quad + i % 4, draw->count - 1);
        double p = narrow ? narrow[index] : wide ? wide[index] : draw->attr[SB_P];
        ones[i] = -(uint32_t)is_one(draw, quad, i % 4, words[i], p);
    }
}

/* Returns false if some word ties. */
static bool decide_by_high_word(double p, const uint32_t *words, size_t count, uint32_t *ones) {
    if (p == 1) {
        memset(ones, 0xFF, count * sizeof *ones);
        return true;
    }
    uint32_t threshold = (uint32_t)(p * 0x1p32);
    vi32 tied = {0};
    for (size_t i = 0; i < count; i += SB_LANES) {
        vu32 word = v_load_u32(words + i);
        tied |= word == threshold;
        v_store_i32(ones + i, word < threshold);
    }
    return !v_mask_bits(tied);
}

void SB_HERE(sb_bernoulli)(const sb_draw *draw, const sb_quads *quads, void *out) {
    size_t count = 4 * quads->count;
    SB_ALIGNED uint32_t words[SB_TILE], ones[SB_TILE];
    sb_plane_words(draw, 0, quads, words);
    if (draw->x || !decide_by_high_word(draw->attr[SB_P], words, count, ones)) {
        decide_one_by_one(draw, quads, words, ones);
    }
    uint64_t one = *SB_PARAMS(const uint64_t, draw);
    size_t size = draw->dtype->size;
    for (size_t i = 0; size == 8 && i < count; i += SB_LANES_64) {
        vu64 half = v_load_u32_as_u64(ones + i);
        v_store_u64((uint64_t *)out + i, (half << 32 | half) & one);
    }
    for (size_t i = 0; size < 8 && i < count; i += SB_LANES) {
        vu32 element = v_load_u32(ones + i) & (uint32_t)one;
        if (size == 4) {
            v_store_u32((uint32_t *)out + i, element);
        } else if (size == 2) {
            v_store_low16((uint16_t *)out + i, element);
        } else {
            v_store_low8((uint8_t *)out + i, element);
        }
    }
}
