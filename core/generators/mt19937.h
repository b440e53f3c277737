/* MT19937 (Matsumoto and Nishimura, 1998), with the seeding of its 2002 revision. */
#ifndef SB_GENERATORS_MT19937_H
#define SB_GENERATORS_MT19937_H

#include "core/isa/dispatch.h"

#define SB_MT19937_BLOCK 624
#define SB_MT19937_DEGREE 19937
#define SB_MT19937_LIMBS 312

typedef struct {
    uint32_t state[SB_MT19937_BLOCK];
    uint32_t words[SB_MT19937_BLOCK]; /* the state, tempered */
    size_t used;                      /* of `words` */
    /* The last jump, since a slice's gaps and repeated draws ask for the same one again. */
    uint64_t jump_blocks;
    uint64_t jump[SB_MT19937_LIMBS];
} sb_mt19937;

void sb_mt19937_seed(sb_mt19937 *mt, uint32_t seed);

/* Makes the next block of words, and marks them all unused. */
SB_DECLARE_KERNEL(void, sb_mt19937_refill, (sb_mt19937 * mt))

/* Advances a state by one block, without tempering. */
SB_DECLARE_KERNEL(void, sb_mt19937_twist, (uint32_t * state))

/* Advances a state by k words, given x^k modulo the characteristic polynomial. Of the first word
 * only the top bit is right, which is all that the next twist reads. */
SB_DECLARE_KERNEL(void, sb_mt19937_jump, (uint32_t * state, const uint64_t *polynomial))

static inline uint32_t sb_mt19937_next(sb_mt19937 *mt) {
    if (mt->used == SB_MT19937_BLOCK) {
        SB_KERNEL(sb_mt19937_refill)(mt);
    }
    return mt->words[mt->used++];
}

/* Two words, the first as the high half. */
static inline uint64_t sb_mt19937_next64(sb_mt19937 *mt) {
    uint64_t high = sb_mt19937_next(mt);
    return high << 32 | sb_mt19937_next(mt);
}

void sb_mt19937_words(sb_mt19937 *mt, size_t count, uint32_t *words);

/* Passes over any number of words, within a few milliseconds. */
void sb_mt19937_skip(sb_mt19937 *mt, uint64_t count);

/* What that costs, in the draws of engine.h. */
uint64_t sb_mt19937_skip_work(uint64_t count);

#endif
