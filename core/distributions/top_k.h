/* torch.topk on the CPU. Equal keys come out in an order that only the exact steps of libstdc++'s
 * partial_sort, nth_element and sort decide, so this takes the same steps. */
#ifndef SB_DISTRIBUTIONS_TOP_K_H
#define SB_DISTRIBUTIONS_TOP_K_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    double key;
    uint32_t index;
} sb_ranked;

/* NaN ranks above every number. */
static inline bool sb_ranks_above(const sb_ranked *a, const sb_ranked *b) {
    return a->key > b->key || (isnan(a->key) && !isnan(b->key));
}

/* Moves the k highest entries to the front, highest first. k is from 1 to `count`. */
void sb_top_k(sb_ranked *entries, size_t count, size_t k);

#endif
