/* Standard normals by a ziggurat of 256 layers (Marsaglia and Tsang, 2000), as NumPy's Generator
 * rounds it. About one value in 70 calls libm. */
#ifndef SB_DISTRIBUTIONS_ZIGGURAT_H
#define SB_DISTRIBUTIONS_ZIGGURAT_H

#include "core/generators/pcg64.h"

/* The next `count` values, at most SB_TILE. No more is drawn than one at a time would take. */
void sb_ziggurat_f32(sb_pcg64 *pcg, size_t count, float *out);
void sb_ziggurat_f64(sb_pcg64 *pcg, size_t count, double *out);

#endif
