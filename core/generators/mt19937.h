/* MT19937 (Matsumoto and Nishimura, 1998), with the seeding of its 2002 revision. */
#ifndef SB_GENERATORS_MT19937_H
#define SB_GENERATORS_MT19937_H

#include "core/generators/jump.h"
#include "core/isa/dispatch.h"

#define SB_MT19937_BLOCK 624

typedef struct {
    uint32_t state[SB_MT19937_BLOCK];
    size_t used;     /* of `state`, whose words are tempered as they are taken */
    uint64_t blocks; /* made or passed over since seeding */
    /* The last jump, since a slice's gaps and repeated draws ask for the same one again. */
    uint64_t jump_blocks;
    uint64_t jump[SB_MT19937_LIMBS];
} sb_mt19937;

void sb_mt19937_seed(sb_mt19937 *mt, uint32_t seed);

/* The authors' init_by_array. The key has at least one word. */
void sb_mt19937_seed_with_key(sb_mt19937 *mt, const uint32_t *key, size_t length);

SB_DECLARE_KERNEL(void, sb_mt19937_words, (sb_mt19937 * mt, size_t count, uint32_t *words))

/* Advances a state by one block. */
SB_DECLARE_KERNEL(void, sb_mt19937_twist, (uint32_t * state))

/* Advances a state by k words, given x^k modulo the characteristic polynomial. Of the first word
 * only the top bit is right, which is all that the next twist reads. */
SB_DECLARE_KERNEL(void, sb_mt19937_jump, (uint32_t * state, const uint64_t *polynomial))

static inline void sb_mt19937_next_block(sb_mt19937 *mt) {
    SB_KERNEL(sb_mt19937_twist)(mt->state);
    mt->used = 0;
    mt->blocks++;
}

static inline uint32_t sb_mt19937_tempered(uint32_t word) {
    word ^= word >> 11;
    word ^= word << 7 & 0x9D2C5680;
    word ^= word << 15 & 0xEFC60000;
    return word ^ word >> 18;
}

/* How many words were used since seeding. */
static inline uint64_t sb_mt19937_tell(const sb_mt19937 *mt) {
    return (mt->blocks - 1) * SB_MT19937_BLOCK + mt->used;
}

static inline uint32_t sb_mt19937_next(sb_mt19937 *mt) {
    if (mt->used == SB_MT19937_BLOCK) {
        sb_mt19937_next_block(mt);
    }
    return sb_mt19937_tempered(mt->state[mt->used++]);
}

/* Passes over any number of words, within a few milliseconds. */
void sb_mt19937_skip(sb_mt19937 *mt, uint64_t count);

/* What that costs, in the work of sampler.h. */
uint64_t sb_mt19937_skip_work(uint64_t count);

#endif
