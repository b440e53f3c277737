/* Looking for the clue in the streams that one source has for one seed. */
#ifndef SB_API_FIND_SCAN_H
#define SB_API_FIND_SCAN_H

#include "api/find/scale.h"

typedef struct {
    uint64_t depth;    /* the places that are tried in a stream */
    unsigned variants; /* the most keys or offsets */
    bool fits_scale;
} sb_reach;

typedef struct {
    sb_search search;
    sb_reach reach;
    double *values; /* has room for the depth, an anchor and a block */
    double places;  /* that have been tried */
    sb_guess near;  /* if it has a source, it surely gives the first values, but not the others */
} sb_scan;

#define SB_SCAN_ROOM(depth) (((depth) + 64 + 2 * SB_FIND_BLOCK) * sizeof(double))

typedef struct {
    sb_guess guess;
    double chance;     /* of a match at any one place */
    uint64_t distance; /* from the start of the seed's first stream */
} sb_match;

/* The match's guess comes with its source, its seed and its dtypes. */
bool sb_scan_source(sb_scan *scan, sb_match *match);

#endif
