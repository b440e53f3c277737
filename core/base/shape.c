#include "core/base/shape.h"

#include <inttypes.h>

bool sb_shape_is_known(const sb_shape *shape) {
    for (int axis = 0; axis < shape->rank; axis++) {
        if (shape->dims[axis] < 0) {
            return false;
        }
    }
    return true;
}

uint64_t sb_shape_count(const sb_shape *shape) {
    uint64_t count = 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        count *= shape->dims[axis] < 0 ? 0 : (uint64_t)shape->dims[axis];
    }
    return count;
}

bool sb_fail_rank(sb_error *error, const char *field, size_t rank) {
    return sb_fail(error, field, "%s has rank %zu; the limit is %d", field, rank, SB_MAX_RANK);
}

bool sb_shape_check(const sb_shape *shape, const char *field, sb_error *error) {
    if (shape->rank < 0 || shape->rank > SB_MAX_RANK) {
        return sb_fail_rank(error, field, (size_t)shape->rank);
    }
    sb_uint128 count = 1;
    for (int axis = 0; sb_rank_is_known(shape) && axis < shape->rank; axis++) {
        int64_t dim = shape->dims[axis];
        if (dim < SB_UNKNOWN_DIM) {
            return sb_fail(error, field,
                           "dimension %d of %s is %" PRId64 "; it must be 0 or more, or -1 if "
                           "unknown ([-2] alone is an unknown rank)",
                           axis, field, dim);
        }
        count *= dim < 0 ? 1 : (uint64_t)dim;
        count = SB_MIN(count, SB_MAX_ELEMENTS + 1);
    }
    if (count > SB_MAX_ELEMENTS) {
        return sb_fail(error, field, "%s %s has more elements than the limit of 2^60 (%" PRIu64 ")",
                       field, sb_shape_text(shape).text, SB_MAX_ELEMENTS);
    }
    return true;
}

bool sb_shape_unify(sb_shape *shape, const sb_shape *other) {
    if (!sb_rank_is_known(shape) || !sb_rank_is_known(other)) {
        *shape = sb_rank_is_known(shape) ? *shape : *other;
        return true;
    }
    for (int axis = 0; shape->rank == other->rank && axis < shape->rank; axis++) {
        int64_t *dim = &shape->dims[axis];
        if (*dim >= 0 && other->dims[axis] >= 0 && *dim != other->dims[axis]) {
            return false;
        }
        *dim = SB_MAX(*dim, other->dims[axis]);
    }
    return shape->rank == other->rank;
}
