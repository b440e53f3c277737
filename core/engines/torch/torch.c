/* PyTorch on the CPU, as its makers built it: x86-64 Linux, AVX2 kernels, Intel's MKL. Where only
 * some of a row's dtypes or bounds differ between releases, its `prepare` reads the release. */
#include "core/engines/torch/torch.h"

#include "core/distributions/pytorch.h"
#include "core/distributions/shuffle.h"

#define IN_FLOATS .dtypes = SB_PYTORCH_FLOATS, .default_dtype = SB_FLOAT32
#define EMPTY "torch.empty({shape}, dtype=torch.{dtype})"

#define PACED                                                                                      \
    .slice_cost = SB_SLICE_JUMP, .skip = sb_torch_paced_skip, .skip_work = sb_torch_paced_skip_work

#define UNIFORM .op = SB_OP_UNIFORM, IN_FLOATS, .call = EMPTY ".uniform_({low}, {high})", PACED
#define IN_PAIRS_OR_BLOCKS                                                                         \
    .slice_cost = SB_SLICE_JUMP, .next = sb_torch_normal_next, .skip = sb_torch_normal_skip,       \
    .skip_work = sb_torch_paced_skip_work
#define BOX_MULLER IN_FLOATS, .libm_dtypes = SB_PYTORCH_FLOATS, IN_PAIRS_OR_BLOCKS
#define BERNOULLI                                                                                  \
    .op = SB_OP_BERNOULLI, .takes = SB_TAKES_X, .prepare = sb_torch_bernoulli_prepare,             \
    .next = sb_torch_bernoulli_next, PACED
#define BERNOULLI_SCALAR                                                                           \
    .op = SB_OP_BERNOULLI_SCALAR,                                                                  \
    .dtypes = SB_PYTORCH_FLOATS | SB_PYTORCH_INTEGERS | SB_ONLY(BOOL),                             \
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
    SB_BUILT_WHOLE
#define MULTINOMIAL                                                                                \
    .op = SB_OP_MULTINOMIAL, .dtypes = SB_ONLY(INT64), .default_dtype = SB_INT64,                  \
    .takes = SB_TAKES_X, .call = "torch.multinomial(x, {samples}, {replacement})",                 \
    .build = sb_torch_multinomial_build, .next = sb_shuffle_next, SB_BUILT_WHOLE

#define IN_FLOAT64 .prepare = sb_torch_scalar_mask_prepare, .next = sb_torch_bernoulli_next, PACED
#define BY_MKL                                                                                     \
    .slice_cost = SB_SLICE_DIRECT, .prepare = mkl_mask_prepare, .next = sb_torch_mkl_mask_next,    \
    .skip = sb_torch_mkl_mask_skip, .skip_work = sb_built_skip_work
#define CLOSED_LOGARITHM "takes its logarithms from Intel's closed MKL before PyTorch 2.7"

static const char no_exponential[] = "its exponential_ " CLOSED_LOGARITHM;
static const char no_truncated_normal[] =
    "before PyTorch 2.12, trunc_normal_ takes erfinv from Intel's closed MKL; "
    "truncated_normal_erfinv is within a few ulp of it";

static bool old_multinomial_prepare(sb_draw *draw, sb_error *error) {
    if (sb_torch_multinomial_races(draw)) {
        return sb_fail(error, "attrs",
                       "this release offers only several samples with replacement, since any other "
                       "multinomial " CLOSED_LOGARITHM);
    }
    return sb_torch_multinomial_prepare(draw, error);
}

static bool mkl_mask_prepare(sb_draw *draw, sb_error *error) {
    if (draw->release < SB_RELEASE(2, 0, 0)) {
        return sb_fail(
            error, "version",
            "before PyTorch 2.0, %s depends on who made the CPU; for Intel's, give the version 2.0",
            draw->op->name);
    }
    return sb_torch_scalar_mask_prepare(draw, error);
}

static const sb_sampler samplers[] = {
    {
        UNIFORM,
        SB_FROM(2, 12),
        .note = "torch.rand is the defaults. A value that rounds to high becomes low.",
        .prepare = sb_torch_uniform_prepare,
        .next = sb_torch_uniform_next,
    },
    {
        UNIFORM,
        SB_BEFORE(2, 12),
        .note = "torch.rand is the defaults. Rounding can give high itself.",
        .prepare = sb_torch_old_uniform_prepare,
        .next = sb_torch_uniform_next,
    },
    {
        .op = SB_OP_NORMAL,
        .takes = SB_TAKES_STRIDED,
        .call = EMPTY ".normal_({mean}, {std})",
        .note = "torch.randn is the defaults. A shorter tensor is not a prefix of a longer one.",
        .prepare = sb_torch_normal_prepare,
        BOX_MULLER,
    },
    {
        .op = SB_OP_NORMAL,
        .takes = SB_TAKES_STRIDED,
        .dtypes = SB_COMPLEX,
        .call = EMPTY ".normal_({mean}, {std})",
        .note = "Each part has the whole mean and half the variance.",
        .prepare = sb_torch_normal_prepare,
        IN_PAIRS_OR_BLOCKS,
    },
    {
        .op = SB_OP_LOG_NORMAL,
        .call = EMPTY ".log_normal_({mean}, {std})",
        .prepare = sb_torch_log_normal_prepare,
        BOX_MULLER,
    },
    {
        BERNOULLI,
        IN_FLOATS,
        .call = "torch.bernoulli(torch.full({shape}, {p}, dtype=torch.{dtype}))",
        .note =
            "With x it is torch.bernoulli(x).to(dtype). Tensor.bernoulli_(p) is bernoulli_scalar.",
    },
    {
        BERNOULLI,
        .dtypes = SB_INTEGERS | SB_ONLY(BOOL),
        .call = "torch.bernoulli(torch.full({shape}, float({p}))).to(torch.{dtype})",
    },
    {
        RANDINT,
        .dtypes = SB_INTEGERS | SB_ONLY(BOOL),
        .default_dtype = SB_INT64,
        .note =
            "A remainder without rejection, so wide ranges favour their low values. In int64, a "
            "high of 2^63 is Tensor.random_(low, None).",
    },
    {RANDINT, .dtypes = SB_PYTORCH_FLOATS, .working = &sb_dtypes[SB_INT64]},
    {PERMUTATION, .dtypes = SB_PYTORCH_INTEGERS, .default_dtype = SB_INT64},
    {PERMUTATION, .dtypes = SB_PYTORCH_FLOATS, .working = &sb_dtypes[SB_INT64]},
    {
        .op = SB_OP_TRUNCATED_NORMAL,
        SB_FROM(2, 12),
        IN_FLOATS,
        .libm_dtypes = SB_PYTORCH_FLOATS,
        .takes = SB_TAKES_STRIDED,
        .call = "torch.nn.init.trunc_normal_(" EMPTY ", {mean}, {std}, {low}, {high})",
        .note = "Rejection in rounds of whole tensors, as from PyTorch 2.12 on. Bounds that would "
                "take too many rounds are refused.",
        .prepare = sb_torch_truncated_prepare,
        .build = sb_torch_truncated_build,
        .next = sb_torch_truncated_next,
        SB_BUILT_WHOLE,
    },
    {
        .op = SB_OP_TRUNCATED_NORMAL_ERFINV,
        .dtypes = SB_WIDE_FLOATS,
        .default_dtype = SB_FLOAT32,
        .ulp = 4,
        .call = "timm.layers.trunc_normal_(" EMPTY ", {mean}, {std}, {low}, {high})",
        .note = "Not exact, but within 4 ulp. The generator moves exactly.",
        .prepare = sb_torch_erfinv_prepare,
        .next = sb_torch_erfinv_next,
        PACED,
    },
    {BERNOULLI_SCALAR, SB_FROM(2, 7), IN_FLOAT64},
    {BERNOULLI_SCALAR, SB_BEFORE(2, 7), BY_MKL},
    {DROPOUT_MASK, SB_FROM(2, 7), IN_FLOAT64},
    {DROPOUT_MASK, SB_BEFORE(2, 7), BY_MKL},
    {
        .op = SB_OP_EXPONENTIAL,
        SB_FROM(2, 7),
        IN_FLOATS,
        .libm_dtypes = SB_PYTORCH_FLOATS,
        .call = EMPTY ".exponential_({rate})",
        .prepare = sb_torch_exponential_prepare,
        .next = sb_torch_exponential_next,
        PACED,
    },
    {
        MULTINOMIAL,
        SB_FROM(2, 7),
        .libm_dtypes = SB_ONLY(INT64),
        .note = "The dtype of x matters.",
        .prepare = sb_torch_multinomial_prepare,
    },
    {
        MULTINOMIAL,
        SB_BEFORE(2, 7),
        .note = "Only several samples with replacement.",
        .prepare = old_multinomial_prepare,
    },
};

#define CPU_QUIRKS                                                                                 \
    "The CPU generator with its AVX2 kernels; GPUs and Arm give other numbers. The upper 32 bits " \
    "of the seed are dropped. A normal made in a pair waits for the next draw that makes pairs."

static const sb_versions versions = {&sb_engine_torch, SB_RELEASE(1, 13, 0), SB_RELEASE(2, 16, 0),
                                     true};

#define BOTH_ENGINES                                                                               \
    .take_bare_random = sb_pytorch_bare_random, .stream_version = 1, .cast = &sb_cast_torch,       \
    .arithmetic = {.narrows_factors = true,                                                        \
                   .narrows_terms = true,                                                          \
                   .factor_releases = {.before = SB_RELEASE(2, 1, 0)}},                            \
    .samplers = samplers, .sampler_count = SB_COUNT_OF(samplers),                                  \
    .seeding = "torch.manual_seed({seed})", .takes_after = true, .takes_offset = true,             \
    .takes_spare = true, .find_device = sb_torch_find_device,                                      \
    .generator_size = sizeof(sb_torch_generator), .seed_generator = sb_torch_seed,                 \
    .tell = sb_torch_tell, .versions = &versions,                                                  \
    .why_not = {                                                                                   \
        [SB_OP_TRUNCATED_NORMAL] = no_truncated_normal, [SB_OP_EXPONENTIAL] = no_exponential}

const sb_engine sb_engine_torch = {
    .name = "torch",
    .aliases = "pytorch",
    .reference = "PyTorch 2.14",
    .release = SB_RELEASE(2, 14, 0),
    .quirks = CPU_QUIRKS,
    BOTH_ENGINES,
};

const sb_engine sb_engine_torch_2_6 = {
    .name = "torch-2.6",
    .aliases = "pytorch-2.6",
    .reference = "PyTorch 2.6",
    .release = SB_RELEASE(2, 6, 0),
    .quirks =
        (CPU_QUIRKS " The 16-bit types are drawn in their own precision, so they are coarse."),
    BOTH_ENGINES,
};
