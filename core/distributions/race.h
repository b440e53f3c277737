/* torch.multinomial without replacement, or of one sample. Each weight of x is divided by an
 * exponential draw, and the highest of each row win. The engine gives the draws. */
#ifndef SB_DISTRIBUTIONS_RACE_H
#define SB_DISTRIBUTIONS_RACE_H

#include "core/distributions/top_k.h"
#include "core/engines/engine.h"

/* Writes elements `first` to `first + count` of exponential_(1) in x's shape and dtype. They are
 * asked for in order, and at most SB_TILE at once. */
typedef void sb_race_times(sb_walk *walk, uint64_t first, size_t count, double *times);

/* As sb_top_k. It decides the order of ties. */
typedef void sb_race_ranking(sb_ranked *entries, size_t count, size_t k);

/* Refuses rows that PyTorch finds too long. */
bool sb_multinomial_check_rows(const sb_draw *draw, sb_error *error);

/* The room for the result at the start of the scratch, rounded up so that doubles may follow. */
uint64_t sb_multinomial_indices_bytes(const sb_draw *draw);

/* The build needs x's data. It leaves the winners at the start of the scratch, as uint32_t, which
 * is where sb_shuffle_next reads them. */
bool sb_race_prepare(sb_draw *draw, sb_error *error);
bool sb_race_build(sb_walk *walk, sb_race_times *draw_times, sb_race_ranking *rank);

#endif
