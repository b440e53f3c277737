/* The least and the greatest of a tensor's finite values. No dtype here is complex: the parts of a
 * complex number are summarised as reals. */
#ifndef SB_API_SUMMARY_EXTENT_H
#define SB_API_SUMMARY_EXTENT_H

#include "core/dtypes/dtype.h"

/* An end that is zero has no sign. */
typedef struct {
    double min, max;
    sb_int128 whole_min, whole_max; /* for an integer type, exact */
    bool may_skip_values;           /* one is not finite */
} sb_extent;

extern const sb_extent sb_empty_extent;

static inline bool sb_extent_is_empty(const sb_extent *extent) {
    return extent->min > extent->max;
}

/* From two codes. An end may be infinite or NaN. */
sb_extent sb_extent_between(const sb_dtype *dtype, uint64_t least, uint64_t most);

/* Of values that have 16 bits or more. */
sb_extent sb_extent_of(const sb_dtype *dtype, const void *raw, size_t count);
void sb_extent_join(sb_extent *extent, const sb_extent *later);

#endif
