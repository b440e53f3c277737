/* The inference rules: what shape and dtype a request comes to. */
#ifndef SB_INFER_H
#define SB_INFER_H

#include "core/base/shape.h"
#include "core/plan/spec.h"

/* The rule for a shape given as a tensor. `values` holds its elements, or is NULL if they are
 * unknown. */
bool sb_infer_shape_tensor(const char *dtype, int tensor_rank, const sb_shape *values,
                           const char *field, sb_shape *shape, sb_error *error);

/* The shape before the op's rule has seen it, and the check of what that rule made of it. */
bool sb_infer_shape(const sb_op *op, const sb_spec *spec, sb_shape *shape, sb_error *error);
bool sb_infer_reshaped(const sb_op *op, const sb_spec *spec, sb_shape *shape, sb_error *error);

/* Sets the draw's dtypes and its sampler, from its engine and op. */
bool sb_infer_dtype(const sb_spec *spec, sb_draw *draw, sb_error *error);

/* The ops that random_normal becomes. Unused places are NULL. */
void sb_infer_lowering(const sb_draw *draw, const char *ops[3]);

/* The type in which the engine's framework holds a list of Python floats. */
const sb_dtype *sb_default_float(const sb_engine *engine);

#endif
