/* The range, moments and histogram of a tensor's finite values, taken piece by piece. No function
 * here takes a complex type: its parts are summarised as reals. */
#ifndef SB_API_SUMMARY_FIGURES_H
#define SB_API_SUMMARY_FIGURES_H

#include "core/dtypes/dtype.h"

#define SB_BINS 64

/* Moments are rounded block by block, so this number decides their last digits. */
#define SB_MOMENT_BLOCK 1024

typedef struct {
    uint64_t finite, non_finite;
    double min, max;
    sb_int128 whole_min, whole_max; /* for an integer type, exact */
} sb_extent;

extern const sb_extent sb_empty_extent;

/* Its bounds may include those of `before`, which save work, but its counts are its own. */
sb_extent sb_extent_of(const sb_dtype *dtype, const void *values, size_t count,
                       const sb_extent *before);
void sb_extent_join(sb_extent *range, const sb_extent *more);

/* Moments are of a value's offset, (value - min) * scale, which can neither overflow nor cancel. */
typedef struct {
    sb_extent range;
    double scale, span;
    double edges[SB_BINS + 1]; /* numpy.histogram's, but the last is infinite */
} sb_bins;

/* The range holds at least one value. */
void sb_bins_lay_out(const sb_extent *range, sb_bins *bins);

typedef struct {
    double count, mean, squares;
} sb_moments;

void sb_moments_join(sb_moments *moments, const sb_moments *more);

/* Adds the values to `counts`, and writes the moments of each block of them. */
void sb_bins_take(const sb_bins *bins, const sb_dtype *dtype, const void *values, size_t count,
                  uint64_t counts[SB_BINS], sb_moments *blocks);

/* Adds one value, `times` over. */
void sb_bins_take_repeated(const sb_bins *bins, const sb_dtype *dtype, const void *value,
                           uint64_t times, uint64_t counts[SB_BINS], sb_moments *moments);

#endif
