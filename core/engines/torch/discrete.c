/* torch.bernoulli, torch.randint and torch.randperm. Integers are remainders, never rejected. */
#include "core/distributions/shuffle.h"
#include "core/dtypes/encode.h"
#include "core/engines/torch/torch.h"

/* From these sizes on, PyTorch takes two words for an integer. */
#define WIDE_RANGE ((uint64_t)1 << 28)
#define WIDE_PERMUTATION (UINT32_MAX / 20)

typedef struct {
    sb_torch_pace pace;
    const sb_dtype *p_dtype;
    double p;
} bernoulli_params;

/* A scalar p stands for a tensor of that value, in the result's type if that is a float type. */
bool sb_torch_bernoulli_prepare(sb_draw *draw, sb_error *error) {
    (void)error;
    const sb_dtype *p_dtype = draw->x ? draw->x_dtype : draw->dtype;
    if (p_dtype->kind != SB_KIND_FLOAT) {
        p_dtype = &sb_dtypes[SB_FLOAT32];
    }
    *SB_PARAMS(bernoulli_params, draw) = (bernoulli_params){
        {sb_torch_unit_words(p_dtype)}, p_dtype, sb_dtype_round(p_dtype, draw->attr[SB_P])};
    return true;
}

static void draw_flags(sb_walk *walk, size_t count, sb_torch_tile *tile) {
    const bernoulli_params *params = SB_PARAMS(const bernoulli_params, walk->draw);
    const void *x = walk->draw->x;
    sb_torch_draw_units(walk->generator, params->p_dtype, count, tile);
    if (sb_torch_is_double(params->p_dtype)) {
        for (size_t i = 0; i < count; i++) {
            double p = x ? ((const double *)x)[walk->position + i] : params->p;
            tile->words[i] = tile->doubles[i] < p;
        }
    } else if (x) {
        const float *p = (const float *)x + walk->position;
        for (size_t i = 0; i < count; i++) {
            tile->words[i] = (float)(tile->words[i] & 0xFFFFFF) * 0x1p-24F < p[i];
        }
    } else {
        SB_KERNEL(sb_torch_bernoulli_f32)((float)params->p, count, tile->words);
    }
}

void sb_torch_bernoulli_next(sb_walk *walk, size_t count, void *out) {
    const sb_dtype *dtype = walk->draw->dtype;
    sb_torch_tile tile;
    draw_flags(walk, count, &tile);
    if (dtype->kind != SB_KIND_FLOAT) {
        SB_KERNEL(sb_store_integers)(dtype, 0, tile.words, count, out);
    } else if (sb_torch_is_double(dtype)) {
        for (size_t i = 0; i < count; i++) {
            ((double *)out)[i] = tile.words[i];
        }
    } else {
        for (size_t i = 0; i < count; i++) {
            tile.singles[i] = (float)(int32_t)tile.words[i];
        }
        sb_torch_store(dtype, &tile, count, out);
    }
}

bool sb_torch_randint_prepare(sb_draw *draw, sb_error *error) {
    if (draw->high > INT64_MAX) {
        return sb_fail_attr(error, draw, SB_HIGH, "below 2^63, since PyTorch takes it as an int64");
    }
    SB_PARAMS(sb_torch_pace, draw)->words = draw->high - draw->low >= WIDE_RANGE ? 2 : 1;
    return true;
}

static uint64_t joined(const uint32_t *pair) {
    return (uint64_t)pair[0] << 32 | pair[1];
}

void sb_torch_randint_next(sb_walk *walk, size_t count, void *out) {
    const sb_draw *draw = walk->draw;
    sb_torch_generator *generator = walk->generator;
    uint64_t low = (uint64_t)draw->low, range = (uint64_t)(draw->high - draw->low);
    uint32_t words[2 * SB_TILE];
    sb_mt19937_words(&generator->mt, count * SB_PARAMS(const sb_torch_pace, draw)->words, words);
    if (range < WIDE_RANGE) {
        /* The remainder without a division (Lemire, Kaser and Kurz, 2019). */
        uint64_t reciprocal = UINT64_MAX / range + 1;
        for (size_t i = 0; i < count; i++) {
            words[i] = (uint32_t)((sb_uint128)(reciprocal * words[i]) * range >> 64);
        }
    } else if (draw->dtype->size < sizeof(uint64_t)) {
        for (size_t i = 0; i < count; i++) {
            words[i] = (uint32_t)(joined(words + 2 * i) % range);
        }
    } else {
        for (size_t i = 0; i < count; i++) {
            ((uint64_t *)out)[i] = low + joined(words + 2 * i) % range;
        }
        return;
    }
    SB_KERNEL(sb_store_integers)(draw->dtype, low, words, count, out);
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
    sb_mt19937_words(&generator->mt, swaps->count * (wide ? 2 : 1), words);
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
