/* randint and permutation of both NumPy engines.
 *
 * An integer comes from a candidate of the dtype's width (one bit for bool; 32 for a 64-bit type
 * whose range allows it), by Lemire's method or by masking. Both may reject it. A pass draws only
 * as many candidates as values are missing, so it never draws too many. */
#include "core/dtypes/encode.h"
#include "core/engines/numpy/numpy.h"

#include <string.h>

typedef struct {
    unsigned bits;     /* of a candidate */
    uint64_t largest;  /* high - 1 - low */
    uint64_t mask;     /* the fewest low bits that hold `largest` */
    uint64_t rejected; /* 2^bits modulo the range: Lemire's method rejects remainders below it */
} randint_params;

/* Narrow candidates are cut from a word, low bits first. What a draw leaves of it is dropped. */
typedef struct {
    uint32_t word;
    unsigned candidates;
} leftover;

static uint64_t mask_for(uint64_t largest) {
    return largest ? UINT64_MAX >> __builtin_clzll(largest) : 0;
}

void sb_numpy_plan_integers(sb_draw *draw, sb_uint128 range, unsigned bits) {
    uint64_t largest = (uint64_t)(range - 1);
    if (largest <= UINT32_MAX) {
        bits = SB_MIN(bits, 32);
    }
    *SB_PARAMS(randint_params, draw) = (randint_params){
        bits, largest, mask_for(largest), (uint64_t)(((sb_uint128)1 << bits) % range)};
}

bool sb_numpy_randint_prepare(sb_draw *draw, sb_error *error) {
    (void)error;
    unsigned bits = draw->dtype->id == SB_BOOL ? 1 : 8 * (unsigned)draw->dtype->size;
    sb_numpy_plan_integers(draw, (sb_uint128)(draw->high - draw->low), bits);
    return true;
}

bool sb_numpy_randint_jumps(const sb_draw *draw) {
    return SB_PARAMS(const randint_params, draw)->rejected == 0;
}

static size_t take_leftover(leftover *left, unsigned bits, size_t count, uint32_t *candidates) {
    count = SB_MIN(count, left->candidates);
    for (size_t i = 0; i < count; i++) {
        candidates[i] = left->word & ((1U << bits) - 1);
        left->word >>= bits;
        left->candidates--;
    }
    return count;
}

/* Inlined for each width, so that the inner loop unrolls. */
static inline void cut_words(const uint32_t *words, size_t count, unsigned bits, uint32_t *out) {
    for (size_t i = 0; i < count; i++) {
        uint32_t word = words[i];
#pragma GCC unroll 32
        for (unsigned shift = 0; shift < 32; shift += bits) {
            *out++ = word >> shift & ((1U << bits) - 1);
        }
    }
}

static void draw_candidates(sb_walk *walk, unsigned bits, size_t count, uint32_t *candidates) {
    const sb_numpy_source *source = sb_numpy_source_of(walk);
    if (bits == 32) {
        source->words32(walk->generator, count, candidates);
        return;
    }
    leftover *left = SB_VIEW(leftover, walk->local);
    size_t done = take_leftover(left, bits, count, candidates);
    unsigned per_word = 32 / bits;
    size_t whole = (count - done) / per_word, rest = (count - done) % per_word;
    uint32_t words[SB_TILE / 2];
    source->words32(walk->generator, whole + (rest > 0), words);
    if (bits == 16) {
        cut_words(words, whole, 16, candidates + done);
    } else if (bits == 8) {
        cut_words(words, whole, 8, candidates + done);
    } else {
        cut_words(words, whole, 1, candidates + done);
    }
    if (rest > 0) {
        *left = (leftover){words[whole], per_word};
        take_leftover(left, bits, rest, candidates + count - rest);
    }
}

/* These turn candidates into offsets from `low`, in place, and return how many they kept. */
static size_t keep_narrow(randint_params rule, bool masks, size_t count, uint32_t *values) {
    size_t kept = 0;
    if (rule.largest + 1 == (uint64_t)1 << rule.bits) {
        return count;
    }
    if (masks) {
        for (size_t i = 0; i < count; i++) {
            uint32_t offset = values[i] & (uint32_t)rule.mask;
            values[kept] = offset;
            kept += offset <= rule.largest;
        }
        return kept;
    }
    uint64_t remainder_mask = ((uint64_t)1 << rule.bits) - 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t product = values[i] * (rule.largest + 1);
        values[kept] = (uint32_t)(product >> rule.bits);
        kept += (product & remainder_mask) >= rule.rejected;
    }
    return kept;
}

static size_t keep_wide(randint_params rule, bool masks, size_t count, uint64_t *values) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        sb_uint128 product = (sb_uint128)values[i] * rule.largest + values[i];
        uint64_t offset = masks ? values[i] & rule.mask : (uint64_t)(product >> 64);
        values[kept] = offset;
        kept += masks ? offset <= rule.largest : (uint64_t)product >= rule.rejected;
    }
    return kept;
}

void sb_numpy_draw_integers(sb_walk *walk, const sb_dtype *dtype, uint64_t low, size_t count,
                            void *out) {
    const sb_numpy_source *source = sb_numpy_source_of(walk);
    randint_params rule = *SB_PARAMS(const randint_params, walk->draw);
    if (rule.bits == 64) {
        uint64_t *values = out;
        for (size_t done = 0; done < count;) {
            source->words64(walk->generator, count - done, values + done);
            done += keep_wide(rule, source->masks_integers, count - done, values + done);
        }
        for (size_t i = 0; i < count; i++) {
            values[i] += low;
        }
        return;
    }
    uint32_t offsets[SB_TILE];
    memset(offsets, 0, count * sizeof *offsets);
    /* A range of one draws nothing. */
    for (size_t done = 0; done < count && rule.largest > 0;) {
        draw_candidates(walk, rule.bits, count - done, offsets + done);
        done += keep_narrow(rule, source->masks_integers, count - done, offsets + done);
    }
    SB_KERNEL(sb_store_integers)(dtype, low, offsets, count, out);
}

void sb_numpy_randint_next(sb_walk *walk, size_t count, void *out) {
    sb_numpy_draw_integers(walk, walk->draw->dtype, (uint64_t)walk->draw->low, count, out);
}

uint64_t sb_numpy_randint_skip(sb_walk *walk, uint64_t count) {
    const randint_params *rule = SB_PARAMS(const randint_params, walk->draw);
    if (rule->largest == 0) {
        return count;
    }
    unsigned word_bits = SB_MAX(rule->bits, 32), per_word = word_bits / rule->bits;
    uint64_t dropped[SB_TILE];
    if (!sb_numpy_randint_jumps(walk->draw) || count <= SB_TILE) {
        count = SB_MIN(count, SB_TILE);
        sb_numpy_draw_integers(walk, &sb_dtypes[SB_UINT64], 0, count, dropped);
        return count;
    }
    leftover *left = SB_VIEW(leftover, walk->local);
    uint64_t fresh = count - left->candidates;
    left->candidates = 0;
    sb_numpy_source_of(walk)->skip(walk->generator, word_bits, fresh / per_word);
    sb_numpy_draw_integers(walk, &sb_dtypes[SB_UINT64], 0, fresh % per_word, dropped);
    return count;
}

/* From the last position down, each swaps with itself or an earlier one. Both engines mask. */
static bool choose_swaps(sb_walk *walk, uint64_t done, sb_swaps *swaps) {
    uint32_t position = (uint32_t)(sb_draw_held(walk->draw) - 1 - done), words[SB_TILE];
    size_t count = SB_MIN(position, SB_TILE), kept = 0;
    sb_numpy_source_of(walk)->words32(walk->generator, count, words);
    swaps->first = position;
    swaps->downwards = true;
    for (size_t i = 0; i < count;) {
        uint32_t mask = (uint32_t)mask_for(position);
        for (; i < count && position > mask / 2; i++) {
            uint32_t partner = words[i] & mask, accepted = partner <= position;
            swaps->partners[kept] = partner;
            kept += accepted;
            position -= accepted;
        }
    }
    swaps->count = kept;
    return position == 0;
}

bool sb_numpy_permutation_build(sb_walk *walk) {
    return sb_shuffle_build(walk, choose_swaps);
}
