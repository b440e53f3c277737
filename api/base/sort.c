#include "api/base/sort.h"

#include "core/base/error.h"

#define MOVES 1024

bool sb_sort_advance(sb_sort *sort) {
    for (size_t moves = 0; (size_t)1 << sort->merges < sort->count; moves++) {
        if (moves == MOVES) {
            return false;
        }
        size_t run = (size_t)1 << sort->merges, start = sort->out & -(2 * run);
        size_t middle = SB_MIN(start + run, sort->count), end = SB_MIN(middle + run, sort->count);
        size_t left = sort->out == start ? start : sort->left, right = middle + sort->out - left;
        bool takes_left = left < middle && (right == end || sort->compare(sort->items[left],
                                                                          sort->items[right]) <= 0);
        sort->spare[sort->out++] = sort->items[takes_left ? left : right];
        sort->left = left + takes_left;
        if (sort->out == sort->count) {
            *sort = (sb_sort){
                sort->spare, sort->items, sort->count, sort->compare, sort->merges + 1, 0, 0};
        }
    }
    return true;
}
