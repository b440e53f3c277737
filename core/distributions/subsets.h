/* The subsets of n places among m, numbered from 0 in lexicographic order of their places. */
#ifndef SB_DISTRIBUTIONS_SUBSETS_H
#define SB_DISTRIBUTIONS_SUBSETS_H

#include "core/base/basics.h"

#define SB_LARGEST_SUBSET_GROUP 32

uint32_t sb_subset_count(int n, int m);

/* Replaces each number by its subset, in which bit i stands for place i. */
void sb_subsets_of(int n, int m, uint32_t *numbers, size_t count);

#endif
