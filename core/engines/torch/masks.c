/* Draws of 0 and 1: torch.bernoulli, Tensor.bernoulli_(p), and dropout's mask. */
#include "core/distributions/pytorch.h"
#include "core/engines/torch/torch.h"
#include "core/generators/minstd.h"

typedef struct {
    sb_torch_pace pace;
    const sb_dtype *p_dtype;
    double p;
} mask_params;

bool sb_torch_bernoulli_prepare(sb_draw *draw, sb_error *error) {
    (void)error;
    const sb_dtype *p_dtype = sb_pytorch_chance_dtype(draw);
    *SB_PARAMS(mask_params, draw) = (mask_params){
        {sb_torch_unit_words(p_dtype)}, p_dtype, sb_dtype_round(p_dtype, draw->attr[SB_P])};
    return true;
}

/* bernoulli_ and dropout compare in float64. Dropout with a p of 0 or 1 returns before it draws. */
bool sb_torch_scalar_mask_prepare(sb_draw *draw, sb_error *error) {
    (void)error;
    double p = draw->attr[SB_P];
    bool drops = draw->op->id == SB_OP_DROPOUT_MASK;
    *SB_PARAMS(mask_params, draw) = (mask_params){
        {drops && (p == 0 || p == 1) ? 0 : 2}, &sb_dtypes[SB_FLOAT64], drops ? 1 - p : p};
    return true;
}

static void draw_flags(sb_walk *walk, size_t count, sb_torch_tile *tile) {
    const mask_params *params = SB_PARAMS(const mask_params, walk->draw);
    const void *x = walk->draw->x;
    if (!params->pace.words) {
        for (size_t i = 0; i < count; i++) {
            tile->words[i] = params->p > 0;
        }
        return;
    }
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
    sb_torch_tile tile;
    draw_flags(walk, count, &tile);
    sb_pytorch_store_flags(walk->draw->dtype, tile.words, count, out);
}

/* Before 2.7, PyTorch hands bernoulli_ and dropout to Intel's MKL. One word seeds MKL's generator
 * MCG31m1, and an element is 1 where that generator's unit draw is below p, both in float32. It has
 * the modulus of minstd. */
#define MULTIPLIER 1132489760U
/* Independent chains of products keep the multiplier busy. */
#define CHAINS 8

/* The state for element 0, which is never 0. The first call takes it from PyTorch's generator. */
static uint32_t mkl_seed(sb_walk *walk) {
    uint32_t *seed = SB_VIEW(uint32_t, walk->local);
    if (!*seed && SB_PARAMS(const mask_params, walk->draw)->pace.words) {
        *seed = sb_mt19937_next(&((sb_torch_generator *)walk->generator)->mt) % SB_MINSTD_MODULUS;
        *seed += !*seed;
    }
    return *seed;
}

/* Where dropout draws nothing every state is 0, which is below a p of 1 and not below a p of 0. */
void sb_torch_mkl_mask_next(sb_walk *walk, size_t count, void *out) {
    float limit = (float)SB_PARAMS(const mask_params, walk->draw)->p * 0x1p31F;
    uint32_t states[SB_TILE], flags[SB_TILE], stride = sb_minstd_advanced(1, MULTIPLIER, CHAINS);
    states[0] = sb_minstd_advanced(mkl_seed(walk), MULTIPLIER, walk->position);
    for (size_t i = 1; i < count; i++) {
        states[i] = i < CHAINS ? sb_minstd_product(states[i - 1], MULTIPLIER)
                               : sb_minstd_product(states[i - CHAINS], stride);
    }
    for (size_t i = 0; i < count; i++) {
        flags[i] = (float)(int32_t)states[i] < limit;
    }
    sb_pytorch_store_flags(walk->draw->dtype, flags, count, out);
}

uint64_t sb_torch_mkl_mask_skip(sb_walk *walk, uint64_t count) {
    mkl_seed(walk);
    return count;
}
