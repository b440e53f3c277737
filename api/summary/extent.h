/* The least and the greatest of a tensor's finite values. No dtype here is complex: the parts of a
 * complex number are summarised as reals. */
#ifndef SB_API_SUMMARY_EXTENT_H
#define SB_API_SUMMARY_EXTENT_H

#include "core/dtypes/dtype.h"

/* Of zeros with both signs, the last in the tensor counts; in a 4-bit type, either may. */
typedef struct {
    double min, max;
    sb_int128 whole_min, whole_max; /* for an integer type, exact */
    bool may_skip_values;           /* one is not finite; for 8 bits or less, that may go unseen */
} sb_extent;

extern const sb_extent sb_empty_extent;

static inline bool sb_extent_is_empty(const sb_extent *extent) {
    return extent->min > extent->max;
}

/* `count` is not 0. */
sb_extent sb_extent_of(const sb_dtype *dtype, const void *raw, size_t count);
void sb_extent_join(sb_extent *extent, const sb_extent *later);

/* Whether no value of the dtype could widen it. */
bool sb_extent_is_full(const sb_dtype *dtype, const sb_extent *extent);

#endif
