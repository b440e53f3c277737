/* PyTorch on an NVIDIA card, for fresh contiguous tensors. Its generator is a seed and a count
 * of blocks, so earlier draws are passed by arithmetic. */
#include "core/distributions/key_sort.h"
#include "core/distributions/pytorch.h"
#include "core/distributions/shuffle.h"
#include "core/engines/torch-cuda/cards.h"
#include "core/engines/torch-cuda/samplers.h"

#include <inttypes.h>

#define ON_CARD "dtype=torch.{dtype}, device='cuda'"
#define EMPTY "torch.empty({shape}, " ON_CARD ")"
#define IN_FLOATS .dtypes = SB_PYTORCH_FLOATS, .default_dtype = SB_FLOAT32
#define LAUNCHED .fill = sb_cuda_fill, .fill_share = sb_cuda_fill_share
#define EXPONENTIAL                                                                                \
    .op = SB_OP_EXPONENTIAL, IN_FLOATS, .call = EMPTY ".exponential_({rate})",                     \
    .prepare = sb_cuda_exponential_prepare, LAUNCHED
#define DROPOUT_MASK                                                                               \
    .op = SB_OP_DROPOUT_MASK, IN_FLOATS,                                                           \
    .call = "(torch.dropout(torch.ones({shape}, " ON_CARD "), {p}, True) != 0).to(torch.{dtype})", \
    .note = "The mask depends on the width of the dtype, and on whether 2, 4 or 8 divides the "    \
            "element count.",                                                                      \
    .prepare = sb_cuda_dropout_prepare, .fill = sb_cuda_dropout_fill
#define BERNOULLI                                                                                  \
    .op = SB_OP_BERNOULLI, .takes = SB_TAKES_X, .prepare = sb_cuda_bernoulli_prepare,              \
    .fill = sb_cuda_bernoulli_fill

static const sb_sampler samplers[] = {
    {
        .op = SB_OP_UNIFORM,
        SB_FROM(2, 1),
        IN_FLOATS,
        .matched_dtypes = SB_WIDE_FLOATS | SB_ONLY(FLOAT16),
        .call = EMPTY ".uniform_({low}, {high})",
        .note =
            "With the default bounds this is torch.rand. A value that rounds to high becomes low.",
        .prepare = sb_cuda_uniform_prepare,
        LAUNCHED,
    },
    {
        .op = SB_OP_NORMAL,
        IN_FLOATS,
        .matched_dtypes = SB_PYTORCH_FLOATS,
        .call = EMPTY ".normal_({mean}, {std})",
        .note = "With the default mean and std this is torch.randn.",
        .prepare = sb_cuda_normal_prepare,
        LAUNCHED,
    },
    {
        .op = SB_OP_LOG_NORMAL,
        IN_FLOATS,
        .matched_dtypes = SB_WIDE_FLOATS,
        .call = EMPTY ".log_normal_({mean}, {std})",
        .prepare = sb_cuda_log_normal_prepare,
        LAUNCHED,
    },
    {
        .op = SB_OP_TRUNCATED_NORMAL,
        SB_FROM(2, 12),
        IN_FLOATS,
        .call = "torch.nn.init.trunc_normal_(" EMPTY ", {mean}, {std}, {low}, {high})",
        .note = "The bounds must hold more than 0.3 of the normal.",
        .prepare = sb_cuda_truncated_prepare,
        LAUNCHED,
    },
    {EXPONENTIAL, SB_BEFORE(2, 16), .matched_dtypes = SB_WIDE_FLOATS},
    {EXPONENTIAL, SB_FROM(2, 16)},
    {
        BERNOULLI,
        IN_FLOATS,
        .matched_dtypes = SB_WIDE_FLOATS,
        .call = "torch.bernoulli(torch.full({shape}, {p}, " ON_CARD "))",
        .note = "With x it is torch.bernoulli(x).to(dtype). The same on every card.",
    },
    {
        BERNOULLI,
        .dtypes = SB_INTEGERS | SB_ONLY(BOOL),
        .call = "torch.bernoulli(torch.full({shape}, float({p}), device='cuda')).to(torch.{dtype})",
    },
    {
        .op = SB_OP_BERNOULLI_SCALAR,
        .dtypes = SB_PYTORCH_FLOATS | SB_PYTORCH_INTEGERS | SB_ONLY(BOOL),
        .default_dtype = SB_FLOAT32,
        .matched_dtypes = SB_ONLY(FLOAT32) | SB_ONLY(INT64) | SB_ONLY(BOOL),
        .call = EMPTY ".bernoulli_({p})",
        .prepare = sb_cuda_bernoulli_scalar_prepare,
        LAUNCHED,
    },
    {DROPOUT_MASK, SB_BEFORE(2, 16), .matched_dtypes = SB_WIDE_FLOATS | SB_ONLY(BFLOAT16)},
    {DROPOUT_MASK, SB_FROM(2, 16)},
    {
        .op = SB_OP_RANDINT,
        .dtypes = SB_INTEGERS | SB_ONLY(BOOL) | SB_PYTORCH_FLOATS,
        .default_dtype = SB_INT64,
        .matched_dtypes = ~(SB_ONLY(INT16) | SB_ONLY(UINT32) | SB_ONLY(BFLOAT16)),
        .call = "torch.randint({low}, {high}, {shape}, " ON_CARD ")",
        .note = "A remainder without rejection.",
        .prepare = sb_cuda_randint_prepare,
        LAUNCHED,
    },
    {
        .op = SB_OP_PERMUTATION,
        .dtypes = SB_PYTORCH_INTEGERS | SB_PYTORCH_FLOATS,
        .default_dtype = SB_INT64,
        .working = &sb_dtypes[SB_UINT32],
        .call = "torch.randperm({n}, " ON_CARD ")",
        .prepare = sb_cuda_permutation_prepare,
        .build = sb_cuda_permutation_build,
        .next = sb_key_sort_next,
        SB_BUILT_WHOLE,
    },
    {
        .op = SB_OP_MULTINOMIAL,
        .dtypes = SB_ONLY(INT64),
        .default_dtype = SB_INT64,
        .takes = SB_TAKES_X,
        .call = "torch.multinomial(x.cuda(), {samples}, {replacement})",
        .note = "With replacement, only one sample from each row of x.",
        .prepare = sb_cuda_multinomial_prepare,
        .build = sb_cuda_multinomial_build,
        .next = sb_shuffle_next,
        SB_BUILT_WHOLE,
    },
};

static bool check_offset(const sb_draw *draw, sb_error *error) {
    return draw->offset % 4 == 0 ||
           sb_fail(
               error, "offset",
               "offset must be a multiple of 4, as Generator.get_offset() gives it; got %" PRIu64,
               draw->offset);
}

static bool advance(const sb_draw *earlier, sb_draw *next, sb_error *error) {
    uint64_t blocks = SB_CUDA_CALL(earlier)->blocks;
    if (earlier->repeat && blocks == SB_CUDA_UNKNOWN_BLOCKS) {
        return sb_fail(
            error, "after",
            "an earlier truncated_normal can reject candidates, so its values decide how "
            "far it moves the generator. Give the offset that follows it, from "
            "/v1/position or Generator.get_offset(), and only the later draws");
    }
    sb_uint128 moved = next->offset / 4 + (sb_uint128)blocks * earlier->repeat;
    if (moved > UINT64_MAX / 4) {
        return sb_fail(error, "after", "the earlier draws take the generator's offset past 2^64");
    }
    next->offset = 4 * (uint64_t)moved;
    return true;
}

static const sb_versions versions = {&sb_engine_torch_cuda, SB_RELEASE(1, 13, 0),
                                     SB_RELEASE(2, 16, 0), true};

const sb_engine sb_engine_torch_cuda = {
    .name = "torch-cuda",
    .aliases = "pytorch-cuda torch.cuda",
    .reference = "PyTorch 2.14 on an NVIDIA card",
    .seeding = "torch.manual_seed({seed})",
    .quirks = "All 64 bits of the seed count. A draw of more than 40,960 elements depends on the "
              "card, which device names. torch.compile and ROCm give other numbers.",
    .take_bare_random = sb_pytorch_bare_random,
    .stream_version = 1,
    .takes_after = true,
    .takes_offset = true,
    .release = SB_RELEASE(2, 14, 0),
    .versions = &versions,
    .cast = &sb_cast_torch,
    .arithmetic = {.division = SB_INVERTS_AS_CUDA},
    .samplers = samplers,
    .sampler_count = SB_COUNT_OF(samplers),
    .why_not = {[SB_OP_UNIFORM] = "before PyTorch 2.1 it rounds in a way that is not reproduced",
                [SB_OP_TRUNCATED_NORMAL] =
                    "before PyTorch 2.12 it takes the card's erfinv, which is not reproduced"},
    .check_seeds = check_offset,
    .find_device = sb_cuda_find_device,
    .advance = advance,
};
