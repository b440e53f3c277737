/* What the philox engine's table and its kernels share. docs/stream.md defines the stream. */
#ifndef SB_ENGINES_PHILOX_H
#define SB_ENGINES_PHILOX_H

#include "core/engines/words.h"
#include "core/isa/dispatch.h"

/* A permutation of up to this many elements is a shuffle. */
#define SB_LARGEST_SHUFFLE 1024

/* The words of up to SB_TILE consecutive elements. Returns where they start in `run`. */
typedef struct {
    _Alignas(64) uint32_t words[SB_TILE + 4];
} sb_word_run;
const uint32_t *sb_plane_run(const sb_draw *draw, int plane, uint64_t first, size_t count,
                             sb_word_run *run);

/* What randint over `range` gives in `dtype`, under the draw's seeds. */
void sb_philox_integers(const sb_draw *draw, sb_range range, const sb_dtype *dtype,
                        const sb_quads *quads, void *out);

/* A real-valued op computes `noise * scale + offset`, and holds that within [least, most], which
 * are values of the output's dtype. */
typedef struct {
    double offset, scale, least, most;
    bool halved; /* uniform: offset and scale are halves, since the width overflows */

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
SB_REAL_KERNEL(sb_exponential_f32, float)
SB_REAL_KERNEL(sb_exponential_f64, double)
SB_REAL_KERNEL(sb_truncated_normal_f32, float)
SB_REAL_KERNEL(sb_truncated_normal_f64, double)
SB_DECLARE_KERNEL(void, sb_truncated_normal_setup,
                  (double low, double high, double mean, double std, sb_real_params *params))

/* bernoulli's params are the bytes of a 1 in the output's dtype. */
SB_DECLARE_KERNEL(void, sb_bernoulli, (const sb_draw *draw, const sb_quads *quads, void *out))
SB_DECLARE_KERNEL(void, sb_randint, (const sb_draw *draw, const sb_quads *quads, void *out))
SB_DECLARE_KERNEL(void, sb_permutation,
                  (const sb_draw *draw, uint64_t first, size_t count, void *out))

/* floats' params are the sb_range of its ordinals. */
SB_DECLARE_KERNEL(void, sb_floats, (const sb_draw *draw, const sb_quads *quads, void *out))
SB_DECLARE_KERNEL(void, sb_choice, (const sb_draw *draw, const sb_quads *quads, void *out))
SB_DECLARE_KERNEL(void, sb_offsets, (const sb_draw *draw, uint64_t first, size_t count, void *out))
SB_DECLARE_KERNEL(void, sb_constant, (const sb_draw *draw, uint64_t first, size_t count, void *out))
SB_DECLARE_KERNEL(void, sb_iota, (const sb_draw *draw, uint64_t first, size_t count, void *out))

void sb_philox_fill_permutation(const sb_draw *draw, uint64_t first, size_t count, void *out);

/* multinomial.c */
bool sb_philox_prepare_multinomial(sb_draw *draw, sb_error *error);
bool sb_philox_build_multinomial(sb_walk *walk);
void sb_philox_next_multinomial(sb_walk *walk, size_t count, void *out);

/* What `bits` gives as uint8. */
void sb_philox_bytes(const sb_draw *draw, uint64_t offset, size_t size, void *out);

/* codes.c */
bool sb_philox_prepare_codes(sb_draw *draw, sb_error *error);
void sb_philox_fill_codes(const sb_draw *draw, uint64_t first, size_t count, void *out);

/* reals.c */
bool sb_philox_prepare_floats(sb_draw *draw, sb_error *error);
bool sb_philox_prepare_exponential(sb_draw *draw, sb_error *error);
void sb_philox_fill_exponential(const sb_draw *draw, const sb_quads *quads, void *out);
bool sb_philox_prepare_uniform(sb_draw *draw, sb_error *error);
bool sb_philox_prepare_normal(sb_draw *draw, sb_error *error);
bool sb_philox_prepare_truncated_normal(sb_draw *draw, sb_error *error);
void sb_philox_fill_uniform(const sb_draw *draw, const sb_quads *quads, void *out);
void sb_philox_fill_normal(const sb_draw *draw, const sb_quads *quads, void *out);
void sb_philox_fill_truncated_normal(const sb_draw *draw, const sb_quads *quads, void *out);

#endif
