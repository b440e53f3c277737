#include "api/formats/part.h"

bool sb_part_check_empty(const sb_part *part, sb_error *error) {
    double bytes = (double)part->dtype->size;
    bool is_empty = false;
    for (int axis = 0; axis < part->shape.rank; axis++) {
        is_empty |= !part->shape.dims[axis];
        bytes *= (double)SB_MAX(part->shape.dims[axis], 1);
    }
    return !is_empty || bytes < 0x1p63 ||
           sb_fail(error, "shape",
                   "this format's loaders reject the shape %.120s: it is empty, but its other "
                   "dimensions come to 2^63 bytes or more; use smaller ones, or format indexed",
                   sb_shape_text(&part->shape).text);
}
