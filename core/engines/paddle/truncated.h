/* Paddle's truncated normal: the inverse CDF, through its own inverse error function. */
#ifndef SB_ENGINES_PADDLE_TRUNCATED_H
#define SB_ENGINES_PADDLE_TRUNCATED_H

#include "core/engine.h"

bool sb_paddle_prepare_truncated(sb_draw *draw, sb_error *error);

/* Turns unit draws into values, in place: doubles for float64, else floats. */
void sb_paddle_truncate(const sb_draw *draw, size_t count, void *values);

#endif
