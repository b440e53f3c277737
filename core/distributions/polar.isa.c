#include "core/distributions/polar.h"

#include <math.h>

#define REAL float
#define TYPED(name) name##_f32
#define BELOW_ONE 0x1.fffffep-1F
#define LOG logf
#define SQRT sqrtf
#include "core/distributions/polar_template.h"

#define REAL double
#define TYPED(name) name##_f64
#define BELOW_ONE 0x1.fffffffffffffp-1
#define LOG log
#define SQRT sqrt
#include "core/distributions/polar_template.h"
