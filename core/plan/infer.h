/* The inference rules: what shape and dtype a request comes to. */
#ifndef SB_INFER_H
#define SB_INFER_H

#include "core/engine.h"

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

/* The rule for a shape given as a tensor. `values` holds its elements, or is NULL if they are
 * unknown. */
bool sb_infer_shape_tensor(const char *dtype, int tensor_rank, const sb_shape *values,
                           const char *field, sb_shape *shape, sb_error *error);

bool sb_infer_shape(const sb_op *op, const sb_request *request, sb_shape *shape, sb_error *error);

/* Sets the draw's `dtype`, `x_dtype` and `sampler`, from its `op`. */
bool sb_infer_dtype(const sb_engine *engine, const sb_request *request, sb_draw *draw,
                    sb_error *error);

/* The ops that random_normal becomes. Unused places are NULL. */
void sb_infer_lowering(const sb_draw *draw, const char *ops[3]);

#endif
