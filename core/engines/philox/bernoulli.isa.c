/* bernoulli: 1 where a 64-bit number lies below floor(p * 2^64). Its high word decides unless it
 * ties, so plane 1 is hardly ever made. */
#include "core/engines/philox/philox.h"
#include "core/isa/vector.h"

/* dropout_mask's p is the probability of a 0. */
static double probability_of(const sb_draw *draw) {
    return draw->op->id == SB_OP_DROPOUT_MASK ? 1 - draw->attr[SB_P] : draw->attr[SB_P];
}

static bool wins_tie(const sb_draw *draw, uint64_t quad, size_t lane, uint64_t threshold) {
    uint32_t low_words[4];
    sb_plane_block(draw, 1, quad, low_words);
    return low_words[lane] < (uint32_t)threshold;
}

static bool is_one(const sb_draw *draw, uint64_t quad, size_t lane, uint32_t word, double p) {
    double scaled = p * 0x1p32;
    if (__builtin_expect((double)word == (double)(int64_t)scaled, 0)) {
        return wins_tie(draw, quad, lane, (uint64_t)(p * 0x1p64));
    }
    return word < scaled;
}

/* Each word becomes a mask. */
static void decide_one_by_one(const sb_draw *draw, const sb_quads *quads, uint32_t *words) {
    const float *narrow = draw->x && draw->x_dtype->id == SB_FLOAT32 ? draw->x : NULL;
    const double *wide = draw->x;
    for (size_t i = 0; i < 4 * quads->count; i++) {
        uint64_t quad = sb_quad_at(quads, i / 4);
        uint64_t index = SB_MIN(4 * quad + i % 4, draw->count - 1);
        double p = narrow ? narrow[index] : wide ? wide[index] : probability_of(draw);
        words[i] = -(uint32_t)is_one(draw, quad, i % 4, words[i], p);
    }
}

/* Writes SB_LANES elements of `size` bytes from masks: the bytes of `one`, or zeros. */
SB_INLINE void store_ones(char *out, size_t size, vi32 mask, uint64_t one) {
    vu32 narrow = (vu32)mask & (uint32_t)one;
    if (size == 8) {
        SB_ALIGNED uint32_t masks[SB_LANES];
        v_store_i32(masks, mask);
#pragma GCC unroll 2
        for (size_t i = 0; i < SB_LANES; i += SB_LANES_64) {
            vu64 half = v_load_u32_as_u64(masks + i);
            v_store_u64(out + 8 * i, (half << 32 | half) & one);
        }
    } else if (size == 4) {
        v_store_u32(out, narrow);
    } else if (size == 2) {
        v_store_low16(out, narrow);
    } else {
        v_store_low8(out, narrow);
    }
}

/* Returns false if some word ties. */
SB_INLINE bool decide_by_high_word(double p, const uint32_t *words, size_t count, size_t size,
                                   uint64_t one, char *out) {
    uint32_t threshold = (uint32_t)(p * 0x1p32);
    vu32 nearest = v_splat_u32(1);
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i += SB_LANES) {
        vu32 word = v_load_u32(words + i);
        nearest = v_min_u32(nearest, word ^ threshold);
        store_ones(out + i * size, size, word < threshold, one);
    }
    return !v_any(nearest == 0);
}

SB_INLINE void fill(const sb_draw *draw, const sb_quads *quads, size_t size, char *out) {
    size_t count = 4 * quads->count;
    uint64_t one = *SB_PARAMS(const uint64_t, draw);
    double p = probability_of(draw);
    SB_ALIGNED uint32_t words[SB_TILE];
    sb_plane_words(draw, 0, quads, words);
    if (!draw->x && p < 1 && decide_by_high_word(p, words, count, size, one, out)) {
        return;
    }
    if (!draw->x && p == 1) {
        memset(words, 0xFF, count * sizeof *words);
    } else {
        decide_one_by_one(draw, quads, words);
    }
    for (size_t i = 0; i < count; i += SB_LANES) {
        store_ones(out + i * size, size, v_load_i32(words + i), one);
    }
}

void SB_HERE(sb_bernoulli)(const sb_draw *draw, const sb_quads *quads, void *out) {
    switch (draw->dtype->size) {
    case 8:
        fill(draw, quads, 8, out);
        break;
    case 4:
        fill(draw, quads, 4, out);
        break;
    case 2:
        fill(draw, quads, 2, out);
        break;
    default:
        fill(draw, quads, 1, out);
    }
}
