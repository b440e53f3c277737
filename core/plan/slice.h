/* NumPy's slices, without steps. */
#ifndef SB_SLICE_H
#define SB_SLICE_H

#include "core/base/error.h"

/* An axis of the whole tensor and the part of it that is kept. Unknown sizes are -1. */
typedef struct {
    int64_t size, start, length;
    bool dropped; /* by a plain index */
} sb_axis;

/* Fills one axis per dimension of `shape`. A NULL text keeps everything. */
bool sb_slice_parse(const char *text, const sb_shape *shape, sb_axis *axes, sb_error *error);

#endif
