/* A tensor as a file describes it. */
#ifndef SB_API_FORMATS_PART_H
#define SB_API_FORMATS_PART_H

#include "api/tensor/tensor.h"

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

#endif
