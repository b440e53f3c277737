/* These often follow scalar work, so they keep to 256 bits: some CPUs slow their clock for more. */
#include "core/distributions/line.h"

void SB_HERE(sb_apply_line_f32)(sb_line line, size_t count, float *values) {
    float scale = (float)line.scale, shift = (float)line.shift;
#pragma omp simd simdlen(8)
    for (size_t i = 0; i < count; i++) {
        values[i] = values[i] * scale + shift;
    }
}

void SB_HERE(sb_apply_line_f64)(sb_line line, size_t count, double *values) {
#pragma omp simd simdlen(4)
    for (size_t i = 0; i < count; i++) {
        values[i] = values[i] * line.scale + line.shift;
    }
}
