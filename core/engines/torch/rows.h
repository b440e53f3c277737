/* The parts of which both engines' tables are made. */
#ifndef SB_TORCH_ROWS_H
#define SB_TORCH_ROWS_H

#include "core/distributions/shuffle.h"
#include "core/engines/torch/torch.h"

#define TORCH_FLOATS (SB_WIDE_FLOATS | SB_HALF_FLOATS)
/* PyTorch has few kernels for the wider unsigned types. */
#define TORCH_INTEGERS ((SB_INTEGERS & ~SB_UNSIGNED) | SB_ONLY(UINT8))
#define IN_FLOATS .dtypes = TORCH_FLOATS, .default_dtype = SB_FLOAT32
#define EMPTY "torch.empty({shape}, dtype=torch.{dtype})"

#define PACED                                                                                      \
    .slice_cost = SB_SLICE_JUMP, .skip = sb_torch_paced_skip, .skip_work = sb_torch_paced_skip_work
#define BUILT .slice_cost = SB_SLICE_WHOLE, .skip = sb_built_skip, .skip_work = sb_built_skip_work

#define UNIFORM .op = SB_OP_UNIFORM, IN_FLOATS, .call = EMPTY ".uniform_({low}, {high})", PACED
#define BOX_MULLER                                                                                 \
    IN_FLOATS, .libm_dtypes = TORCH_FLOATS, .slice_cost = SB_SLICE_JUMP,                           \
               .next = sb_torch_normal_next, .skip = sb_torch_normal_skip,                         \
               .skip_work = sb_torch_paced_skip_work
#define BERNOULLI                                                                                  \
    .op = SB_OP_BERNOULLI, .takes = SB_TAKES_X, .prepare = sb_torch_bernoulli_prepare,             \
    .next = sb_torch_bernoulli_next, PACED
#define BERNOULLI_SCALAR                                                                           \
    .op = SB_OP_BERNOULLI_SCALAR, .dtypes = TORCH_FLOATS | TORCH_INTEGERS | SB_ONLY(BOOL),         \
    .default_dtype = SB_FLOAT32, .call = EMPTY ".bernoulli_({p})"
#define DROPOUT_MASK                                                                               \
    .op = SB_OP_DROPOUT_MASK, IN_FLOATS,                                                           \
    .call = "torch.nn.functional.dropout(" EMPTY ".fill_(1), {p}).ne(0).to(torch.{dtype})",        \
    .note = "With p of 0 or 1, the generator does not move."
#define RANDINT                                                                                    \
    .op = SB_OP_RANDINT, .call = "torch.randint({low}, {high}, {shape}, dtype=torch.{dtype})",     \
    .prepare = sb_torch_randint_prepare, .next = sb_torch_randint_next, PACED
#define PERMUTATION                                                                                \
    .op = SB_OP_PERMUTATION, .call = "torch.randperm({n}, dtype=torch.{dtype})",                   \
    .prepare = sb_shuffle_prepare, .build = sb_torch_permutation_build, .next = sb_shuffle_next,   \
    BUILT
#define MULTINOMIAL                                                                                \
    .op = SB_OP_MULTINOMIAL, .dtypes = SB_ONLY(INT64), .default_dtype = SB_INT64,                  \
    .takes = SB_TAKES_X, .call = "torch.multinomial(x, {samples}, {replacement})",                 \
    .build = sb_torch_multinomial_build, .next = sb_shuffle_next, BUILT

#define CPU_QUIRKS                                                                                 \
    "The CPU generator with its AVX2 kernels; GPUs and Arm give other numbers. The upper 32 bits " \
    "of the seed are dropped. A normal made in a pair waits for the next draw that makes pairs."
#define CPU_GENERATOR                                                                              \
    .seeding = "torch.manual_seed({seed})", .takes_after = true, .takes_offset = true,             \
    .takes_spare = true, .find_device = sb_torch_find_device,                                      \
    .generator_size = sizeof(sb_torch_generator), .seed_generator = sb_torch_seed,                 \
    .tell = sb_torch_tell

#endif
