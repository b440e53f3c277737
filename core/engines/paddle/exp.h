/* paddle.exp on the CPU, which is Eigen's exp built for AVX without FMA. Eigen takes whole 32-byte
 * packets through Cephes's approximations, and the last few elements of a tensor through libm. */
#ifndef SB_ENGINES_PADDLE_EXP_H
#define SB_ENGINES_PADDLE_EXP_H

#include "core/isa/dispatch.h"

#define SB_PADDLE_PACKET_BYTES 32

/* What a packet gives, in place. No value may be NaN. */
SB_DECLARE_KERNEL(void, sb_paddle_exp_f32, (size_t count, float *values))
SB_DECLARE_KERNEL(void, sb_paddle_exp_f64, (size_t count, double *values))

#endif
