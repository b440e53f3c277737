/* The histogram and the moments of a tensor's finite values, once their extent is known. */
#ifndef SB_API_SUMMARY_BINS_H
#define SB_API_SUMMARY_BINS_H

#include "api/summary/extent.h"

#define SB_BINS 64

/* Moments are of a value's offset, (value - min) * scale, which can neither overflow nor cancel. */
typedef struct {
    const sb_dtype *dtype;
    sb_extent range;
    double scale, span;
    double edges[SB_BINS + 1]; /* numpy.histogram's, but the last is infinite */
} sb_bins;

/* The range is not empty. */
void sb_bins_lay_out(const sb_dtype *dtype, const sb_extent *range, sb_bins *bins);

typedef struct {
    double count, mean, squares;
} sb_moments;

typedef struct {
    uint64_t counts[SB_BINS];
    sb_moments moments;
} sb_figures;

void sb_figures_join(sb_figures *figures, const sb_figures *more);

/* Adds values that have 16 bits or more. */
void sb_bins_take(const sb_bins *bins, const void *raw, size_t count, sb_figures *figures);

/* Adds one finite value `count` times. */
void sb_bins_take_equal(const sb_bins *bins, uint64_t code, uint64_t count, sb_figures *figures);

#endif
