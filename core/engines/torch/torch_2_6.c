/* PyTorch 2.6 on the CPU, as its makers built it: x86-64 Linux, AVX2 kernels, Intel's MKL. */
#include "core/engines/torch/rows.h"

#define BY_MKL                                                                                     \
    .slice_cost = SB_SLICE_DIRECT, .prepare = sb_torch_scalar_mask_prepare,                        \
    .next = sb_torch_mkl_mask_next, .skip = sb_torch_mkl_mask_skip,                                \
    .skip_work = sb_built_skip_work
#define CLOSED_LOGARITHM                                                                           \
    "takes its logarithms from Intel's closed MKL; the torch engine has that of PyTorch 2.7 and "  \
    "later"

static const char no_exponential[] = "its exponential_ " CLOSED_LOGARITHM;
static const char no_truncated_normal[] = "its trunc_normal_ takes erfinv from Intel's closed MKL; "
                                          "the torch engine has that of PyTorch 2.12 and later";

static bool multinomial_prepare(sb_draw *draw, sb_error *error) {
    if (sb_torch_multinomial_races(draw)) {
        return sb_fail(error, "attrs",
                       "torch-2.6 offers only several samples with replacement, since any other "
                       "multinomial " CLOSED_LOGARITHM);
    }
    return sb_torch_multinomial_prepare(draw, error);
}

static const sb_sampler samplers[] = {
    {
        UNIFORM,
        .note = "torch.rand is the defaults. Rounding can give high itself.",
        .prepare = sb_torch_2_6_uniform_prepare,
        .next = sb_torch_uniform_next,
    },
#include "core/engines/torch/shared_rows.def"
    {BERNOULLI_SCALAR, BY_MKL},
    {DROPOUT_MASK, BY_MKL},
    {
        MULTINOMIAL,
        .note = "Only several samples with replacement.",
        .prepare = multinomial_prepare,
    },
};

const sb_engine sb_engine_torch_2_6 = {
    .name = SB_TORCH_2_6,
    .aliases = "pytorch-2.6",
    .reference = "PyTorch 2.6",
    .quirks =
        (CPU_QUIRKS " The 16-bit types are drawn in their own precision, so they are coarse."),
    .has_bare_random = true,
    .stream_version = 1,
    .cast = &sb_cast_torch_2_6,
    .samplers = samplers,
    .sampler_count = SB_COUNT_OF(samplers),
    .why_not =
        {[SB_OP_TRUNCATED_NORMAL] = no_truncated_normal, [SB_OP_EXPONENTIAL] = no_exponential},
    CPU_GENERATOR,
};
