/* Distinct indices, equally likely, in memory that depends on their count and not on n. */
#ifndef SB_DISTRIBUTIONS_DISTINCT_H
#define SB_DISTRIBUTIONS_DISTINCT_H

#include "core/distributions/population.h"

typedef enum {
    SB_FROM_POOL,    /* each is taken from those left, and the last of those fills its place */
    SB_SHUFFLED_END, /* the same, in reverse: the end of a shuffle that works downwards */
    SB_BY_REJECTION, /* one that was drawn before is drawn anew */
    SB_BY_FLOYD,     /* Floyd's algorithm, and then a shuffle */
} sb_distinct_method;

/* The engine's integer below `bound`. */
typedef uint64_t sb_below(sb_walk *walk, uint64_t bound);

/* The build leaves the indices for sb_population_next. */
void sb_distinct_prepare(sb_draw *draw);
bool sb_distinct_build(sb_walk *walk, sb_distinct_method method, sb_below *below);

#endif
