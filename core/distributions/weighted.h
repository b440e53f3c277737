/* Indices drawn by looking float64 units up in the weights' running sums, as in NumPy and Python.
 */
#ifndef SB_DISTRIBUTIONS_WEIGHTED_H
#define SB_DISTRIBUTIONS_WEIGHTED_H

#include "core/distributions/population.h"

/* With replacement, the build leaves the sums for sb_weighted_pick. Without, it leaves the indices
 * for sb_population_next, and its work is known once the weights are tallied. */
void sb_weighted_prepare(sb_draw *draw);
void sb_weighted_count_rounds(sb_draw *draw, const sb_weight_tally *tally);

typedef struct {
    void (*units)(void *generator, size_t count, void *doubles);
    bool scales_units; /* by the total, where NumPy divides the sums by it */
} sb_weighing;

bool sb_weighted_build(sb_walk *walk, sb_weighing weighing);
void sb_weighted_pick(sb_walk *walk, sb_weighing weighing, size_t count, uint64_t *indices);

#endif
