#include "core/engines/tensorflow/seeds.h"

#include "core/generators/mt19937.h"
#include "core/generators/philox.h"
#include "core/generators/wide_seed.h"

#include <inttypes.h>

/* A call reserves this many blocks for each element, though it uses far fewer. */
#define BLOCKS_PER_ELEMENT 256

/* The seeds of the calls before the one asked for are replayed while the request is checked. */
#define MOST_UNSEEDED_OPS 100000

/* The global seed of a call that has a seed argument, where set_seed was never called. */
#define DEFAULT_GLOBAL_SEED 87654321

static sb_tensorflow_params *params_of(sb_draw *draw) {
    return SB_PARAMS(sb_tensorflow_params, draw);
}

/* The rows of an engine's table come in the order that SB_TENSORFLOW_KERNELS counts. */
static size_t kernel_of(const sb_draw *draw) {
    sb_dtype_set offered = draw->sampler->dtypes, before = (1U << draw->dtype->id) - 1;
    return 4 * (size_t)(draw->sampler - draw->engine->samplers) +
           (size_t)__builtin_popcount(offered & before);
}

static bool add_elements(const sb_draw *earlier, uint64_t *drawn, sb_error *error) {
    sb_uint128 total = (sb_uint128)earlier->count * earlier->repeat + *drawn;
    *drawn = (uint64_t)total;
    return total <= UINT64_MAX ||
           sb_fail(error, "after", "the earlier calls must draw fewer than 2^64 elements in all");
}

/* Python's remainder, which is never negative. */
static uint64_t reduced(uint64_t seed) {
    return (uint64_t)(((int64_t)seed % INT32_MAX + INT32_MAX) % INT32_MAX);
}

/* Each call without a seed takes the next randint(0, 2**31 - 1) of Python's random.Random(seed). */
static uint64_t unseeded_op_seed(uint64_t seed, uint64_t index) {
    sb_wide_integer magnitude = sb_widened((int64_t)seed < 0 ? -seed : seed);
    sb_mt19937 python;
    sb_mt19937_seed_with_key(&python, magnitude.words, sb_word_count(&magnitude));
    uint32_t word = 0;
    for (uint64_t drawn = 0; drawn <= index; drawn += word <= INT32_MAX) {
        word = sb_mt19937_next(&python);
    }
    return word;
}

void sb_tensorflow_default_seeds(sb_draw *draw, bool has_seed, bool has_seed2) {
    draw->is_unseeded = !has_seed2 || draw->key_path_count;
    if (!has_seed && !draw->is_unseeded) {
        draw->seed = DEFAULT_GLOBAL_SEED;
    }
}

bool sb_tensorflow_check_stateful(const sb_draw *draw, sb_error *error) {
    if (draw->key_path_count == 0) {
        return true;
    }
    const sb_key_step *step = draw->key_path;
    if (draw->key_path_count > 1 || step->kind != SB_KEY_UNSEEDED_OP) {
        return sb_fail(error, "key_path",
                       "tensorflow takes one step, [{\"unseeded_op\":k}]: the k-th call with no "
                       "seed argument after set_seed, from 0");
    }
    if (step->index >= MOST_UNSEEDED_OPS) {
        return sb_fail(error, "key_path", "unseeded_op must be below the limit of %d; got %" PRIu64,
                       MOST_UNSEEDED_OPS, step->index);
    }
    /* The canonical URL always has a seed2, so 0 is let through. */
    return draw->seed2 == 0 ||
           sb_fail(error, "seed2",
                   "seed2 is the call's seed argument, and unseeded_op says that it has none; "
                   "give one of them");
}

bool sb_tensorflow_advance_stateful(const sb_draw *earlier, sb_draw *next, sb_error *error) {
    if (next->key_path_count > 0) {
        return sb_fail(error, "after",
                       "unseeded_op already counts the earlier calls with no seed argument; give "
                       "that step or list those calls, not both");
    }
    sb_tensorflow_params *params = params_of(next);
    *params = *SB_PARAMS(const sb_tensorflow_params, earlier);
    if (earlier->is_unseeded) {
        params->unseeded_calls += SB_MIN(earlier->repeat, MOST_UNSEEDED_OPS);
    } else if (!add_elements(earlier, &params->drawn[kernel_of(earlier)], error)) {
        return false;
    }
    next->offset = next->is_unseeded ? params->unseeded_calls : params->drawn[kernel_of(next)];
    return params->unseeded_calls < MOST_UNSEEDED_OPS ||
           sb_fail(error, "after", "fewer than %d calls with no seed argument may come before one",
                   MOST_UNSEEDED_OPS);
}

static void start_stream(sb_draw *draw, uint64_t op_seed, uint64_t elements_before) {
    sb_tensorflow_params *params = params_of(draw);
    uint64_t stream = reduced(op_seed);
    params->key = reduced(draw->seed);
    if (params->key == 0 && stream == 0) {
        stream = INT32_MAX;
    }
    params->counter = ((sb_uint128)stream << 64) + (sb_uint128)elements_before * BLOCKS_PER_ELEMENT;
}

void sb_tensorflow_seed_stateful(sb_draw *draw) {
    if (!draw->is_unseeded) {
        start_stream(draw, draw->seed2, draw->offset);
        return;
    }
    uint64_t calls = draw->key_path_count ? draw->key_path->index : draw->offset;
    params_of(draw)->unseeded_calls = calls;
    if (draw->is_earlier) { /* It is only counted, so neither its seed nor libm matters. */
        draw->uses_libm = false;
    } else {
        start_stream(draw, unseeded_op_seed(draw->seed, calls), 0);
    }
}

static uint64_t joined(const uint32_t *words) {
    return (uint64_t)words[1] << 32 | words[0];
}

void sb_tensorflow_seed_stateless(sb_draw *draw) {
    uint32_t mixed[4];
    sb_philox_scramble(draw->seed, draw->seed2, mixed);
    params_of(draw)->key = joined(mixed);
    params_of(draw)->counter = (sb_uint128)joined(mixed + 2) << 64;
}

bool sb_tensorflow_advance_generator(const sb_draw *earlier, sb_draw *next, sb_error *error) {
    return add_elements(earlier, &next->offset, error);
}

/* The seed, in two's complement, is the counter and then the key. A small seed leaves the key 0. */
void sb_tensorflow_seed_generator(sb_draw *draw) {
    sb_wide_integer seed = sb_seed_entry(draw, 0);
    sb_uint128 counter = (sb_uint128)joined(seed.words + 2) << 64 | joined(seed.words);
    uint64_t key = joined(seed.words + 4);
    if (seed.negative) {
        key = ~key + (counter == 0);
        counter = -counter;
    }
    params_of(draw)->key = key;
    params_of(draw)->counter = counter + (sb_uint128)draw->offset * BLOCKS_PER_ELEMENT;
}
