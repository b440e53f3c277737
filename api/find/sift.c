#include "api/find/sift.h"

#include "api/find/complete.h"
#include "core/base/shape.h"
#include "core/engines/jax/reals.h"

bool sb_sift_sizes(sb_search *search, sb_guess *guess, uint32_t most) {
    sb_guess sized = *guess;
    sized.shape = sb_flat_shape(most);
    sb_trial trial;
    if (!sb_trial_open(search, &sized, &trial)) {
        return false;
    }
    sb_seen first = sb_clue_at(search->clue, 0);
    bool is_found = false;
    for (uint32_t size = 2;
         size <= most && !is_found && sb_search_afford(search, SB_JAX_SIZES_AT_ONCE);
         size += SB_JAX_SIZES_AT_ONCE) {
        double values[SB_JAX_SIZES_AT_ONCE];
        sb_jax_first_values(&trial.plan->draw, size, values);
        for (uint32_t i = 0; i < SB_JAX_SIZES_AT_ONCE && !is_found; i++) {
            if (sb_seen_fits(first, values[i])) {
                sized.shape = sb_flat_shape(size + i);
                is_found = sb_complete(search, &sized, 0);
            }
        }
    }
    sb_trial_close(&trial);
    *guess = is_found ? sized : *guess;
    return is_found;
}

/* A shuffle's first step picks the value for one end, just as randint would. */
bool sb_sift_offsets(sb_search *search, sb_guess *guess, uint64_t depth, double *picks) {
    const sb_find_source randint = {
        .engine = guess->source->engine, .op = SB_OP_RANDINT, .variants = SB_VARY_PHASES};
    sb_guess picking = {&randint,
                        guess->seed,
                        .dtype = &sb_dtypes[SB_INT64],
                        .is_scaled = true,
                        .attrs = {0, (double)sb_shape_count(&guess->shape)},
                        .shape = sb_flat_shape(depth)};
    if (!sb_guess_read(search, &picking, (size_t)depth, picks)) {
        return false;
    }
    const sb_clue *clue = search->clue;
    sb_seen end = sb_clue_at(clue, sb_guess_is(guess, SB_PICKS_LAST) ? clue->count - 1 : 0);
    for (uint64_t place = 1, passed = 0; place < depth; place++) {
        if (!sb_seen_fits(end, picks[place])) {
            continue;
        }
        if (!sb_guess_advance(search, &picking, place - passed)) {
            return false;
        }
        passed = place;
        sb_guess moved = *guess;
        moved.offset = picking.offset;
        if (sb_complete(search, &moved, 0)) {
            *guess = moved;
            return true;
        }
    }
    return false;
}
