/* torch.randint, Tensor.random_ and torch.randperm. Integers are remainders, never rejected. */
#include "core/distributions/pytorch.h"
#include "core/distributions/remainder.h"
#include "core/distributions/shuffle.h"
#include "core/engines/torch/torch.h"

/* From this size on, a permutation takes two words for a swap. */
#define WIDE_PERMUTATION (UINT32_MAX / 20)
#define ONE_WORD ((uint64_t)1 << 32)

bool sb_torch_randint_prepare(sb_draw *draw, sb_error *error) {
    SB_PARAMS(sb_torch_pace, draw)->words = sb_pytorch_takes_two_words(draw) ? 2 : 1;
    return sb_pytorch_check_randint(draw, error);
}

static uint64_t joined(const uint32_t *pair) {
    return (uint64_t)pair[0] << 32 | pair[1];
}

void sb_torch_randint_next(sb_walk *walk, size_t count, void *out) {
    const sb_draw *draw = walk->draw;
    sb_torch_generator *generator = walk->generator;
    uint64_t low = (uint64_t)draw->low, range = (uint64_t)(draw->high - draw->low);
    uint32_t words[2 * SB_TILE];
    unsigned pace = SB_PARAMS(const sb_torch_pace, draw)->words;
    SB_KERNEL(sb_mt19937_words)(&generator->mt, count * pace, words);
    if (pace == 1) {
        sb_divisor divisor = sb_divisor_of(SB_MIN(range, ONE_WORD));
        for (size_t i = 0; i < count; i++) {
            words[i] = sb_remainder(words[i], divisor);
        }
    } else if (draw->working->size < sizeof(uint64_t)) {
        for (size_t i = 0; i < count; i++) {
            words[i] = (uint32_t)(joined(words + 2 * i) % range);
        }
    } else {
        /* A range of 2^64 has wrapped to 0. PyTorch then gives the words as they are. */
        for (size_t i = 0; i < count; i++) {
            uint64_t pair = joined(words + 2 * i);
            ((uint64_t *)out)[i] = range ? low + pair % range : pair;
        }
        return;
    }
    SB_KERNEL(sb_store_integers)(draw->working, low, words, count, out);
}

/* Position i swaps with itself or a later one; in a wide permutation, itself or an earlier one. */
static bool choose_swaps(sb_walk *walk, uint64_t done, sb_swaps *swaps) {
    sb_torch_generator *generator = walk->generator;
    uint64_t size = walk->draw->count;
    bool wide = size >= WIDE_PERMUTATION;
    uint64_t left = (wide ? size : size - 1) - done;
    swaps->first = done;
    swaps->downwards = false;
    swaps->count = SB_MIN(left, SB_TILE);
    uint32_t words[2 * SB_TILE];
    SB_KERNEL(sb_mt19937_words)(&generator->mt, swaps->count * (wide ? 2 : 1), words);
    for (size_t k = 0; k < swaps->count; k++) {
        uint64_t i = done + k;
        swaps->partners[k] = (uint32_t)(wide ? joined(words + 2 * k) % (i + 1)
                                             : i + words[k] % (uint32_t)(size - i));
    }
    return swaps->count == left;
}

bool sb_torch_permutation_build(sb_walk *walk) {
    return sb_shuffle_build(walk, choose_swaps);
}
