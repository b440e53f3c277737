/* What PyTorch does alike on the CPU and on a card. */
#ifndef SB_DISTRIBUTIONS_PYTORCH_H
#define SB_DISTRIBUTIONS_PYTORCH_H

#include "core/ops/draw.h"

/* For the rows of both tables. PyTorch has few kernels for the wider unsigned types. */
#define SB_PYTORCH_FLOATS (SB_WIDE_FLOATS | SB_HALF_FLOATS)
#define SB_PYTORCH_INTEGERS ((SB_INTEGERS & ~SB_UNSIGNED) | SB_ONLY(UINT8))
#define SB_FROM(major, minor) .releases = {.from = SB_RELEASE(major, minor, 0)}
#define SB_BEFORE(major, minor) .releases = {.before = SB_RELEASE(major, minor, 0)}

/* From this range on, an integer takes two words. */
#define SB_PYTORCH_WIDE_RANGE ((uint64_t)1 << 28)

bool sb_pytorch_check_randint(const sb_draw *draw, sb_error *error);

/* Gives a randint the bounds of Tensor.random_(): from 0, all that the dtype holds exactly. */
bool sb_pytorch_bare_random(sb_draw *draw, sb_error *error);

static inline bool sb_pytorch_takes_two_words(const sb_draw *draw) {
    /* Older releases overlook uint64, which so gets only the first 2^32 values of its range. */
    if (draw->release < SB_RELEASE(2, 7, 0)) {
        return draw->high - draw->low > UINT32_MAX &&
               sb_dtype_in(draw->dtype, SB_ONLY(INT64) | SB_ONLY(FLOAT64));
    }
    return draw->high - draw->low >= SB_PYTORCH_WIDE_RANGE && !draw->is_bare_random;
}

/* A scalar p of torch.bernoulli stands for a tensor of that value. This is that tensor's dtype, or
 * that of x. */
const sb_dtype *sb_pytorch_chance_dtype(const sb_draw *draw);

/* Writes up to SB_TILE zeros and ones in any real dtype. */
void sb_pytorch_store_flags(const sb_dtype *dtype, const uint32_t *flags, size_t count, void *out);

/* The 16-bit types are worked in float32. This is the last working value from `value` towards
 * `side`, an infinity, that still rounds to `value` in the dtype. */
double sb_pytorch_rounding_edge(const sb_dtype *dtype, double value, float side);

#endif
