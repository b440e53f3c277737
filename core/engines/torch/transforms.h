/* PyTorch's arithmetic on unit draws, fused where its AVX2 build fuses. Each works in place on a
 * tile of SB_TILE elements, and may overwrite those past `count`. */
#ifndef SB_TORCH_TRANSFORMS_H
#define SB_TORCH_TRANSFORMS_H

#include "core/isa/dispatch.h"

#define SB_TORCH_TAU 0x1.921fb54442d18p+2

/* Box-Muller pairs element j of a block with element j + 8. */
#define SB_TORCH_BLOCK 16

/* A value that reaches `limit` becomes `low`. */
typedef struct {
    double low, span, limit;
} sb_torch_interval;

/* The float32 kernels start from words, the float64 ones from unit draws. */
SB_DECLARE_KERNEL(void, sb_torch_uniform_f32,
                  (const sb_torch_interval *interval, size_t count, void *tile))
SB_DECLARE_KERNEL(void, sb_torch_uniform_f64,
                  (const sb_torch_interval *interval, size_t count, double *tile))

/* `count` is whole blocks, and no more is written. `out` may be the tile. */
SB_DECLARE_KERNEL(void, sb_torch_normal_f32,
                  (float mean, float std, size_t count, const void *tile, float *out))
SB_DECLARE_KERNEL(void, sb_torch_normal_f64, (double mean, double std, size_t count, double *tile))

/* Words become 1 where their unit draw is below p, else 0. */
SB_DECLARE_KERNEL(void, sb_torch_bernoulli_f32, (float p, size_t count, uint32_t *tile))

#endif
