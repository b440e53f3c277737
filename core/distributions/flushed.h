/* Parameters as JAX and TensorFlow see them: rounded to the dtype, with subnormals as zero. */
#ifndef SB_DISTRIBUTIONS_FLUSHED_H
#define SB_DISTRIBUTIONS_FLUSHED_H

#include "core/distributions/line.h"
#include "core/engines/engine.h"

/* float16's subnormals survive, being ordinary values of float32. */
double sb_flushed(const sb_dtype *dtype, double value);

/* These refuse what is infinite in the dtype: the NaNs that follow differ from CPU to CPU. */
bool sb_flushed_uniform(const sb_draw *draw, sb_line *scaling, sb_error *error);
bool sb_flushed_normal(const sb_draw *draw, sb_line *scaling, sb_error *error);

#endif
