/* A request that `find` tries. It is tried as the very text that the user would get. */
#ifndef SB_API_FIND_GUESS_H
#define SB_API_FIND_GUESS_H

#include "api/base/text.h"
#include "core/ops/op.h"

/* The streams that one seed gives, numbered from 0. */
typedef enum {
    SB_VARY_PHASES,   /* offsets inside a group of values; the others lie on these streams */
    SB_VARY_OFFSETS,  /* each gives other values */
    SB_VARY_LAUNCHES, /* the same, in steps of 4 */
    SB_VARY_KEYS,
    SB_VARY_LINEN_LAYERS,
    SB_VARY_UNSEEDED_OPS,
    SB_VARY_SECOND_SEEDS,
    SB_VARY_INITIALIZERS,
} sb_variants;

typedef enum {
    SB_SIZED = 1,                       /* every value depends on the tensor's size */
    SB_IN_BLOCKS = 2,                   /* the last 16 do, unless 16 divides it */
    SB_IN_PAIRS = 4,                    /* the first may have waited since an earlier draw */
    SB_STRIDED_PAIRS = SB_IN_PAIRS | 8, /* 16 or more come in pairs only if they are `strided` */
    SB_BY_CARD = 16,
    SB_JAX_0_6 = 32,
    SB_JAX_0_12 = 64,
    SB_PICKS_FIRST = 128, /* a shuffle that begins with that place, and picks as randint does */
    SB_PICKS_LAST = 256,
} sb_source_trait;

#define SB_FIND_BLOCK 16

typedef struct {
    const char *engine;
    sb_op_id op;
    sb_dtype_set dtypes;
    sb_variants variants;
    unsigned variant_count;
    unsigned traits;
} sb_find_source;

typedef struct {
    const sb_find_source *source;
    const char *seed; /* as JSON */
    unsigned variant;
    const sb_dtype *dtype, *cast;
    const char *card;

    /* The attributes, if `is_scaled`: low and high, mean and std, or p. */
    bool is_scaled;
    bool by_steps; /* they are applied by `then` */
    double attrs[2];

    sb_shape shape;
    uint64_t first_row, rows; /* the slice, if `rows` is not 0 */
    uint64_t columns;         /* the same for the last axis, from 0 */
    uint64_t offset;
    bool has_spare;
    double spare;
} sb_guess;

void sb_guess_vary(sb_guess *guess, unsigned variant);
void sb_guess_write(const sb_guess *guess, sb_text *text);

static inline bool sb_guess_is(const sb_guess *guess, unsigned traits) {
    return (guess->source->traits & traits) == traits;
}

static inline bool sb_guess_has_bounds(const sb_guess *guess) {
    return guess->source->op == SB_OP_UNIFORM || guess->source->op == SB_OP_RANDINT;
}

static inline bool sb_guess_is_mask(const sb_guess *guess) {
    return guess->source->op == SB_OP_BERNOULLI || guess->source->op == SB_OP_BERNOULLI_SCALAR;
}

static inline sb_shape sb_flat_shape(uint64_t count) {
    return (sb_shape){.rank = 1, .dims = {(int64_t)count}};
}

#endif
