/* A tensor as a file describes it. */
#ifndef SB_API_PART_H
#define SB_API_PART_H

#include "api/tensor.h"

typedef struct {
    const char *name;
    const sb_dtype *dtype;
    sb_shape shape;
    uint64_t size;   /* of its raw bytes */
    uint64_t offset; /* of those, in the body that holds them */
} sb_part;

static inline sb_part sb_part_of(const sb_tensor *tensor) {
    return (sb_part){tensor->name, tensor->plan->dtype, sb_plan_shape(tensor->plan),
                     sb_tensor_bytes(tensor), 0};
}

/* Whether an empty tensor's other dimensions come to 2^63 bytes or more. NumPy, PyTorch and
 * safetensors multiply those up, and then refuse the file. */
static inline bool sb_part_overflows(const sb_part *part) {
    double bytes = (double)part->dtype->size;
    for (int axis = 0; !part->size && axis < part->shape.rank; axis++) {
        bytes *= (double)SB_MAX(part->shape.dims[axis], 1);
    }
    return bytes >= 0x1p63;
}

#endif
