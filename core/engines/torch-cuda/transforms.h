/* From a batch of words to values, as cuRAND and PyTorch's CUDA kernels compute them. `count` is at
 * most SB_THREAD_BATCH, and each kernel works on to a multiple of two vectors. A line is fused: it
 * rounds once. */
#ifndef SB_TORCH_CUDA_TRANSFORMS_H
#define SB_TORCH_CUDA_TRANSFORMS_H

#include "core/distributions/line.h"
#include "core/generators/philox_threads.h"

/* A value from `least_like_high` to `most_like_high` would round to high, and becomes low. */
typedef struct {
    sb_line line;
    double least_like_high, most_like_high;
} sb_cuda_interval;

/* A word stands for a unit in (0, 1]. The product is exact. */
static inline float sb_cuda_unit(uint32_t word) {
    return (float)word * 0x1p-32F + 0x1p-33F;
}

SB_DECLARE_KERNEL(void, sb_cuda_uniform_f32,
                  (const sb_cuda_interval *interval, const uint32_t *words, size_t count,
                   float *out))
SB_DECLARE_KERNEL(void, sb_cuda_exponential_f32,
                  (float scale, const uint32_t *words, size_t count, float *out))
/* That of PyTorch 2.16. `least` is a floor on the values before they are scaled. */
SB_DECLARE_KERNEL(void, sb_cuda_fine_exponential_f32,
                  (float scale, float least, const uint32_t *words, size_t count, float *out))
/* 1 where the unit is below `limit`, else 0. */
SB_DECLARE_KERNEL(void, sb_cuda_below_f32,
                  (float limit, const uint32_t *words, size_t count, uint32_t *out))
/* Box-Muller has two steps. The first turns a pair of words into a radius and an angle, in place,
 * and the second takes the sine or the cosine. */
SB_DECLARE_KERNEL(void, sb_cuda_polar_f32, (uint32_t * radii, uint32_t *angles, size_t count))
SB_DECLARE_KERNEL(void, sb_cuda_normal_f32,
                  (sb_line line, const uint32_t *radii, const uint32_t *angles, bool cosine,
                   size_t count, float *out))
SB_DECLARE_KERNEL(void, sb_cuda_exp_f32, (float *values, size_t count))

/* A float64 unit takes two words, so a block holds two: `lane` is 0 or 1. */
SB_DECLARE_KERNEL(void, sb_cuda_uniform_f64,
                  (const sb_cuda_interval *interval, const sb_thread_words *block, unsigned lane,
                   size_t count, double *out))
SB_DECLARE_KERNEL(void, sb_cuda_exponential_f64,
                  (double scale, const sb_thread_words *block, unsigned lane, size_t count,
                   double *out))
SB_DECLARE_KERNEL(void, sb_cuda_normals_f64,
                  (sb_line line, const sb_thread_words *block, size_t count, double *sines,
                   double *cosines))
SB_DECLARE_KERNEL(void, sb_cuda_exp_f64, (double *values, size_t count))

#endif
