#include "core/engines/jax/permutation.h"

#include "core/distributions/key_sort.h"

/* JAX sorts ceil(3 ln n / ln(2^32 - 1)) times. */
#define MOST_IN_ONE_ROUND 1625
#define MOST_IN_TWO_ROUNDS 2642245

typedef struct {
    sb_jax_key sort_keys[3]; /* one for each round */
    unsigned rounds;
} params;

static void draw_keys(const sb_draw *draw, unsigned round, size_t first, size_t count,
                      uint32_t *keys) {
    sb_quads quads = sb_quads_over(first, count);
    sb_jax_words(SB_PARAMS(const params, draw)->sort_keys[round], sb_draw_held(draw), 32, &quads,
                 keys);
}

void sb_jax_permutation_prepare(sb_draw *draw, sb_jax_key key) {
    params *p = SB_PARAMS(params, draw);
    p->rounds =
        1 + (sb_draw_held(draw) > MOST_IN_ONE_ROUND) + (sb_draw_held(draw) > MOST_IN_TWO_ROUNDS);
    for (unsigned round = 0; round < p->rounds; round++) {
        p->sort_keys[round] = sb_jax_split(key, 2, 1);
        key = sb_jax_split(key, 2, 0);
    }
    sb_key_sort_prepare(draw, p->rounds);
}

bool sb_jax_permutation_build(sb_walk *walk) {
    sb_sort_progress *progress = SB_VIEW(sb_sort_progress, walk->local);
    sb_key_sort_step(walk, progress, draw_keys);
    return progress->round == SB_PARAMS(const params, walk->draw)->rounds;
}
