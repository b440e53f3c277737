#include "core/generators/seed_sequence.h"

#define ENTERING_KEY 0x43B0D7E5
#define ENTERING_MULTIPLIER 0x931E8875
#define LEAVING_KEY 0x8B51F9DD
#define LEAVING_MULTIPLIER 0x58F38DED

static uint32_t folded(uint32_t value) {
    return value ^ value >> 16;
}

/* The key moves on with every use. */
static uint32_t hashed(uint32_t *key, uint32_t multiplier, uint32_t value) {
    value ^= *key;
    *key *= multiplier;
    return folded(value * *key);
}

static void mix_into(sb_seed_sequence *sequence, size_t place, uint32_t word) {
    uint32_t hash = hashed(&sequence->hash_key, ENTERING_MULTIPLIER, word);
    sequence->pool[place] = folded(0xCA01F9DD * sequence->pool[place] - 0x4973F715 * hash);
}

static void stir(sb_seed_sequence *sequence) {
    for (size_t from = 0; from < SB_SEED_POOL; from++) {
        for (size_t to = 0; to < SB_SEED_POOL; to++) {
            if (to != from) {
                mix_into(sequence, to, sequence->pool[from]);
            }
        }
    }
}

/* The first words each fill a place of the pool. A later one is mixed into every place. */
static void add_word(sb_seed_sequence *sequence, uint32_t word) {
    if (sequence->filled == SB_SEED_POOL) {
        for (size_t place = 0; place < SB_SEED_POOL; place++) {
            mix_into(sequence, place, word);
        }
        return;
    }
    sequence->pool[sequence->filled++] = hashed(&sequence->hash_key, ENTERING_MULTIPLIER, word);
    if (sequence->filled == SB_SEED_POOL) {
        stir(sequence);
    }
}

sb_seed_sequence sb_seed_sequence_start(void) {
    return (sb_seed_sequence){.hash_key = ENTERING_KEY};
}

void sb_seed_sequence_add(sb_seed_sequence *sequence, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        add_word(sequence, words[i]);
    }
}

void sb_seed_sequence_pad(sb_seed_sequence *sequence) {
    while (sequence->filled < SB_SEED_POOL) {
        add_word(sequence, 0);
    }
}

void sb_seed_sequence_state(const sb_seed_sequence *sequence, uint64_t state[4]) {
    uint32_t key = LEAVING_KEY;
    for (size_t i = 0; i < 4; i++) {
        const uint32_t *pair = sequence->pool + 2 * i % SB_SEED_POOL;
        state[i] = hashed(&key, LEAVING_MULTIPLIER, pair[0]);
        state[i] |= (uint64_t)hashed(&key, LEAVING_MULTIPLIER, pair[1]) << 32;
    }
}
