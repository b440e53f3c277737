#include "core/distributions/libstdcxx.h"

void SB_HERE(sb_cxx_line_f32)(const sb_cxx_line *line, size_t count, float *values) {
    float scale = (float)line->scale, offset = (float)line->offset;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        values[i] = values[i] * scale + offset;
    }
}

void SB_HERE(sb_cxx_line_f64)(const sb_cxx_line *line, size_t count, double *values) {
    double scale = line->scale, offset = line->offset;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        values[i] = values[i] * scale + offset;
    }
}
