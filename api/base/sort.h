/* A merge sort that can stop midway, as qsort cannot. */
#ifndef SB_API_BASE_SORT_H
#define SB_API_BASE_SORT_H

#include "api/base/tree.h"

#include <stdbool.h>
#include <stddef.h>

/* Set the first four members. The two arrays trade places, and `items` ends up sorted. */
typedef struct {
    const void **items, **spare;
    size_t count;
    sb_comparison *compare; /* is given two items, not their addresses */
    size_t merges;          /* rounds done: the runs in `items` are 2^merges long */
    size_t out, left;
} sb_sort;

/* Makes a thousand comparisons or so. Returns true when all is sorted. */
bool sb_sort_advance(sb_sort *sort);

#endif
