/* What the philox engine's table and its kernels share. docs/stream.md defines the stream. */
#ifndef SB_ENGINES_PHILOX_H
#define SB_ENGINES_PHILOX_H

#include "core/generators/philox.h"

/* The block number's top four bits choose a plane. */
#define SB_PLANE(number) ((uint64_t)(number) << 60)

/* One word per element of `quads`. */
static inline void sb_plane_words(const sb_draw *draw, int plane, const sb_quads *quads,
                                  uint32_t *words) {
    SB_KERNEL(sb_philox_words)(draw->seed, draw->seed2, SB_PLANE(plane), quads, words);
}

/* A real-valued op computes `noise * scale + offset`, and holds that within [least, most], which
 * are values of the output's dtype. */
typedef struct {
    double offset, scale, least, most;
    bool in_float64; /* even if the dtype is narrower */
    bool halved;     /* uniform: offset and scale are halves, since the width overflows */

    /* truncated_normal */
    bool from_bound; /* the noise is the distance from the nearer bound, not from the mean */
    double mass, centre, below, above;
    double curvature;
} sb_real_params;

#define SB_REAL_KERNEL(name, type)                                                                 \
    SB_DECLARE_KERNEL(void, name, (const sb_draw *draw, const sb_quads *quads, type out[]))

SB_REAL_KERNEL(sb_uniform_f32, float)
SB_REAL_KERNEL(sb_uniform_f64, double)
SB_REAL_KERNEL(sb_normal_f32, float)
SB_REAL_KERNEL(sb_normal_f64, double)
SB_REAL_KERNEL(sb_truncated_normal_f32, float)
SB_REAL_KERNEL(sb_truncated_normal_f64, double)
SB_DECLARE_KERNEL(void, sb_truncated_normal_setup,
                  (double low, double high, double mean, double std, sb_real_params *params))

/* bernoulli's params are the bytes of a 1 in the output's dtype. */
SB_DECLARE_KERNEL(void, sb_bernoulli, (const sb_draw *draw, const sb_quads *quads, void *out))
SB_DECLARE_KERNEL(void, sb_randint, (const sb_draw *draw, const sb_quads *quads, void *out))
SB_DECLARE_KERNEL(void, sb_permutation,
                  (const sb_draw *draw, uint64_t first, size_t count, void *out))

/* core/engines/philox/reals.c */
bool sb_philox_prepare_uniform(sb_draw *draw, sb_error *error);
bool sb_philox_prepare_normal(sb_draw *draw, sb_error *error);
bool sb_philox_prepare_truncated_normal(sb_draw *draw, sb_error *error);
void sb_philox_fill_uniform(const sb_draw *draw, const sb_quads *quads, void *out);
void sb_philox_fill_normal(const sb_draw *draw, const sb_quads *quads, void *out);
void sb_philox_fill_truncated_normal(const sb_draw *draw, const sb_quads *quads, void *out);

#endif
