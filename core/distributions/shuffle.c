#include "core/distributions/shuffle.h"

#include "core/dtypes/encode.h"

/* A swap in a large permutation misses the cache. */
#define WORK_PER_SWAP 4
#define PREFETCH_AHEAD 32

typedef struct {
    uint64_t numbered, swapped;
} progress;

bool sb_shuffle_prepare(sb_draw *draw, sb_error *error) {
    uint64_t count = sb_draw_held(draw);
    if (count > UINT32_MAX) {
        return sb_fail(error, "shape", "this engine shuffles at most %u elements; got %s",
                       UINT32_MAX, sb_integer_text(count).text);
    }
    sb_draw_hold(draw, count, (sb_uint128)count * sizeof(uint32_t));
    draw->build_work = count * WORK_PER_SWAP;
    draw->mostly_scalar = true;
    return true;
}

static void apply(const sb_swaps *swaps, uint32_t *order) {
    for (size_t k = 0; k < swaps->count; k++) {
        if (k + PREFETCH_AHEAD < swaps->count) {
            __builtin_prefetch(order + swaps->partners[k + PREFETCH_AHEAD], 1);
        }
        uint64_t position = swaps->downwards ? swaps->first - k : swaps->first + k;
        uint32_t moved = order[position];
        order[position] = order[swaps->partners[k]];
        order[swaps->partners[k]] = moved;
    }
}

bool sb_shuffle_build(sb_walk *walk, sb_choose_swaps *choose) {
    progress *done = SB_VIEW(progress, walk->local);
    uint32_t *order = walk->scratch;
    uint64_t end = SB_MIN(sb_draw_held(walk->draw), done->numbered + SB_STEP_WORK);
    for (uint64_t i = done->numbered; i < end; i++) {
        order[i] = (uint32_t)i;
    }
    done->numbered = end;
    if (end < sb_draw_held(walk->draw)) {
        return false;
    }
    for (uint64_t tile = 0; tile < SB_STEP_WORK / WORK_PER_SWAP / SB_TILE; tile++) {
        sb_swaps swaps;
        bool last = choose(walk, done->swapped, &swaps);
        apply(&swaps, order);
        done->swapped += swaps.count;
        if (last) {
            return true;
        }
    }
    return false;
}

void sb_shuffle_next(sb_walk *walk, size_t count, void *out) {
    const uint32_t *order = walk->scratch;
    SB_KERNEL(sb_store_integers)(walk->draw->working, 0, order + walk->position, count, out);
}

uint64_t sb_built_skip(sb_walk *walk, uint64_t count) {
    (void)walk;
    return count;
}

uint64_t sb_built_skip_work(const sb_draw *draw, uint64_t count) {
    (void)draw;
    return count > 0;
}
