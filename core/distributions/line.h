/* The last step of most distributions: value * scale + shift. */
#ifndef SB_DISTRIBUTIONS_LINE_H
#define SB_DISTRIBUTIONS_LINE_H

#include "core/isa/dispatch.h"

typedef struct {
    double scale, shift;
} sb_line;

/* In place, rounding after the product and after the sum. A shift of -0 changes nothing. */
SB_DECLARE_KERNEL(void, sb_apply_line_f32, (sb_line line, size_t count, float *values))
SB_DECLARE_KERNEL(void, sb_apply_line_f64, (sb_line line, size_t count, double *values))

#endif
