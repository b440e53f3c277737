/* The histogram and the moments of a tensor's finite values, once their extent is known. */
#ifndef SB_API_SUMMARY_BINS_H
#define SB_API_SUMMARY_BINS_H

#include "api/summary/extent.h"

#define SB_BINS 64

/* Moments are rounded block by block, so this number decides their last digits. It is frozen. */
#define SB_BLOCK 1024

static inline size_t sb_blocks_of(size_t values) {
    return (values + SB_BLOCK - 1) / SB_BLOCK;
}

/* Moments are of a value's offset, (value - min) * scale, which can neither overflow nor cancel. */
typedef struct {
    const sb_dtype *dtype;
    sb_extent range;
    double scale, span;
    double edges[SB_BINS + 1]; /* numpy.histogram's, but the last is infinite */
    /* A table of the codes from `first_code` on, or else NULL. One that is not finite has offset 0,
     * and bin SB_BINS. */
    uint64_t first_code;
    double *offset_of;
    uint8_t *bin_of;
} sb_bins;

/* The bytes of a table of the dtype's codes, or 0 if `values` are too few to repay one. */
size_t sb_bins_table_bytes(const sb_dtype *dtype, uint64_t values);

/* The range is not empty. `table` has that many bytes, or is NULL. */
void sb_bins_lay_out(const sb_dtype *dtype, const sb_extent *range, void *table, sb_bins *bins);

typedef struct {
    double count, mean, squares;
} sb_moments;

void sb_moments_join(sb_moments *moments, const sb_moments *more);

/* Adds the values to `counts`, and writes the moments of each block of them. For a 4-bit type, the
 * first of `blocks` has those of all the values, and the others are empty. */
void sb_bins_take(const sb_bins *bins, const void *raw, size_t count, uint64_t counts[SB_BINS],
                  sb_moments *blocks);

#endif
