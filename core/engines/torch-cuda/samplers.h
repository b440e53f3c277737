/* The functions in the rows of torch-cuda.c. */
#ifndef SB_TORCH_CUDA_SAMPLERS_H
#define SB_TORCH_CUDA_SAMPLERS_H

#include "core/engines/torch-cuda/launch.h"

/* reals.c */
bool sb_cuda_uniform_prepare(sb_draw *draw, sb_error *error);
bool sb_cuda_normal_prepare(sb_draw *draw, sb_error *error);
bool sb_cuda_log_normal_prepare(sb_draw *draw, sb_error *error);
bool sb_cuda_truncated_prepare(sb_draw *draw, sb_error *error);
bool sb_cuda_exponential_prepare(sb_draw *draw, sb_error *error);
bool sb_cuda_multinomial_prepare(sb_draw *draw, sb_error *error);
bool sb_cuda_multinomial_build(sb_walk *walk);

/* masks.c */
bool sb_cuda_bernoulli_scalar_prepare(sb_draw *draw, sb_error *error);
bool sb_cuda_bernoulli_prepare(sb_draw *draw, sb_error *error);
void sb_cuda_bernoulli_fill(const sb_draw *draw, uint64_t first, size_t count, void *out);
bool sb_cuda_dropout_prepare(sb_draw *draw, sb_error *error);
void sb_cuda_dropout_fill(const sb_draw *draw, uint64_t first, size_t count, void *out);

/* integers.c */
bool sb_cuda_randint_prepare(sb_draw *draw, sb_error *error);
bool sb_cuda_permutation_prepare(sb_draw *draw, sb_error *error);
bool sb_cuda_permutation_build(sb_walk *walk);

#endif
