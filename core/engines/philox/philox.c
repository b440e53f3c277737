/* seedbed's own stream: random access, and the same bytes everywhere. */
#include "core/engines/philox/philox.h"

#include "core/dtypes/encode.h"

#include <math.h>
#include <string.h>

/* The bytes of one element, in the low end of a word. */
static uint64_t encode(const sb_dtype *dtype, double real, sb_int128 whole) {
    uint64_t bits = 0;
    if (dtype->kind != SB_KIND_FLOAT) {
        return (uint64_t)whole;
    }
    real = fabs(real) > dtype->largest ? copysign(dtype->largest, real) : real;
    SB_KERNEL(sb_store_doubles)(dtype, &real, 1, &bits);
    return bits;
}

static bool prepare_bernoulli(sb_draw *draw, sb_error *error) {
    (void)error;
    *SB_PARAMS(uint64_t, draw) = encode(draw->dtype, 1, 1);
    return true;
}

static bool prepare_constant(sb_draw *draw, sb_error *error) {
    if (!isfinite(draw->attr[SB_VALUE])) {
        return sb_fail_attr(error, draw, SB_VALUE, "finite");
    }
    *SB_PARAMS(uint64_t, draw) = encode(draw->dtype, draw->attr[SB_VALUE], draw->low);
    return true;
}

static void fill_constant(const sb_draw *draw, uint64_t first, size_t count, void *out) {
    (void)first;
    size_t total = count * draw->dtype->size;
    memcpy(out, draw->params, draw->dtype->size);
    for (size_t done = draw->dtype->size; done < total; done *= 2) {
        memcpy((char *)out + done, out, SB_MIN(done, total - done));
    }
}

static void fill_bits(const sb_draw *draw, uint64_t first, size_t count, void *out) {
    const size_t block_bytes = 16, batch_bytes = block_bytes * SB_QUAD_MULTIPLE;
    _Alignas(64) uint32_t words[SB_TILE];
    uint64_t offset = first * draw->dtype->size;
    for (size_t left = count * draw->dtype->size; left;) {
        size_t lead = offset % block_bytes;
        size_t length = SB_MIN(left, sizeof words - lead);
        if (lead + length <= block_bytes) {
            sb_philox_block(draw->seed, draw->seed2, offset / block_bytes, words);
        } else {
            size_t batches = (lead + length + batch_bytes - 1) / batch_bytes;
            sb_quads blocks = {.first = offset / block_bytes, .count = batches * SB_QUAD_MULTIPLE};
            sb_plane_words(draw, 0, &blocks, words);
        }
        out = mempcpy(out, (char *)words + lead, length);
        offset += length;
        left -= length;
    }
}

static void fill_bernoulli(const sb_draw *draw, const sb_quads *quads, void *out) {
    SB_KERNEL(sb_bernoulli)(draw, quads, out);
}

static void fill_randint(const sb_draw *draw, const sb_quads *quads, void *out) {
    SB_KERNEL(sb_randint)(draw, quads, out);
}

static void fill_permutation(const sb_draw *draw, uint64_t first, size_t count, void *out) {
    SB_KERNEL(sb_permutation)(draw, first, count, out);
}

#define ROW(op_id, dtype_set, dtype_id)                                                            \
    .op = SB_OP_##op_id, .dtypes = (dtype_set), .default_dtype = SB_##dtype_id
#define REAL_ROW(op_id, recipe)                                                                    \
    ROW(op_id, SB_FLOATS, FLOAT32), .takes = SB_TAKES_SEED2,                                       \
                                    .prepare = sb_philox_prepare_##recipe,                         \
                                    .fill_quads = sb_philox_fill_##recipe

static const sb_sampler samplers[] = {
    {REAL_ROW(UNIFORM, uniform)},
    {REAL_ROW(NORMAL, normal)},
    {REAL_ROW(TRUNCATED_NORMAL, truncated_normal)},
    {REAL_ROW(LOG_NORMAL, normal)},
    {REAL_ROW(RANDOM_NORMAL, normal)},
    {ROW(BERNOULLI, SB_ANY_DTYPE, FLOAT32), .takes = SB_TAKES_SEED2 | SB_TAKES_X,
     .prepare = prepare_bernoulli, .fill_quads = fill_bernoulli},
    {ROW(RANDINT, SB_INTEGERS | SB_ONLY(BOOL), INT64), .takes = SB_TAKES_SEED2,
     .fill_quads = fill_randint},
    {ROW(PERMUTATION, SB_INTEGERS, INT64), .takes = SB_TAKES_SEED2, .fill = fill_permutation},
    {ROW(BITS, SB_UNSIGNED, UINT32), .takes = SB_TAKES_SEED2, .fill = fill_bits},
    {ROW(CONSTANT, SB_ANY_DTYPE, FLOAT32), .takes = SB_TAKES_SEED2, .prepare = prepare_constant,
     .fill = fill_constant},
};

const sb_engine sb_engine_philox = {
    .name = "philox",
    .reference = "seedbed's own stream",
    .quirks = "The same bytes on every machine and in every release.",
    .stream_version = 1,
    .samplers = samplers,
    .sampler_count = SB_COUNT_OF(samplers),
};
