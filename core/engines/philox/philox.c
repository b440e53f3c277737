/* seedbed's own stream: random access, and the same bytes everywhere. docs/stream.md defines it,
 * and none of its bits may change. */
#include "core/engines/philox/philox.h"

#include "core/distributions/shuffle.h"
#include "core/dtypes/blocks.h"
#include "core/generators/ars.h"
#include "core/generators/philox.h"

#include <string.h>

static bool prepare_bernoulli(sb_draw *draw, sb_error *error) {
    (void)error;
    *SB_PARAMS(uint64_t, draw) =
        sb_dtype_is_integer(draw->dtype) ? 1 : sb_dtype_code_of(draw->dtype, 1);
    return true;
}

static void fill_bits(const sb_draw *draw, uint64_t first, size_t count, void *out) {
    if (draw->dtype->bits >= 8) {
        sb_philox_bytes(draw, first * draw->dtype->size, count * draw->dtype->size, out);
        return;
    }
    _Alignas(64) uint8_t bytes[SB_TILE / 2 + 1] = {0};
    uint16_t pairs[SB_TILE / 2 + 1];
    size_t lead = first % 2, size = (lead + count + 1) / 2;
    sb_philox_bytes(draw, first / 2, size, bytes);
#pragma omp simd
    for (size_t i = 0; i < size; i++) {
        pairs[i] = (uint16_t)((bytes[i] | bytes[i] << 4) & 0x0F0F);
    }
    memcpy(out, (char *)pairs + lead, count);
}

#define BY_QUADS(op)                                                                               \
    static void fill_##op(const sb_draw *draw, const sb_quads *quads, void *out) {                 \
        SB_KERNEL(sb_##op)(draw, quads, out);                                                      \
    }
BY_QUADS(bernoulli)
BY_QUADS(randint)
BY_QUADS(floats)

/* `count` counts parts, and `out` begins with a real one. */
static void clear_imaginary_parts(const sb_draw *draw, size_t count, void *out) {
    if (!sb_draw_gives_reals(draw)) {
        return;
    }
    for (size_t i = 1; i < count; i += 2) {
        if (draw->dtype->size == 8) {
            ((double *)out)[i] = 0;
        } else {
            ((float *)out)[i] = 0;
        }
    }
}

static void fill_choice(const sb_draw *draw, const sb_quads *quads, void *out) {
    SB_KERNEL(sb_choice)(draw, quads, out);
    clear_imaginary_parts(draw, 4 * quads->count, out);
}

#define BY_RUNS(op)                                                                                \
    static void fill_##op(const sb_draw *draw, uint64_t first, size_t count, void *out) {          \
        SB_KERNEL(sb_##op)(draw, first, count, out);                                               \
        clear_imaginary_parts(draw, count, out);                                                   \
    }
BY_RUNS(constant)
BY_RUNS(iota)
BY_RUNS(offsets)

/* Integers are drawn as such, and the stage after the sampler turns them into floats. */
static bool prepare_integers(sb_draw *draw, sb_error *error) {
    (void)error;
    if (!sb_dtype_is_integer(draw->dtype)) {
        draw->working = &sb_dtypes[draw->dtype->size == 8 ? SB_INT64 : SB_INT32];
    }
    return true;
}

#define INTEGERS (SB_INTEGERS | SB_NIBBLE_INTEGERS)
#define REALS (SB_FLOATS | SB_COMPLEX)
#define NUMBERS (REALS | INTEGERS | SB_ONLY(BOOL))
#define ROW(op_id, dtype_set, dtype_id, also_takes)                                                \
    .op = SB_OP_##op_id, .dtypes = (dtype_set), .default_dtype = SB_##dtype_id,                    \
    .takes = SB_TAKES_SEED2 | (also_takes)
#define REAL_ROW(op_id, recipe)                                                                    \
    ROW(op_id, REALS, FLOAT32, 0), .prepare = sb_philox_prepare_##recipe,                          \
                                   .fill_quads = sb_philox_fill_##recipe

static const sb_sampler samplers[] = {
    {REAL_ROW(UNIFORM, uniform)},
    {REAL_ROW(NORMAL, normal)},
    {REAL_ROW(TRUNCATED_NORMAL, truncated_normal)},
    {REAL_ROW(LOG_NORMAL, normal)},
    {REAL_ROW(RANDOM_NORMAL, normal)},
    {REAL_ROW(EXPONENTIAL, exponential)},
    {ROW(BERNOULLI, NUMBERS, FLOAT32, SB_TAKES_X), .prepare = prepare_bernoulli,
     .fill_quads = fill_bernoulli},
    {ROW(RANDINT, NUMBERS, INT64, 0), .prepare = prepare_integers, .fill_quads = fill_randint},
    {ROW(PERMUTATION, INTEGERS | SB_FLOATS, INT64, SB_TAKES_ROWS), .prepare = prepare_integers,
     .fill = sb_philox_fill_permutation},
    {ROW(BITS, SB_ANY_DTYPE & ~SB_ONLY(BOOL), UINT32, 0), .fill = fill_bits},
    {ROW(CONSTANT, SB_ANY_DTYPE, FLOAT32, 0), .fill = fill_constant},
    {ROW(FLOATS, REALS | SB_ONLY(FLOAT8_E8M0FNU), FLOAT32, 0), .prepare = sb_philox_prepare_floats,
     .fill_quads = fill_floats},
    {ROW(CHOICE, SB_ANY_DTYPE, FLOAT32, 0), .fill_quads = fill_choice},
    {ROW(IOTA, SB_ANY_DTYPE, INT64, 0), .fill = fill_iota},
    {ROW(OFFSETS, INTEGERS, INT64, 0), .working = &sb_dtypes[SB_INT64], .fill = fill_offsets},
    {ROW(CODES, SB_BLOCK_TYPES, UINT8, 0), .prepare = sb_philox_prepare_codes,
     .fill = sb_philox_fill_codes},
    {ROW(DROPOUT_MASK, NUMBERS, FLOAT32, 0), .prepare = prepare_bernoulli,
     .fill_quads = fill_bernoulli},
    {ROW(MULTINOMIAL, SB_ONLY(INT64), INT64, SB_TAKES_X), SB_BUILT_WHOLE,
     .prepare = sb_philox_prepare_multinomial, .build = sb_philox_build_multinomial,
     .next = sb_philox_next_multinomial},
};

const sb_engine sb_engine_philox = {
    .name = "philox",
    .reference = "seedbed's own stream",
    .quirks = "The same bytes on every machine and in every release.",
    .stream_version = 1,
    .words = &sb_philox_source,
    .cast = &sb_cast_philox,
    .samplers = samplers,
    .sampler_count = SB_COUNT_OF(samplers),
};

const sb_engine sb_engine_ars = {
    .name = "ars",
    .reference = "seedbed's own stream, on the words of ARS-7",
    .quirks = "The ops of philox with other numbers, and faster on a CPU with VAES.",
    .stream_version = 1,
    .words = &sb_ars_source,
    .cast = &sb_cast_philox,
    .samplers = samplers,
    .sampler_count = SB_COUNT_OF(samplers),
};
