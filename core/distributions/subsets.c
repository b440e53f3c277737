#include "core/distributions/subsets.h"

/* Pascal's triangle, moved one column to the right, so that choosing -1 things has 0 ways. */
static uint32_t ways[SB_LARGEST_SUBSET_GROUP + 1][SB_LARGEST_SUBSET_GROUP + 2];

__attribute__((constructor(101))) static void count_ways(void) {
    ways[0][1] = 1;
    for (int m = 1; m <= SB_LARGEST_SUBSET_GROUP; m++) {
        for (int n = 0; n <= m; n++) {
            ways[m][n + 1] = ways[m - 1][n] + ways[m - 1][n + 1];
        }
    }
}

uint32_t sb_subset_count(int n, int m) {
    return ways[m][n + 1];
}

static uint32_t subset_of(int n, int m, uint32_t number) {
    uint32_t subset = 0;
    for (int place = 0; place < m; place++) {
        uint32_t with_place = ways[m - place - 1][n];
        uint32_t taken = number < with_place;
        subset |= taken << place;
        number -= with_place & (taken - 1);
        n -= (int)taken;
    }
    return subset;
}

void sb_subsets_of(int n, int m, uint32_t *numbers, size_t count) {
    uint32_t table[128], subsets = sb_subset_count(n, m);
    if (subsets > SB_MIN(count, SB_COUNT_OF(table))) {
        for (size_t i = 0; i < count; i++) {
            numbers[i] = subset_of(n, m, numbers[i]);
        }
        return;
    }
    for (uint32_t number = 0; number < subsets; number++) {
        table[number] = subset_of(n, m, number);
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        numbers[i] = table[numbers[i]];
    }
}
