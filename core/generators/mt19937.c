/* Jumps follow Haramoto, Matsumoto, Nishimura, Panneton and L'Ecuyer, 2008. */
#include "core/generators/mt19937.h"

#include <string.h>

/* From these many blocks on, a known jump and a new one are quicker than twisting. */
#define KNOWN_JUMP_BLOCKS 4096
#define NEW_JUMP_BLOCKS 12288
#define WORDS_PER_DRAW 8

/* The characteristic polynomial's exponents below its degree, by Berlekamp-Massey. */
static const uint16_t terms[] = {
    0,     1189,  1416,  1585,  1643,  1870,  2493,  2773,  3000,  3227,  3454,  3681,  3908,
    4135,  4362,  4753,  5661,  6337,  6569,  7129,  7477,  7525,  7583,  7752,  7979,  8206,
    9505,  9901,  9969,  10128, 10693, 10761, 10920, 11089, 11147, 11157, 11215, 11321, 11374,
    11384, 11485, 11611, 11712, 11717, 11838, 11881, 11944, 11997, 12277, 12335, 12393, 12504,
    12509, 12620, 12673, 12731, 12736, 12789, 12905, 12958, 12963, 13137, 13185, 13190, 13243,
    13301, 13412, 13528, 13533, 13639, 13697, 13760, 13813, 13866, 14093, 14151, 14209, 14320,
    14325, 14436, 14547, 14552, 14605, 14721, 14774, 14779, 14953, 15001, 15006, 15059, 15117,
    15228, 15344, 15349, 15455, 15513, 15576, 15629, 15682, 15909, 15967, 16025, 16136, 16141,
    16252, 16363, 16368, 16421, 16537, 16590, 16595, 16817, 16822, 16875, 16933, 17044, 17160,
    17271, 17329, 17445, 17498, 17725, 17783, 17841, 17952, 18068, 18179, 18237, 18406, 18633,
    18691, 18860, 19087, 19314};

/* Fewer bits than lie between the degree and the next term, so a chunk never folds onto itself. */
#define CHUNK_LIMBS 8
/* Products are kept times x^PAD_BITS, which puts the degree on a limb's boundary. */
#define PAD_BITS (64 * SB_MT19937_LIMBS - SB_MT19937_DEGREE)

static void reduce(uint64_t product[2 * SB_MT19937_LIMBS]) {
    for (size_t at = SB_MT19937_LIMBS; at > 0;) {
        at -= CHUNK_LIMBS;
        uint64_t chunk[CHUNK_LIMBS];
        memcpy(chunk, product + SB_MT19937_LIMBS + at, sizeof chunk);
        for (size_t t = 0; t < SB_COUNT_OF(terms); t++) {
            unsigned bit = terms[t] + PAD_BITS, shift = bit % 64;
            uint64_t *to = product + at + bit / 64;
            uint64_t carry = 0;
#pragma GCC unroll 8
            for (size_t i = 0; i < CHUNK_LIMBS; i++) {
                to[i] ^= chunk[i] << shift | carry;
                carry = chunk[i] >> 1 >> (63 - shift);
            }
            to[CHUNK_LIMBS] ^= carry;
        }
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

static void square(uint64_t *polynomial, bool times_x) {
    unsigned shift = PAD_BITS + times_x;
    uint64_t product[2 * SB_MT19937_LIMBS], carry = 0;
    for (size_t i = 0; i < SB_COUNT_OF(product); i++) {
        uint64_t limb = spread((uint32_t)(polynomial[i / 2] >> (i % 2 * 32)));
        product[i] = limb << shift | carry;
        carry = limb >> (64 - shift);
    }
    reduce(product);
    product[SB_MT19937_LIMBS] = 0;
    for (size_t i = 0; i < SB_MT19937_LIMBS; i++) {
        polynomial[i] = product[i] >> PAD_BITS | product[i + 1] << (64 - PAD_BITS);
    }
}

static void power_of_x(uint64_t exponent, uint64_t *polynomial) {
    int squarings = 0;
    while (exponent >> squarings >= SB_MT19937_DEGREE) {
        squarings++;
    }
    uint64_t leading = exponent >> squarings;
    memset(polynomial, 0, SB_MT19937_LIMBS * sizeof *polynomial);
    polynomial[leading / 64] = (uint64_t)1 << leading % 64;
    while (squarings-- > 0) {
        square(polynomial, exponent >> squarings & 1);
    }
}

static void skip_blocks(sb_mt19937 *mt, uint64_t blocks) {
    bool known = mt->jump_blocks > 0 && blocks >= mt->jump_blocks &&
                 blocks - mt->jump_blocks < KNOWN_JUMP_BLOCKS;
    if (!known && blocks >= NEW_JUMP_BLOCKS) {
        /* One short: the same gap spans a block fewer when it starts earlier in its block. */
        mt->jump_blocks = blocks - 1;
        power_of_x(mt->jump_blocks * SB_MT19937_BLOCK, mt->jump);
        known = true;
    }
    if (known) {
        SB_KERNEL(sb_mt19937_jump)(mt->state, mt->jump);
        blocks -= mt->jump_blocks;
    }
    for (; blocks > 0; blocks--) {
        SB_KERNEL(sb_mt19937_twist)(mt->state);
    }
}

void sb_mt19937_skip(sb_mt19937 *mt, uint64_t count) {
    size_t unused = SB_MT19937_BLOCK - mt->used;
    if (count <= unused) {
        mt->used += count;
        return;
    }
    count -= unused;
    skip_blocks(mt, count / SB_MT19937_BLOCK);
    SB_KERNEL(sb_mt19937_refill)(mt);
    mt->used = count % SB_MT19937_BLOCK;
}

uint64_t sb_mt19937_skip_work(uint64_t count) {
    uint64_t twisted = SB_MIN(count, (uint64_t)NEW_JUMP_BLOCKS * SB_MT19937_BLOCK);
    return (twisted + WORDS_PER_DRAW - 1) / WORDS_PER_DRAW;
}

void sb_mt19937_seed(sb_mt19937 *mt, uint32_t seed) {
    for (uint32_t i = 0; i < SB_MT19937_BLOCK; i++) {
        mt->state[i] = seed;
        seed = 1812433253U * (seed ^ seed >> 30) + i + 1;
    }
    mt->used = SB_MT19937_BLOCK;
    mt->jump_blocks = 0;
}

void sb_mt19937_words(sb_mt19937 *mt, size_t count, uint32_t *words) {
    while (count > 0) {
        if (mt->used == SB_MT19937_BLOCK) {
            SB_KERNEL(sb_mt19937_refill)(mt);
        }
        size_t taken = SB_MIN(count, SB_MT19937_BLOCK - mt->used);
        memcpy(words, mt->words + mt->used, taken * sizeof *words);
        mt->used += taken;
        words += taken;
        count -= taken;
    }
}
