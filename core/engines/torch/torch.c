/* PyTorch 2.14 on the CPU: x86-64 Linux, AVX2 kernels. */
#include "core/engines/torch/rows.h"

#define IN_FLOAT64 .prepare = sb_torch_scalar_mask_prepare, .next = sb_torch_bernoulli_next, PACED

static const sb_sampler samplers[] = {
    {
        UNIFORM,
        .note = "torch.rand is the defaults. A value that rounds to high becomes low.",
        .prepare = sb_torch_uniform_prepare,
        .next = sb_torch_uniform_next,
    },
#include "core/engines/torch/shared_rows.def"
    {
        .op = SB_OP_TRUNCATED_NORMAL,
        IN_FLOATS,
        .libm_dtypes = TORCH_FLOATS,
        .takes = SB_TAKES_STRIDED,
        .call = "torch.nn.init.trunc_normal_(" EMPTY ", {mean}, {std}, {low}, {high})",
        .note = "Rejection in rounds of whole tensors, as from PyTorch 2.12 on. Bounds that would "
                "take too many rounds are refused.",
        .prepare = sb_torch_truncated_prepare,
        .build = sb_torch_truncated_build,
        .next = sb_torch_truncated_next,
        BUILT,
    },
    {BERNOULLI_SCALAR, IN_FLOAT64},
    {DROPOUT_MASK, IN_FLOAT64},
    {
        .op = SB_OP_EXPONENTIAL,
        IN_FLOATS,
        .libm_dtypes = TORCH_FLOATS,
        .call = EMPTY ".exponential_({rate})",
        .prepare = sb_torch_exponential_prepare,
        .next = sb_torch_exponential_next,
        PACED,
    },
    {
        MULTINOMIAL,
        .libm_dtypes = SB_ONLY(INT64),
        .note = "The dtype of x matters. Several samples with replacement do not depend on libm.",
        .prepare = sb_torch_multinomial_prepare,
    },
};

const sb_engine sb_engine_torch = {
    .name = "torch",
    .aliases = "pytorch",
    .reference = "PyTorch 2.14",
    .quirks = CPU_QUIRKS,
    .has_bare_random = true,
    .stream_version = 1,
    .cast = &sb_cast_torch,
    .samplers = samplers,
    .sampler_count = SB_COUNT_OF(samplers),
    CPU_GENERATOR,
};
