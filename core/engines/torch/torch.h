/* What the files of the engine torch share. */
#ifndef SB_ENGINES_TORCH_H
#define SB_ENGINES_TORCH_H

#include "core/distributions/unit_doubles.h"
#include "core/dtypes/encode.h"
#include "core/engines/engine.h"
#include "core/engines/torch/transforms.h"
#include "core/generators/mt19937.h"

#include <string.h>

typedef struct {
    sb_mt19937 mt;
    /* The sine half of the last pair of normals made one at a time. It outlives its draw. */
    bool has_spare;
    double spare;
} sb_torch_generator;

typedef union {
    _Alignas(64) uint32_t words[2 * SB_TILE];
    float singles[SB_TILE];
    double doubles[SB_TILE];
} sb_torch_tile;

/* PyTorch works in float64 for float64, and in float32 for the other types. */
static inline bool sb_torch_is_double(const sb_dtype *dtype) {
    return dtype->id == SB_FLOAT64;
}

static inline double sb_torch_working(const sb_dtype *dtype, double value) {
    return sb_torch_is_double(dtype) ? value : (float)value;
}

static inline unsigned sb_torch_unit_words(const sb_dtype *dtype) {
    return sb_torch_is_double(dtype) ? 2 : 1;
}

void sb_torch_seed(void *state, const sb_draw *draw);
sb_position sb_torch_tell(const void *state);
bool sb_torch_find_device(const sb_device_spec *given, sb_device *device, sb_error *error);

/* Unit draws as the kernels take them: words for float32, and doubles for float64. */
static inline void sb_torch_draw_units(sb_torch_generator *generator, const sb_dtype *dtype,
                                       size_t count, sb_torch_tile *tile) {
    SB_KERNEL(sb_mt19937_words)(&generator->mt, count * sb_torch_unit_words(dtype), tile->words);
    if (sb_torch_is_double(dtype)) {
        SB_KERNEL(sb_unit_doubles)(SB_LOW_21_THEN_32, count, tile);
    }
}

/* Writes values of the working type as `dtype`. */
static inline void sb_torch_store(const sb_dtype *dtype, const sb_torch_tile *tile, size_t count,
                                  void *out) {
    if (sb_torch_is_double(dtype)) {
        SB_KERNEL(sb_store_doubles)(dtype, tile->doubles, count, out);
    } else {
        SB_KERNEL(sb_store_floats)(dtype, tile->singles, count, out);
    }
}

/* `params` begins with this where every element takes the same number of words. */
typedef struct {
    unsigned words;
} sb_torch_pace;

uint64_t sb_torch_paced_skip(sb_walk *walk, uint64_t count);
uint64_t sb_torch_paced_skip_work(const sb_draw *draw, uint64_t count);

/* Checks the draw's low and high as `uniform_` does. */
bool sb_torch_check_interval(const sb_draw *draw, sb_error *error);
sb_torch_interval sb_torch_interval_of(const sb_dtype *dtype, double low, double high);
void sb_torch_uniform(sb_torch_generator *generator, const sb_dtype *dtype,
                      const sb_torch_interval *interval, size_t count, void *out);
bool sb_torch_uniform_prepare(sb_draw *draw, sb_error *error);
bool sb_torch_old_uniform_prepare(sb_draw *draw, sb_error *error);
void sb_torch_uniform_next(sb_walk *walk, size_t count, void *out);

/* truncated_normal's `params` begin with these, so that it can walk through its own draw as a
 * normal one. */
typedef struct {
    sb_torch_pace pace;
    bool in_pairs;
    const sb_dtype *working;
    double std;               /* of each part, in a complex dtype */
    uint64_t tail, tail_unit; /* the tail's first element and draw; without one, the end */
} sb_torch_normal_params;

bool sb_torch_normal_prepare(sb_draw *draw, sb_error *error);
bool sb_torch_log_normal_prepare(sb_draw *draw, sb_error *error);
void sb_torch_normal_next(sb_walk *walk, size_t count, void *out);
uint64_t sb_torch_normal_skip(sb_walk *walk, uint64_t count);
/* Before PyTorch 2.13. Turns whole blocks of words into float32 values, which lack only their last
 * rounding. */
void sb_torch_half_normals(const sb_draw *draw, size_t count, sb_torch_tile *tile);

bool sb_torch_truncated_prepare(sb_draw *draw, sb_error *error);
bool sb_torch_truncated_build(sb_walk *walk);
void sb_torch_truncated_next(sb_walk *walk, size_t count, void *out);

bool sb_torch_erfinv_prepare(sb_draw *draw, sb_error *error);
void sb_torch_erfinv_next(sb_walk *walk, size_t count, void *out);

bool sb_torch_bernoulli_prepare(sb_draw *draw, sb_error *error);
bool sb_torch_scalar_mask_prepare(sb_draw *draw, sb_error *error);
void sb_torch_bernoulli_next(sb_walk *walk, size_t count, void *out);
void sb_torch_mkl_mask_next(sb_walk *walk, size_t count, void *out);
uint64_t sb_torch_mkl_mask_skip(sb_walk *walk, uint64_t count);

bool sb_torch_randint_prepare(sb_draw *draw, sb_error *error);
void sb_torch_randint_next(sb_walk *walk, size_t count, void *out);
bool sb_torch_permutation_build(sb_walk *walk);

/* Before they are rounded to a dtype. */
void sb_torch_exponentials(sb_torch_generator *generator, double rate, size_t count,
                           double *values);
bool sb_torch_exponential_prepare(sb_draw *draw, sb_error *error);
void sb_torch_exponential_next(sb_walk *walk, size_t count, void *out);

bool sb_torch_multinomial_races(const sb_draw *draw);
bool sb_torch_multinomial_prepare(sb_draw *draw, sb_error *error);
bool sb_torch_multinomial_build(sb_walk *walk);

#endif
