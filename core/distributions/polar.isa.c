#include "core/distributions/polar.h"

#include "core/isa/vector.h"
#include "core/math/libm.h"

#include <math.h>

#define LANES (SB_VECTOR_BYTES / sizeof(REAL))

/* Writes a0 b0 a1 b1 ... */
SB_INLINE void v_store_pairs_f32(float *out, vf32 a, vf32 b) {
    v_pair zipped = v_zip((vu32)a, (vu32)b);
    for (size_t group = 0; group < SB_LANES / 4; group++) {
        memcpy(out + 8 * group, (const float *)&zipped.first + 4 * group, 4 * sizeof *out);
        memcpy(out + 8 * group + 4, (const float *)&zipped.second + 4 * group, 4 * sizeof *out);
    }
}

#define REAL float
#define VECTOR vf32
#define TYPED(name) name##_f32
#define BELOW_ONE 0x1.fffffep-1F
#define LOGS sb_logf_each
#define SQRT sqrtf
#include "core/distributions/polar_template.h"

#define REAL double
#define VECTOR vf64
#define TYPED(name) name##_f64
#define BELOW_ONE 0x1.fffffffffffffp-1
#define LOGS sb_log_each
#define SQRT sqrt
#include "core/distributions/polar_template.h"
