#include "core/distributions/polar.h"

#include "core/math/libm.h"

#include <math.h>

#define REAL float
#define TYPED(name) name##_f32
#define BELOW_ONE 0x1.fffffep-1F
#define LOGS sb_logf_each
#define SQRT sqrtf
#include "core/distributions/polar_template.h"

#define REAL double
#define TYPED(name) name##_f64
#define BELOW_ONE 0x1.fffffffffffffp-1
#define LOGS sb_log_each
#define SQRT sqrt
#include "core/distributions/polar_template.h"
