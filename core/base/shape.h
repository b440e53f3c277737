/* Shapes, in which a dimension or the rank may be unknown. */
#ifndef SB_BASE_SHAPE_H
#define SB_BASE_SHAPE_H

#include "core/base/error.h"

#define SB_UNKNOWN_DIM (-1)
#define SB_UNKNOWN_RANK (-2) /* as the only dimension */
#define SB_MAX_ELEMENTS ((uint64_t)1 << 60)

static inline bool sb_rank_is_known(const sb_shape *shape) {
    return shape->rank != 1 || shape->dims[0] != SB_UNKNOWN_RANK;
}

bool sb_shape_is_known(const sb_shape *shape);

/* Of a shape that passed sb_shape_check; 0 if it is not known. */
uint64_t sb_shape_count(const sb_shape *shape);

bool sb_shape_check(const sb_shape *shape, const char *field, sb_error *error);
bool sb_fail_rank(sb_error *error, const char *field, size_t rank);

/* Completes `shape` with what `other` knows. Returns false if they disagree. */
bool sb_shape_unify(sb_shape *shape, const sb_shape *other);

#endif
