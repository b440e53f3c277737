/* Reading a table of doubles by rows, for kernels of at most eight lanes. */
#ifndef SB_TABLE_COLUMN_H
#define SB_TABLE_COLUMN_H

#include "core/isa/vector.h"

/* column[place] for each lane. avx2.h says why this is no gather. */
SB_INLINE vf64 v_column_f64(const double *column, vu64 places) {
#if SB_LANES_64 == 4
    return (vf64){column[places[0]], column[places[1]], column[places[2]], column[places[3]]};
#else
    return (vf64){column[places[0]], column[places[1]]};
#endif
}

/* a * b + c, where b and c may be vectors or numbers. */
#define V_FMA(a, b, c) v_fma_f64(a, (b) - (vf64){0}, (c) - (vf64){0})

#endif
