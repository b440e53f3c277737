/* Where codes are few, the figures come from how often each occurs. */
#ifndef SB_API_SUMMARY_TALLY_H
#define SB_API_SUMMARY_TALLY_H

#include "api/summary/bins.h"

typedef struct {
    const sb_dtype *dtype;
    uint64_t first_code;
    size_t code_count; /* or 0, if they are too many to tally */
    uint64_t *counts;
} sb_code_tally;

/* The bytes that the counts may take. */
size_t sb_code_tally_bytes(const sb_dtype *dtype, uint64_t values);

/* Of every code of the dtype, or, given its `range`, of those of an integer type that lie there.
 * `room` has sb_code_tally_bytes. */
sb_code_tally sb_code_tally_start(const sb_dtype *dtype, uint64_t values, const sb_extent *range,
                                  void *room);

void sb_code_tally_add(const sb_code_tally *tally, const void *raw, size_t count);

/* Lays out the bins and fills them, unless no value was finite. */
void sb_code_tally_finish(const sb_code_tally *tally, sb_bins *bins, sb_figures *figures);

#endif
