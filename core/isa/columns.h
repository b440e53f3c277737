/* Reading a table of doubles by rows, for kernels of at most eight lanes. */
#ifndef SB_ISA_COLUMNS_H
#define SB_ISA_COLUMNS_H

#include "core/isa/vector.h"

typedef double sb_two_doubles __attribute__((vector_size(16), aligned(8)));

typedef struct {
    vf64 first, second;
} v_columns;

/* Two neighbouring columns, from one row for each lane. avx2.h says why this is no gather. */
SB_INLINE v_columns v_columns_f64(const double *const *rows, int column) {
    sb_two_doubles a = *(const sb_two_doubles *)(rows[0] + column);
    sb_two_doubles b = *(const sb_two_doubles *)(rows[1] + column);
#if SB_LANES_64 == 4
    vf64 even = _mm256_set_m128d(_mm_loadu_pd(rows[2] + column), a);
    vf64 odd = _mm256_set_m128d(_mm_loadu_pd(rows[3] + column), b);
    return (v_columns){_mm256_unpacklo_pd(even, odd), _mm256_unpackhi_pd(even, odd)};
#else
    return (v_columns){{a[0], b[0]}, {a[1], b[1]}};
#endif
}

#endif
