#include "core/engines/jax/permutation.h"

#include "core/distributions/key_sort.h"
#include "core/generators/threefry.h"

/* JAX sorts ceil(3 ln n / ln(2^32 - 1)) times. */
#define MOST_IN_ONE_ROUND 1625
#define MOST_IN_TWO_ROUNDS 2642245

typedef struct {
    uint64_t sort_keys[3]; /* each round's Threefry key */
    unsigned rounds;
} params;

static void draw_keys(const sb_draw *draw, unsigned round, size_t first, size_t count,
                      uint32_t *keys) {
    sb_quads quads = sb_quads_over(first, count);
    SB_KERNEL(sb_threefry_32)(SB_PARAMS(const params, draw)->sort_keys[round], &quads, keys);
}

void sb_jax_permutation_prepare(sb_draw *draw, uint64_t key) {
    params *p = SB_PARAMS(params, draw);
    p->rounds = 1 + (draw->count > MOST_IN_ONE_ROUND) + (draw->count > MOST_IN_TWO_ROUNDS);
    for (unsigned round = 0; round < p->rounds; round++) {
        p->sort_keys[round] = SB_KERNEL(sb_threefry)(key, 1);
        key = SB_KERNEL(sb_threefry)(key, 0);
    }
    sb_key_sort_prepare(draw, p->rounds);
}

bool sb_jax_permutation_build(sb_walk *walk) {
    sb_sort_progress *progress = SB_VIEW(sb_sort_progress, walk->local);
    sb_key_sort_step(walk, progress, draw_keys);
    return progress->round == SB_PARAMS(const params, walk->draw)->rounds;
}

void sb_jax_permutation_next(sb_walk *walk, size_t count, void *out) {
    sb_key_sort_next(walk, count, out);
}

uint64_t sb_jax_permutation_skip(sb_walk *walk, uint64_t count) {
    (void)walk;
    return count;
}

uint64_t sb_jax_permutation_skip_work(const sb_draw *draw, uint64_t count) {
    (void)draw;
    (void)count;
    return 0;
}
