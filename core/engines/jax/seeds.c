#include "core/engines/jax/seeds.h"

#include "core/engines/key_path.h"
#include "core/generators/wide_seed.h"

#include <inttypes.h>

bool sb_jax_is_64_bit(const sb_draw *draw) {
    return (draw->op->id == SB_OP_BERNOULLI && draw->x_dtype ? draw->x_dtype : draw->dtype)->id ==
           SB_FLOAT64;
}

/* jax_threefry_partitionable is off by default. */
static bool has_old_layout(const sb_draw *draw) {
    return draw->release < SB_RELEASE(0, 5, 0);
}

unsigned sb_jax_element_bits(const sb_draw *draw) {
    sb_dtype_id id = draw->dtype->id;
    return sb_jax_is_64_bit(draw) ? 64 : id == SB_FLOAT16 ? 16 : id == SB_BFLOAT16 ? 8 : 32;
}

static bool check_step(const sb_draw *draw, const sb_key_step *step, sb_error *error) {
    if (step->kind == SB_KEY_FOLD_IN || step->kind == SB_KEY_FLAX) {
        return step->index <= UINT32_MAX ||
               sb_fail(error, "fold_in", "fold_in must be at most 4294967295; got %" PRIu64,
                       step->index);
    }
    if (step->kind != SB_KEY_SPLIT) {
        return sb_fail_key_step(error, draw, step, "split, fold_in and flax");
    }
    if (has_old_layout(draw) && step->parts > SB_JAX_MOST_OLD_WORDS / 2) {
        return sb_fail(error, "split", "JAX 0.4 splits a key into at most %u parts; got %" PRIu64,
                       SB_JAX_MOST_OLD_WORDS / 2, step->parts);
    }
    return step->index < step->parts ||
           sb_fail(error, "split", "split [n, i] needs i below n; got [%" PRIu64 ", %" PRIu64 "]",
                   step->parts, step->index);
}

static bool check_key_path(const sb_draw *draw, sb_error *error) {
    for (size_t i = 0; i < draw->key_path_count; i++) {
        if (!check_step(draw, &draw->key_path[i], error)) {
            return sb_fail_within(error, "key_path[%zu]", i);
        }
    }
    return true;
}

static bool check_raw_key(const sb_full_seed *seed, sb_error *error) {
    bool is_key = seed->count == 2;
    for (size_t i = 0; is_key && i < 2; i++) {
        is_key = !seed->entries[i].negative && sb_word_count(&seed->entries[i]) <= 1;
    }
    return is_key || sb_fail(error, "seed",
                             "a list is a raw key, as jax.random.key_data gives it: two numbers "
                             "from 0 to 4294967295");
}

bool sb_jax_check_key(const sb_draw *draw, sb_error *error) {
    uint64_t most = (uint64_t)SB_JAX_MOST_OLD_WORDS * 32 / sb_jax_element_bits(draw);
    if (has_old_layout(draw) && draw->count > most) {
        return sb_fail(error, "shape",
                       "JAX 0.4 makes at most %" PRIu64 " such elements, which is 16 GiB of random "
                       "bits; got %" PRIu64 ". JAX lays a larger tensor out in another way",
                       most, draw->count);
    }
    return (!draw->full_seed.is_list || check_raw_key(&draw->full_seed, error)) &&
           check_key_path(draw, error);
}

sb_jax_key sb_jax_key_of(const sb_draw *draw) {
    sb_jax_key key = {sb_jax_is_64_bit(draw) ? draw->seed : (uint32_t)draw->seed,
                      has_old_layout(draw)};
    if (draw->full_seed.is_list) {
        const sb_wide_integer *pair = draw->full_seed.entries;
        key.words = (uint64_t)pair[0].words[0] << 32 | pair[1].words[0];
    }
    for (size_t i = 0; i < draw->key_path_count; i++) {
        const sb_key_step *step = &draw->key_path[i];
        key = step->kind == SB_KEY_SPLIT ? sb_jax_split(key, step->parts, step->index)
                                         : sb_jax_fold_in(key, step->index);
    }
    return key;
}
