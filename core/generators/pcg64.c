#include "core/generators/pcg64.h"

#include <string.h>

#define MULTIPLIER ((sb_uint128)0x2360ED051FC65DA4 << 64 | 0x4385DF649FCCF645)

void sb_pcg64_seed(sb_pcg64 *pcg, const uint64_t words[4]) {
    sb_uint128 start = (sb_uint128)words[0] << 64 | words[1];
    sb_uint128 increment = ((sb_uint128)words[2] << 64 | words[3]) << 1 | 1;
    *pcg =
        (sb_pcg64){.state = (start + increment) * MULTIPLIER + increment, .increment = increment};
}

static void write_word(sb_uint128 state, void *words, size_t index) {
    uint64_t high = (uint64_t)(state >> 64), mixed = high ^ (uint64_t)state;
    unsigned turn = (unsigned)(high >> 58);
    uint64_t word = mixed >> turn | mixed << (-turn & 63);
    memcpy((char *)words + index * sizeof word, &word, sizeof word);
}

/* Two states at a time from the same one, so that the multiplications overlap. */
void sb_pcg64_words(sb_pcg64 *pcg, size_t count, void *words) {
    sb_uint128 state = pcg->state, increment = pcg->increment;
    sb_uint128 double_increment = increment * (MULTIPLIER + 1);
    for (size_t i = 0; i + 1 < count; i += 2) {
        sb_uint128 between = state * MULTIPLIER + increment;
        state = state * (MULTIPLIER * MULTIPLIER) + double_increment;
        write_word(between, words, i);
        write_word(state, words, i + 1);
    }
    if (count % 2) {
        state = state * MULTIPLIER + increment;
        write_word(state, words, count - 1);
    }
    pcg->state = state;
    pcg->words_used += count;
}

/* Holds the high half of the next word, and returns the low one. */
static uint32_t split_word(sb_pcg64 *pcg) {
    uint64_t word;
    sb_pcg64_words(pcg, 1, &word);
    pcg->holds_half = true;
    pcg->half = (uint32_t)(word >> 32);
    return (uint32_t)word;
}

void sb_pcg64_halves(sb_pcg64 *pcg, size_t count, uint32_t *halves) {
    if (count > 0 && pcg->holds_half) {
        pcg->holds_half = false;
        *halves++ = pcg->half;
        count--;
    }
    sb_pcg64_words(pcg, count / 2, halves);
    if (count % 2) {
        halves[count - 1] = split_word(pcg);
    }
}

/* Composes the step with itself by squaring (Brown, 1994). */
void sb_pcg64_skip_words(sb_pcg64 *pcg, uint64_t count) {
    sb_uint128 multiplier = MULTIPLIER, increment = pcg->increment;
    pcg->words_used += count;
    for (; count > 0; count >>= 1) {
        if (count & 1) {
            pcg->state = pcg->state * multiplier + increment;
        }
        increment *= multiplier + 1;
        multiplier *= multiplier;
    }
}

void sb_pcg64_skip_halves(sb_pcg64 *pcg, uint64_t count) {
    if (count > 0 && pcg->holds_half) {
        pcg->holds_half = false;
        count--;
    }
    sb_pcg64_skip_words(pcg, count / 2);
    if (count % 2) {
        split_word(pcg);
    }
}
