#include "core/generators/jump.h"

#include "core/base/basics.h"

#include <string.h>

#define LONG_CHUNK 8
#define SHORT_CHUNK 4
/* Products are kept times x^PAD_BITS, which puts the degree on a limb's boundary. */
#define PAD_BITS (64 * SB_MT19937_LIMBS - SB_MT19937_DEGREE)

/* Inlined for each length of chunk, so that the inner loop unrolls. */
__attribute__((always_inline)) static inline void fold_chunks(sb_characteristic modulus,
                                                              size_t limbs, uint64_t *product) {
    for (size_t at = SB_MT19937_LIMBS; at > 0;) {
        at -= limbs;
        uint64_t chunk[LONG_CHUNK];
        memcpy(chunk, product + SB_MT19937_LIMBS + at, limbs * sizeof *chunk);
        for (size_t t = 0; t < modulus.count; t++) {
            unsigned bit = modulus.terms[t] + PAD_BITS, shift = bit % 64;
            uint64_t *to = product + at + bit / 64;
            uint64_t carry = 0;
#pragma GCC unroll 8
            for (size_t i = 0; i < limbs; i++) {
                to[i] ^= chunk[i] << shift | carry;
                carry = chunk[i] >> 1 >> (63 - shift);
            }
            to[limbs] ^= carry;
        }
    }
}

/* A chunk has fewer bits than lie between the degree and the next term, so it never folds onto
 * itself. */
static void reduce(sb_characteristic modulus, uint64_t product[2 * SB_MT19937_LIMBS]) {
    if (SB_MT19937_DEGREE - modulus.terms[modulus.count - 1] > 64 * LONG_CHUNK) {
        fold_chunks(modulus, LONG_CHUNK, product);
    } else {
        fold_chunks(modulus, SHORT_CHUNK, product);
    }
}

/* Squaring over GF(2) puts a zero between the bits. */
static uint64_t spread(uint32_t half) {
    uint64_t bits = half;
    bits = (bits | bits << 16) & 0x0000FFFF0000FFFF;
    bits = (bits | bits << 8) & 0x00FF00FF00FF00FF;
    bits = (bits | bits << 4) & 0x0F0F0F0F0F0F0F0F;
    bits = (bits | bits << 2) & 0x3333333333333333;
    return (bits | bits << 1) & 0x5555555555555555;
}

static void square(sb_characteristic modulus, uint64_t *polynomial, bool times_x) {
    unsigned shift = PAD_BITS + times_x;
    uint64_t product[2 * SB_MT19937_LIMBS], carry = 0;
    for (size_t i = 0; i < SB_COUNT_OF(product); i++) {
        uint64_t limb = spread((uint32_t)(polynomial[i / 2] >> (i % 2 * 32)));
        product[i] = limb << shift | carry;
        carry = limb >> (64 - shift);
    }
    reduce(modulus, product);
    product[SB_MT19937_LIMBS] = 0;
    for (size_t i = 0; i < SB_MT19937_LIMBS; i++) {
        polynomial[i] = product[i] >> PAD_BITS | product[i + 1] << (64 - PAD_BITS);
    }
}

void sb_power_of_x(sb_characteristic modulus, uint64_t exponent,
                   uint64_t polynomial[SB_MT19937_LIMBS]) {
    int squarings = 0;
    while (exponent >> squarings >= SB_MT19937_DEGREE) {
        squarings++;
    }
    uint64_t leading = exponent >> squarings;
    memset(polynomial, 0, SB_MT19937_LIMBS * sizeof *polynomial);
    polynomial[leading / 64] = (uint64_t)1 << leading % 64;
    while (squarings-- > 0) {
        square(modulus, polynomial, exponent >> squarings & 1);
    }
}
