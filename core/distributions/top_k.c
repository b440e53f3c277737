/* Heap selection, and Musser's introselect and introsort (1997) with a median of three. */
#include "core/distributions/top_k.h"

/* PyTorch selects by a heap where there are this many entries for each that it keeps. */
#define HEAP_FROM_RATIO 64
/* Ranges up to these lengths are left to insertion. */
#define SHORT_FOR_SELECTING 3
#define SHORT_FOR_SORTING 16

static void swap(sb_ranked *a, sb_ranked *b) {
    sb_ranked held = *a;
    *a = *b;
    *b = held;
}

/* The heap has its lowest entry on top. The hole sinks to a leaf, and the entry rises from there.
 */
static void fill_hole(sb_ranked *heap, size_t size, size_t top, sb_ranked entry) {
    size_t hole = top;
    for (size_t child = 2 * hole + 1; child < size; hole = child, child = 2 * hole + 1) {
        child += child + 1 < size && !sb_ranks_above(&heap[child + 1], &heap[child]);
        heap[hole] = heap[child];
    }
    for (; hole > top && sb_ranks_above(&heap[(hole - 1) / 2], &entry); hole = (hole - 1) / 2) {
        heap[hole] = heap[(hole - 1) / 2];
    }
    heap[hole] = entry;
}

static void swap_with_top(sb_ranked *heap, size_t size, sb_ranked *outside) {
    sb_ranked entry = *outside;
    *outside = heap[0];
    fill_hole(heap, size, 0, entry);
}

static void heap_select(sb_ranked *entries, size_t count, size_t k) {
    for (size_t parent = k / 2; parent-- > 0;) {
        fill_hole(entries, k, parent, entries[parent]);
    }
    for (size_t i = k; i < count; i++) {
        if (sb_ranks_above(&entries[i], entries)) {
            swap_with_top(entries, k, &entries[i]);
        }
    }
}

static void heap_sort(sb_ranked *entries, size_t count, size_t k) {
    heap_select(entries, count, k);
    while (--k > 0) {
        swap_with_top(entries, k, &entries[k]);
    }
}

static void insertion_sort(sb_ranked *entries, size_t count) {
    for (size_t i = 1; i < count; i++) {
        for (size_t at = i; at > 0 && sb_ranks_above(&entries[at], &entries[at - 1]); at--) {
            swap(&entries[at], &entries[at - 1]);
        }
    }
}

static sb_ranked *median(sb_ranked *a, sb_ranked *b, sb_ranked *c) {
    if (sb_ranks_above(a, b)) {
        return sb_ranks_above(b, c) ? b : sb_ranks_above(a, c) ? c : a;
    }
    return sb_ranks_above(a, c) ? a : sb_ranks_above(b, c) ? c : b;
}

/* Returns where the lower part begins. */
static size_t partition(sb_ranked *entries, size_t count) {
    swap(entries, median(&entries[1], &entries[count / 2], &entries[count - 1]));
    for (size_t left = 1, right = count - 1;; swap(&entries[left++], &entries[right--])) {
        while (sb_ranks_above(&entries[left], entries)) {
            left++;
        }
        while (sb_ranks_above(entries, &entries[right])) {
            right--;
        }
        if (left >= right) {
            return left;
        }
    }
}

/* After this many partitions, a heap takes over. */
static int depth_limit(size_t count) {
    return 2 * (63 - __builtin_clzll(count));
}

static void select_nth(sb_ranked *entries, size_t count, size_t nth) {
    for (int depth = depth_limit(count); count > SHORT_FOR_SELECTING; depth--) {
        if (depth == 0) {
            heap_select(entries, count, nth + 1);
            swap(entries, &entries[nth]);
            return;
        }
        size_t cut = partition(entries, count);
        if (cut <= nth) {
            entries += cut;
            count -= cut;
            nth -= cut;
        } else {
            count = cut;
        }
    }
    insertion_sort(entries, count);
}

// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it
static void sort(sb_ranked *entries, size_t count, int depth) {
    if (count <= SHORT_FOR_SORTING) {
        insertion_sort(entries, count);
    } else if (depth == 0) {
        heap_sort(entries, count, count);
    } else {
        size_t cut = partition(entries, count);
        sort(entries, cut, depth - 1);
        sort(entries + cut, count - cut, depth - 1);
    }
}

void sb_top_k(sb_ranked *entries, size_t count, size_t k) {
    if (k * HEAP_FROM_RATIO <= count) {
        heap_sort(entries, count, k);
        return;
    }
    select_nth(entries, count, k - 1);
    if (k > 1) {
        sort(entries, k - 1, depth_limit(k - 1));
    }
}
