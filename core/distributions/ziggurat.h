/* Standard normals and exponentials by ziggurats of 256 layers (Marsaglia and Tsang, 2000), as
 * NumPy's Generator rounds them. About one value in 50 calls exp or log1p. */
#ifndef SB_DISTRIBUTIONS_ZIGGURAT_H
#define SB_DISTRIBUTIONS_ZIGGURAT_H

#include "core/generators/pcg64.h"

/* The next `count` values, at most SB_TILE. No more is drawn than one at a time would take. */
void sb_ziggurat_normals_f32(sb_pcg64 *pcg, size_t count, float *out);
void sb_ziggurat_normals_f64(sb_pcg64 *pcg, size_t count, double *out);
void sb_ziggurat_exponentials_f32(sb_pcg64 *pcg, size_t count, float *out);
void sb_ziggurat_exponentials_f64(sb_pcg64 *pcg, size_t count, double *out);

#endif
