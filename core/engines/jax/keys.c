/* Today's layout encrypts each element's index. The old one counts the 32-bit words that the tensor
 * needs, and encrypts each number of the first half together with its partner in the second half.
 * So every value depends on the tensor's size. */
#include "core/engines/jax/keys.h"

#include "core/generators/threefry.h"

#define COUNTERS_PER_BATCH 64

static uint64_t encrypt_pair(sb_jax_key key, uint64_t first, uint64_t second) {
    return SB_KERNEL(sb_threefry)(key.words, first << 32 | second);
}

static uint64_t old_word(sb_jax_key key, uint64_t half, uint64_t word) {
    return word < half ? encrypt_pair(key, word, word + half) >> 32
                       : (uint32_t)encrypt_pair(key, word - half, word);
}

sb_jax_key sb_jax_fold_in(sb_jax_key key, uint64_t value) {
    key.words = SB_KERNEL(sb_threefry)(key.words, value);
    return key;
}

sb_jax_key sb_jax_split(sb_jax_key key, uint64_t parts, uint64_t index) {
    if (!key.has_old_layout) {
        return sb_jax_fold_in(key, index);
    }
    key.words = old_word(key, parts, 2 * index) << 32 | old_word(key, parts, 2 * index + 1);
    return key;
}

/* Turns the numbers of words, out of `total`, into those words. `count` is whole batches. */
static void old_words(sb_jax_key key, uint32_t total, size_t count, uint32_t *words) {
    uint32_t half = total - total / 2, firsts[SB_TILE], seconds[SB_TILE];
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        firsts[i] = words[i] < half ? words[i] : words[i] - half;
        /* An odd total leaves the last of the first half with 0 for a partner. */
        seconds[i] = firsts[i] + half < total ? firsts[i] + half : 0;
    }
    SB_KERNEL(sb_threefry_pairs)(key.words, count, firsts, seconds);
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        uint32_t first = firsts[i], second = seconds[i];
        words[i] = words[i] < half ? first : second;
    }
}

static void number_elements(const sb_quads *quads, uint32_t *numbers) {
    for (size_t i = 0; i < quads->count; i++) {
        uint32_t first = 4 * (uint32_t)sb_quad_at(quads, i);
        for (uint32_t j = 0; j < 4; j++) {
            numbers[4 * i + j] = first + j;
        }
    }
}

/* Narrow elements are cut from the words, low bits first. */
static void old_narrow_words(sb_jax_key key, uint64_t count, unsigned bits, const sb_quads *quads,
                             uint32_t *words) {
    uint32_t whole[SB_TILE / 2] = {0};
    unsigned per_quad = bits / 8, per_word = 32 / bits;
    size_t needed = 0;
    for (size_t i = 0; i < quads->count; i++) {
        for (unsigned j = 0; j < per_quad; j++) {
            whole[needed++] = (uint32_t)sb_quad_at(quads, i) * per_quad + j;
        }
    }
    size_t batches = (needed + COUNTERS_PER_BATCH - 1) / COUNTERS_PER_BATCH;
    old_words(key, (uint32_t)((count + per_word - 1) / per_word), batches * COUNTERS_PER_BATCH,
              whole);
    for (size_t i = 0; i < needed; i++) {
        for (unsigned shift = 0; shift < 32; shift += bits) {
            *words++ = whole[i] >> shift;
        }
    }
}

void sb_jax_words(sb_jax_key key, uint64_t count, unsigned bits, const sb_quads *quads,
                  uint32_t *words) {
    if (!key.has_old_layout) {
        SB_KERNEL(sb_threefry_32)(key.words, quads, words);
    } else if (bits < 32) {
        old_narrow_words(key, count, bits, quads, words);
    } else {
        number_elements(quads, words);
        old_words(key, (uint32_t)count, 4 * quads->count, words);
    }
}

/* In the old layout, the first half of the words are the elements' upper halves. */
void sb_jax_wide_words(sb_jax_key key, uint64_t count, const sb_quads *quads, uint64_t *words) {
    if (!key.has_old_layout) {
        SB_KERNEL(sb_threefry_64)(key.words, quads, words);
        return;
    }
    uint32_t uppers[SB_TILE], lowers[SB_TILE];
    size_t elements = 4 * quads->count;
    number_elements(quads, uppers);
    for (size_t i = 0; i < elements; i++) {
        lowers[i] = uppers[i] + (uint32_t)count;
    }
    SB_KERNEL(sb_threefry_pairs)(key.words, elements, uppers, lowers);
    for (size_t i = 0; i < elements; i++) {
        words[i] = (uint64_t)uppers[i] << 32 | lowers[i];
    }
}
