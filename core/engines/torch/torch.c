/* PyTorch 2.14 on the CPU: x86-64 Linux, AVX2 kernels, contiguous tensors. */
#include "core/engines/torch/torch.h"
#include "core/distributions/shuffle.h"

#define TORCH_FLOATS (SB_WIDE_FLOATS | SB_HALF_FLOATS)
#define EMPTY "torch.empty({shape}, dtype=torch.{dtype})"
#define PACED                                                                                      \
    .slice_cost = SB_SLICE_JUMP, .skip = sb_torch_paced_skip, .skip_work = sb_torch_paced_skip_work
#define BOX_MULLER                                                                                 \
    .dtypes = TORCH_FLOATS, .default_dtype = SB_FLOAT32, .libm_dtypes = TORCH_FLOATS,              \
    .slice_cost = SB_SLICE_JUMP, .next = sb_torch_normal_next, .skip = sb_torch_normal_skip,       \
    .skip_work = sb_torch_normal_skip_work
#define BERNOULLI                                                                                  \
    .op = SB_OP_BERNOULLI, .takes = SB_TAKES_X, .prepare = sb_torch_bernoulli_prepare,             \
    .next = sb_torch_bernoulli_next, PACED
#define BUILT .slice_cost = SB_SLICE_WHOLE, .skip = sb_built_skip, .skip_work = sb_built_skip_work

static const sb_sampler samplers[] = {
    {
        .op = SB_OP_UNIFORM,
        .dtypes = TORCH_FLOATS,
        .default_dtype = SB_FLOAT32,
        .call = EMPTY ".uniform_({low}, {high})",
        .note = "torch.rand is the defaults. A value that rounds to high becomes low.",
        .prepare = sb_torch_uniform_prepare,
        .next = sb_torch_uniform_next,
        PACED,
    },
    {
        .op = SB_OP_NORMAL,
        .call = EMPTY ".normal_({mean}, {std})",
        .note = "torch.randn is the defaults. A shorter tensor is not a prefix of a longer one. "
                "From 16 elements on, only float64 depends on libm.",
        .prepare = sb_torch_normal_prepare,
        BOX_MULLER,
    },
    {
        .op = SB_OP_LOG_NORMAL,
        .call = EMPTY ".log_normal_({mean}, {std})",
        .prepare = sb_torch_log_normal_prepare,
        BOX_MULLER,
    },
    {
        .op = SB_OP_TRUNCATED_NORMAL,
        .dtypes = TORCH_FLOATS,
        .default_dtype = SB_FLOAT32,
        .libm_dtypes = TORCH_FLOATS,
        .call = "torch.nn.init.trunc_normal_(" EMPTY ", {mean}, {std}, {low}, {high})",
        .note = "Rejection in rounds of whole tensors, as from PyTorch 2.12 on. Bounds that would "
                "take too many rounds are refused.",
        .prepare = sb_torch_truncated_prepare,
        .build = sb_torch_truncated_build,
        .next = sb_torch_truncated_next,
        BUILT,
    },
    {
        .dtypes = TORCH_FLOATS,
        .default_dtype = SB_FLOAT32,
        .call = "torch.bernoulli(torch.full({shape}, {p}, dtype=torch.{dtype}))",
        .note =
            "With x it is torch.bernoulli(x).to(dtype). Tensor.bernoulli_(p) is another stream.",
        BERNOULLI,
    },
    {
        .dtypes = SB_INTEGERS | SB_ONLY(BOOL),
        .call = "torch.bernoulli(torch.full({shape}, float({p}))).to(torch.{dtype})",
        BERNOULLI,
    },
    {
        .op = SB_OP_RANDINT,
        .dtypes = SB_INTEGERS | SB_ONLY(BOOL),
        .default_dtype = SB_INT64,
        .call = "torch.randint({low}, {high}, {shape}, dtype=torch.{dtype})",
        .note = "A remainder without rejection, so wide ranges favour their low values.",
        .prepare = sb_torch_randint_prepare,
        .next = sb_torch_randint_next,
        PACED,
    },
    {
        .op = SB_OP_PERMUTATION,
        .dtypes = (SB_INTEGERS & ~SB_UNSIGNED) | SB_ONLY(UINT8),
        .default_dtype = SB_INT64,
        .call = "torch.randperm({n}, dtype=torch.{dtype})",
        .prepare = sb_shuffle_prepare,
        .build = sb_torch_permutation_build,
        .next = sb_shuffle_next,
        BUILT,
    },
};

static void seed_generator(void *state, const sb_draw *draw) {
    sb_torch_generator *generator = state;
    sb_mt19937_seed(&generator->mt, (uint32_t)draw->seed);
    generator->has_spare = false;
}

const sb_engine sb_engine_torch = {
    .name = "torch",
    .aliases = "pytorch",
    .reference = "PyTorch 2.14",
    .seeding = "torch.manual_seed({seed})",
    .quirks = "The CPU generator with its AVX2 kernels; GPUs and Arm give other numbers. The upper "
              "32 bits of the seed are dropped. A normal made in a pair waits for the next draw "
              "that makes pairs.",
    .stream_version = 1,
    .takes_after = true,
    .samplers = samplers,
    .sampler_count = SB_COUNT_OF(samplers),
    .generator_size = sizeof(sb_torch_generator),
    .seed_generator = seed_generator,
};
