/* Marsaglia's polar method, as libstdc++ and NumPy's RandomState round it.
 *
 * With a = 2u - 1 and then b = 2u - 1 from two unit draws, and r = a * a + b * b inside the unit
 * circle, k = sqrt((-2 * log(r)) / r) gives b * k and then a * k. */
#ifndef SB_DISTRIBUTIONS_POLAR_H
#define SB_DISTRIBUTIONS_POLAR_H

#include "core/engines/engine.h"
#include "core/isa/dispatch.h"

/* Writes the generator's next `count` draws from [0, 1), at most SB_TILE, as floats or doubles. */
typedef void sb_unit_draws(void *generator, size_t count, void *units);

typedef struct {
    sb_unit_draws *draw; /* of the type asked for */
    void *generator;
    bool keeps_rim; /* libstdc++ accepts r = 1; NumPy draws again */
} sb_polar_source;

/* The second value of a pair, until it is asked for. It starts as zeros. */
typedef struct {
    bool held;
    double value;
} sb_polar_spare;

/* The next `count` standard normals, at most SB_TILE. No more is drawn than one at a time would
 * take. A NULL `out` passes over them, which needs no logarithms. */
SB_DECLARE_KERNEL(void, sb_polar_f32,
                  (const sb_polar_source *source, sb_polar_spare *spare, size_t count, float *out))
SB_DECLARE_KERNEL(void, sb_polar_f64,
                  (const sb_polar_source *source, sb_polar_spare *spare, size_t count, double *out))

#endif
