/* Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). */
#ifndef SB_GENERATORS_PHILOX_H
#define SB_GENERATORS_PHILOX_H

#include "core/engines/words.h"
#include "core/isa/dispatch.h"

#define SB_PHILOX_MULTIPLIER_0 0xD2511F53U
#define SB_PHILOX_MULTIPLIER_1 0xCD9E8D57U
#define SB_PHILOX_KEY_STEP_0 0x9E3779B9U
#define SB_PHILOX_KEY_STEP_1 0xBB67AE85U
#define SB_PHILOX_ROUNDS 10

/* The counter is (block, stream), low words first. */
void sb_philox_block(uint64_t key, uint64_t stream, uint64_t block, uint32_t words[4]);

/* Mixes two seeds by one block under TensorFlow's fixed key, which MindSpore uses too. */
static inline void sb_philox_scramble(uint64_t seed, uint64_t seed2, uint32_t words[4]) {
    sb_philox_block(0x02461E293EC8F720, seed2, seed, words);
}

/* The four words of block `base + q`, for each q of `quads`. */
SB_DECLARE_KERNEL(void, sb_philox_words,
                  (uint64_t key, uint64_t stream, uint64_t base, const sb_quads *quads,
                   uint32_t *words))

extern const sb_word_source sb_philox_source;

#endif
