#include "core/generators/mt19937.h"

/* From these many blocks on, a known jump and a new one are quicker than twisting. */
#define KNOWN_JUMP_BLOCKS 4096
#define NEW_JUMP_BLOCKS 12288
#define WORDS_PER_UNIT_OF_WORK 8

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

static void skip_blocks(sb_mt19937 *mt, uint64_t blocks) {
    mt->blocks += blocks;
    bool known = mt->jump_blocks > 0 && blocks >= mt->jump_blocks &&
                 blocks - mt->jump_blocks < KNOWN_JUMP_BLOCKS;
    if (!known && blocks >= NEW_JUMP_BLOCKS) {
        /* One short: the same gap spans a block fewer when it starts earlier in its block. */
        mt->jump_blocks = blocks - 1;
        sb_power_of_x((sb_characteristic){terms, SB_COUNT_OF(terms)},
                      mt->jump_blocks * SB_MT19937_BLOCK, mt->jump);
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
    sb_mt19937_next_block(mt);
    mt->used = count % SB_MT19937_BLOCK;
}

uint64_t sb_mt19937_skip_work(uint64_t count) {
    uint64_t twisted = SB_MIN(count, (uint64_t)NEW_JUMP_BLOCKS * SB_MT19937_BLOCK);
    return (twisted + WORDS_PER_UNIT_OF_WORK - 1) / WORDS_PER_UNIT_OF_WORK;
}

void sb_mt19937_seed(sb_mt19937 *mt, uint32_t seed) {
    for (uint32_t i = 0; i < SB_MT19937_BLOCK; i++) {
        mt->state[i] = seed;
        seed = 1812433253U * (seed ^ seed >> 30) + i + 1;
    }
    mt->used = SB_MT19937_BLOCK;
    mt->blocks = mt->jump_blocks = 0;
}

/* Word 0 stays out of the round, and repeats the last word for word 1 to read. */
static uint32_t step_round(uint32_t *state, uint32_t at) {
    if (at + 1 < SB_MT19937_BLOCK) {
        return at + 1;
    }
    state[0] = state[at];
    return 1;
}

void sb_mt19937_seed_with_key(sb_mt19937 *mt, const uint32_t *key, size_t length) {
    sb_mt19937_seed(mt, 19650218);
    uint32_t *state = mt->state, at = 1;
    for (size_t k = 0; k < SB_MAX(length, SB_MT19937_BLOCK); k++, at = step_round(state, at)) {
        state[at] ^= 1664525U * (state[at - 1] ^ state[at - 1] >> 30);
        state[at] += key[k % length] + (uint32_t)(k % length);
    }
    for (size_t k = 1; k < SB_MT19937_BLOCK; k++, at = step_round(state, at)) {
        state[at] ^= 1566083941U * (state[at - 1] ^ state[at - 1] >> 30);
        state[at] -= at;
    }
    state[0] = 0x80000000;
}
