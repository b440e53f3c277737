/* Paddle's truncated normal: the inverse CDF, through its own inverse error function. */
#ifndef SB_ENGINES_PADDLE_TRUNCATED_H
#define SB_ENGINES_PADDLE_TRUNCATED_H

#include "core/engines/engine.h"
#include "core/isa/dispatch.h"

typedef struct {
    double low, high, mean, std;
    double cdf_low, cdf_span;
} sb_paddle_truncation;

/* Rounds to the working type: float64 if `wide`, else float32. One operation on floats, done in
 * double and then rounded, equals the operation in float. */
static inline double sb_paddle_round(bool wide, double value) {
    return wide ? value : (float)value;
}

bool sb_paddle_prepare_truncated(sb_draw *draw, sb_error *error);

/* Turns unit draws into values, in place: doubles for float64, else floats. */
SB_DECLARE_KERNEL(void, sb_paddle_truncate, (const sb_draw *draw, size_t count, void *values))

#endif
