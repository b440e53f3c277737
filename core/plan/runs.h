/* A slice is a series of equally long runs of the whole tensor's elements. This walks them. */
#ifndef SB_RUNS_H
#define SB_RUNS_H

#include "core/plan/slice.h"

typedef struct {
    uint64_t source; /* the flat index, in the whole tensor, of the next element */
    uint64_t left;   /* in this run */
    uint64_t length; /* of every run */
    int depth;
    struct {
        uint64_t index, length, stride;
    } outer[SB_MAX_RANK]; /* the axes that count runs, fastest first */
} sb_runs;

/* Starts at element `first` of the slice, which must not be empty. */
void sb_runs_start(sb_runs *runs, const sb_axis *axes, int rank, uint64_t first);

/* `count` is at most `left`. */
static inline void sb_runs_advance(sb_runs *runs, uint64_t count) {
    runs->source += count;
    runs->left -= count;
    if (runs->left) {
        return;
    }
    runs->source -= runs->length;
    runs->left = runs->length;
    for (int level = 0; level < runs->depth; level++) {
        runs->source += runs->outer[level].stride;
        if (++runs->outer[level].index < runs->outer[level].length) {
            return;
        }
        runs->source -= runs->outer[level].length * runs->outer[level].stride;
        runs->outer[level].index = 0;
    }
}

#endif
