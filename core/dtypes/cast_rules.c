/* Each framework's own conversion, on an x86-64 CPU. A type that a framework cannot cast to is left
 * out of its edges. */
#include "core/dtypes/cast.h"

#define E4M3 SB_ONLY(FLOAT8_E4M3FN)
#define E5M2 SB_ONLY(FLOAT8_E5M2)
#define FNUZ (SB_ONLY(FLOAT8_E4M3FNUZ) | SB_ONLY(FLOAT8_E5M2FNUZ))
#define BUT_16_BITS (SB_FLOATS & ~SB_HALF_FLOATS)

const sb_cast_rule sb_cast_philox = {.rounds_once = SB_ANY_DTYPE};

/* With the types of ml_dtypes. */
const sb_cast_rule sb_cast_numpy = {.rounds_once = SB_ANY_DTYPE, .overflows_to_nan = E4M3 | FNUZ};

static const sb_cast_rule older_torch = {.overflows_to_nan = E4M3 | FNUZ,
                                         .full_nans = {SB_ANY_DTYPE, E5M2}};

const sb_cast_rule sb_cast_torch = {.from = SB_RELEASE(2, 13, 0),
                                    .older = &older_torch,
                                    .overflows_to_nan = FNUZ,
                                    .full_nans = {SB_ANY_DTYPE, E5M2}};

#define JAX .rounds_once = BUT_16_BITS, .overflows_to_nan = E4M3 | FNUZ, .flushes = true

static const sb_cast_rule jax_0_4 = {JAX, .by_float16 = E4M3 | E5M2};
static const sb_cast_rule jax_0_8 = {JAX, .from = SB_RELEASE(0, 8, 0), .older = &jax_0_4,
                                     .full_nans = {SB_HALF_FLOATS, E5M2}};
static const sb_cast_rule jax_0_11 = {JAX, .from = SB_RELEASE(0, 11, 2), .older = &jax_0_8,
                                      .full_nans = {SB_HALF_FLOATS, E5M2},
                                      .compares_bfloat16 = true};
const sb_cast_rule sb_cast_jax = {JAX, .from = SB_RELEASE(0, 12, 1), .older = &jax_0_11,
                                  .compares_bfloat16 = true};

const sb_cast_rule sb_cast_tensorflow = {
    .rounds_once = BUT_16_BITS, .overflows_to_nan = E4M3, .flushes = true};

const sb_cast_rule sb_cast_paddle = {.saturates_late = E4M3 | E5M2,
                                     .full_nans = {SB_ANY_DTYPE, E5M2 | SB_ONLY(BFLOAT16)},
                                     .revives_tiny_halves = true};

const sb_cast_rule sb_cast_mindspore = {0};

/* Cast, with `saturate` at its default. */
const sb_cast_rule sb_cast_onnxruntime = {.saturates = E5M2, .full_nans = {SB_ANY_DTYPE, E5M2}};
