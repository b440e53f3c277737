/* What NumPy's Generator and its legacy RandomState share. */
#ifndef SB_ENGINES_NUMPY_H
#define SB_ENGINES_NUMPY_H

#include "core/distributions/population.h"
#include "core/distributions/shuffle.h"
#include "core/generators/wide_seed.h"

/* Where the two differ. `count` is at most SB_TILE, except in `skip`. */
typedef struct {
    void (*words32)(void *generator, size_t count, uint32_t *words);
    void (*words64)(void *generator, size_t count, uint64_t *words);
    void (*skip)(void *generator, unsigned word_bits, uint64_t count);
    void (*units)(void *generator, size_t count, void *doubles);
    void (*normals)(void *generator, size_t count, double *out);
    void (*exponentials)(void *generator, size_t count, double *out);
    bool masks_integers; /* in place of Lemire's method */
} sb_numpy_source;

/* Each engine's generator begins with a pointer to its source. */
static inline const sb_numpy_source *sb_numpy_source_of(const sb_walk *walk) {
    return *(const sb_numpy_source *const *)walk->generator;
}

void sb_numpy_uniform_next(sb_walk *walk, size_t count, void *out);
uint64_t sb_numpy_uniform_skip(sb_walk *walk, uint64_t count);

/* For float64 normal, standard_normal and log_normal. */
bool sb_numpy_normal_prepare(sb_draw *draw, sb_error *error);
void sb_numpy_normal_next(sb_walk *walk, size_t count, void *out);

bool sb_numpy_exponential_prepare(sb_draw *draw, sb_error *error);
void sb_numpy_exponential_next(sb_walk *walk, size_t count, void *out);

/* `range` integers from `low` up, drawn as for a dtype of `bits` bits. They take the draw's params.
 */
void sb_numpy_plan_integers(sb_draw *draw, sb_uint128 range, unsigned bits);
void sb_numpy_draw_integers(sb_walk *walk, const sb_dtype *dtype, uint64_t low, size_t count,
                            void *out);

bool sb_numpy_randint_prepare(sb_draw *draw, sb_error *error);
void sb_numpy_randint_next(sb_walk *walk, size_t count, void *out);
uint64_t sb_numpy_randint_skip(sb_walk *walk, uint64_t count);
/* Whether no word is ever rejected, so that `skip` can jump. */
bool sb_numpy_randint_jumps(const sb_draw *draw);

bool sb_numpy_permutation_build(sb_walk *walk);

bool sb_numpy_choice_prepare(sb_draw *draw, sb_error *error);
bool sb_numpy_choice_take_weights(sb_draw *draw, const sb_weight_tally *tally, sb_error *error);
bool sb_numpy_choice_build(sb_walk *walk);
void sb_numpy_choice_next(sb_walk *walk, size_t count, void *out);
uint64_t sb_numpy_choice_skip(sb_walk *walk, uint64_t count);

#define SB_NUMPY_CHOICE_ROW(python)                                                                \
    .op = SB_OP_CHOICE, .dtypes = SB_POPULATION_DTYPES, .default_dtype = SB_INT64,                 \
    .slice_cost = SB_SLICE_REPLAY, .call = (python),                                               \
    .note = "Without replacement it is made whole.", .prepare = sb_numpy_choice_prepare,           \
    .take_weights = sb_numpy_choice_take_weights, .build = sb_numpy_choice_build,                  \
    .next = sb_numpy_choice_next, .skip = sb_numpy_choice_skip

#define SB_NUMPY_NORMAL_ROW(id, python)                                                            \
    .op = SB_OP_##id, .dtypes = SB_ONLY(FLOAT64), .default_dtype = SB_FLOAT64,                     \
    .libm_dtypes = SB_ONLY(FLOAT64), .slice_cost = SB_SLICE_REPLAY, .call = (python),              \
    .prepare = sb_numpy_normal_prepare, .next = sb_numpy_normal_next

#define SB_NUMPY_EXPONENTIAL_ROW(python)                                                           \
    .op = SB_OP_EXPONENTIAL, .dtypes = SB_ONLY(FLOAT64), .default_dtype = SB_FLOAT64,              \
    .libm_dtypes = SB_ONLY(FLOAT64), .call = (python), .prepare = sb_numpy_exponential_prepare,    \
    .next = sb_numpy_exponential_next

#define SB_NUMPY_RANDINT_ROW(python)                                                               \
    .op = SB_OP_RANDINT, .dtypes = SB_INTEGERS | SB_ONLY(BOOL), .default_dtype = SB_INT64,         \
    .slice_cost = SB_SLICE_REPLAY, .call = (python),                                               \
    .note = "Types below 32 bits are streams of their own. A slice jumps where high - low is a "   \
            "power of two.",                                                                       \
    .prepare = sb_numpy_randint_prepare, .next = sb_numpy_randint_next,                            \
    .skip = sb_numpy_randint_skip

#define SB_NUMPY_PERMUTATION_ROW(python)                                                           \
    .op = SB_OP_PERMUTATION, .dtypes = SB_ONLY(INT64), .default_dtype = SB_INT64,                  \
    .call = (python), .prepare = sb_shuffle_prepare, .build = sb_numpy_permutation_build,          \
    .next = sb_shuffle_next, SB_BUILT_WHOLE

#endif
