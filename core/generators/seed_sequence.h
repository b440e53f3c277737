/* NumPy's SeedSequence, which hashes any number of 32-bit words into a pool of four. */
#ifndef SB_GENERATORS_SEED_SEQUENCE_H
#define SB_GENERATORS_SEED_SEQUENCE_H

#include <stddef.h>
#include <stdint.h>

#define SB_SEED_POOL 4

typedef struct {
    uint32_t pool[SB_SEED_POOL];
    uint32_t hash_key;
    size_t filled; /* places of the pool */
} sb_seed_sequence;

sb_seed_sequence sb_seed_sequence_start(void);
void sb_seed_sequence_add(sb_seed_sequence *sequence, const uint32_t *words, size_t count);

/* Adds zeros until the pool is full. This comes after the seed, and before any child's number. */
void sb_seed_sequence_pad(sb_seed_sequence *sequence);

/* generate_state(4, np.uint64) of a full pool. */
void sb_seed_sequence_state(const sb_seed_sequence *sequence, uint64_t state[4]);

#endif
