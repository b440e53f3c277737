/* A bit for each element of a tile: bit i % 64 of word i / 64 stands for element i. */
#ifndef SB_MASK_H
#define SB_MASK_H

#include "core/engines/sampler.h"
#include "core/isa/dispatch.h"

#define SB_MASK_WORDS (SB_TILE / 64)
typedef struct {
    uint64_t words[SB_MASK_WORDS + 1]; /* one more, so that a write may run over the last */
} sb_mask;

/* Marks the words that are 1. It reads `count` rounded up to a multiple of 64. */
SB_DECLARE_KERNEL(void, sb_mask_of_ones, (const uint32_t *ones, size_t count, sb_mask *mask))

SB_DECLARE_KERNEL(size_t, sb_mask_count, (const sb_mask *mask))

/* Lists the marked places in order. It may write SB_MASK_LIST_SLACK entries more. */
#define SB_MASK_LIST_SLACK 3
SB_DECLARE_KERNEL(void, sb_mask_list, (const sb_mask *mask, uint16_t *places))

/* Copies the marked elements, among `count` of `size` bytes each. */
SB_DECLARE_KERNEL(void, sb_mask_copy,
                  (const sb_mask *mask, size_t size, size_t count, const void *from, void *to))

#endif
