/* Seeds as Python holds them: integers of any size, which generators read in 32-bit words. */
#ifndef SB_GENERATORS_WIDE_SEED_H
#define SB_GENERATORS_WIDE_SEED_H

#include "core/ops/draw.h"

static inline sb_wide_integer sb_widened(uint64_t value) {
    return (sb_wide_integer){.words = {(uint32_t)value, (uint32_t)(value >> 32)}};
}

/* A seed that is no list counts as one entry. */
static inline size_t sb_seed_entry_count(const sb_draw *draw) {
    return sb_has_full_seed(&draw->full_seed) ? draw->full_seed.count : 1;
}

static inline sb_wide_integer sb_seed_entry(const sb_draw *draw, size_t index) {
    return sb_has_full_seed(&draw->full_seed) ? draw->full_seed.entries[index]
                                              : sb_widened(draw->seed);
}

/* How many words the magnitude takes. Zero takes one. */
static inline size_t sb_word_count(const sb_wide_integer *integer) {
    size_t count = SB_SEED_WORDS;
    while (count > 1 && integer->words[count - 1] == 0) {
        count--;
    }
    return count;
}

#endif
