/* One requested tensor: its plan, and how it is to be written. */
#ifndef SB_API_TENSOR_TENSOR_H
#define SB_API_TENSOR_TENSOR_H

#include "api/formats/format.h"
#include "api/input/fields.h"

typedef struct {
    sb_plan *plan;
    void *x_data;     /* what the plan's x points at, unless that is an upload */
    const char *name; /* in the arena */
    const sb_format *format;
} sb_tensor;

/* Takes `x_data` over. The shape may be unknown. After an error there is nothing to free. */
bool sb_tensor_plan(sb_decoded *decoded, sb_tensor *tensor, sb_error *error);

void sb_tensor_free(sb_tensor *tensor);

static inline uint64_t sb_tensor_bytes(const sb_tensor *tensor) {
    return sb_plan_bytes(tensor->plan);
}

static inline sb_part sb_part_of(const sb_tensor *tensor) {
    return (sb_part){tensor->name,
                     tensor->plan->dtype,
                     sb_plan_shape(tensor->plan),
                     sb_tensor_bytes(tensor),
                     0,
                     tensor->plan->draw.block};
}

/* With the zeros that its format puts after it, when it is alone in a file. */
static inline uint64_t sb_tensor_padded_bytes(const sb_tensor *tensor) {
    return sb_padded(sb_tensor_bytes(tensor), sb_alignment(tensor->format, NULL));
}

/* The element that holds a byte of the raw data. */
static inline uint64_t sb_element_at_byte(const sb_tensor *tensor, uint64_t byte) {
    return (uint64_t)((sb_uint128)byte * 8 / (unsigned)tensor->plan->dtype->bits);
}

/* The limits on a sequential engine, for reading from element `first`. */
bool sb_tensor_check_cost(const sb_limits *limits, const sb_tensor *tensor, uint64_t first,
                          sb_error *error);

/* What the plan and a reader of it occupy. */
uint64_t sb_tensor_memory(const sb_tensor *tensor);

#endif
