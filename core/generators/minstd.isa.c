#include "core/generators/minstd.h"
#include "core/isa/vector.h"

/* The multiplier to the powers 1 to STRIDE, so that one state gives that many words at once. */
#define STRIDE 32
static const uint32_t powers[STRIDE] = {
    16807,      282475249,  1622650073, 984943658,  1144108930, 470211272,  101027544,  1457850878,
    1458777923, 2007237709, 823564440,  1115438165, 1784484492, 74243042,   114807987,  1137522503,
    1441282327, 16531729,   823378840,  143542612,  896544303,  1474833169, 1264817709, 1998097157,
    1817129560, 1131570933, 197493099,  1404280278, 893351816,  1505795335, 1954899097, 1636807826};

/* Writes up to a whole number of strides. */
static void next_words(sb_minstd *generator, size_t count, uint32_t *words) {
    uint32_t x = generator->x;
    for (size_t i = 0; i < count; i += STRIDE) {
#pragma GCC unroll 8
        for (size_t k = 0; k < STRIDE; k += SB_LANES) {
            /* Doubling x makes the product's halves meet at bit 31. */
            v_product product = v_multiply_wide(v_mix(v_load_u32(powers + k)), 2 * x);
            vu32 folded = product.high + (product.low >> 1);
            v_store_u32(words + i + k, (folded >> 31) + (folded & SB_MINSTD_MODULUS));
        }
        x = sb_minstd_product(x, powers[STRIDE - 1]);
    }
    if (count > 0) {
        generator->x = words[count - 1];
    }
}

void SB_HERE(sb_minstd_units_f32)(void *generator, size_t count, void *units) {
    SB_ALIGNED uint32_t words[SB_TILE];
    next_words(generator, count, words);
    for (size_t i = 0; i < count; i += SB_LANES) {
        /* The largest words would round to 1. */
        vi32 offset = v_min_i32(v_load_i32(words + i) - 1, v_splat_i32(0x7FFFFF80));
        v_store_f32(words + i, v_i32_to_f32(offset) * 0x1p-31F);
    }
    memcpy(units, words, count * sizeof(float));
}

void SB_HERE(sb_minstd_units_f64)(void *generator, size_t count, void *units) {
    const double range = SB_MINSTD_MODULUS - 1;
    uint32_t words[2 * SB_TILE];
    double *out = units;
    next_words(generator, 2 * count, words);
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        /* No two consecutive words are large enough to round to 1. */
        // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): it loses 2 * count
        double low = (int32_t)words[2 * i] - 1, high = (int32_t)words[2 * i + 1] - 1;
        out[i] = (low + high * range) / (range * range);
    }
}
