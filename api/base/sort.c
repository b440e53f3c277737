#include "api/base/sort.h"

#include <stdlib.h>
#include <string.h>

#define MOVES_BETWEEN_LOOKS 256

static bool merge_sort(const void **items, const void **spare, size_t count, sb_comparison *compare,
                       sb_progress *progress, sb_error *error) {
    size_t half = count / 2;
    if (half && (!merge_sort(items, spare, half, compare, progress, error) ||
                 !merge_sort(items + half, spare, count - half, compare, progress, error))) {
        return false;
    }
    memcpy(spare, items, half * sizeof *items);
    for (size_t left = 0, right = half, moves = 0; left < half;) {
        bool takes_left = right == count || compare(spare[left], items[right]) <= 0;
        items[moves++] = takes_left ? spare[left++] : items[right++];
        if (moves % MOVES_BETWEEN_LOOKS == 0 && !sb_go_on(progress, error)) {
            return false;
        }
    }
    return true;
}

bool sb_sort(const void **items, size_t count, sb_comparison *compare, sb_progress *progress,
             sb_error *error) {
    const void **spare = malloc((count / 2 + 1) * sizeof *spare);
    bool sorted = spare ? merge_sort(items, spare, count, compare, progress, error)
                        : sb_fail_no_memory(error);
    free(spare);
    return sorted;
}
