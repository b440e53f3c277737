/* Sort keys are uniform, so one radix pass on their leading digits leaves each item within a few
 * places of its own, and an insertion sort finishes in linear time. Both keep ties in order. The
 * keys are computed twice, which is cheaper than holding them. */
#include "core/engines/jax/permutation.h"

#include "core/generators/threefry.h"

#include <string.h>

#define ITEMS_PER_BUCKET 4
#define WORK_PER_ITEM_AND_ROUND 8
#define STEP_ITEMS (SB_STEP_WORK / WORK_PER_ITEM_AND_ROUND)

/* JAX sorts ceil(3 ln n / ln(2^32 - 1)) times. */
#define MOST_IN_ONE_ROUND 1625
#define MOST_IN_TWO_ROUNDS 2642245

typedef struct {
    uint32_t key, value;
} item;

typedef struct {
    uint64_t sort_keys[3]; /* each round's Threefry key */
    unsigned rounds;
    size_t buckets;
} params;

typedef struct {
    unsigned round;
    size_t phase;
    size_t done; /* items or buckets of this phase */
} progress;

typedef struct {
    item *items;
    uint32_t *values; /* the order before this round */
    uint32_t *places; /* per bucket: its count, then its next free place */
    size_t buckets;
    uint64_t key;
    bool is_first_round;
} sort;

static size_t bucket_of(const sort *s, uint32_t key) {
    return (size_t)((uint64_t)key * s->buckets >> 32);
}

static void draw_keys(const sort *s, size_t first, size_t end, uint32_t *keys) {
    size_t batch = 4 * SB_QUAD_MULTIPLE;
    sb_quads quads = {.first = first / 4, .count = (end - first + batch - 1) / batch * batch / 4};
    SB_KERNEL(sb_threefry_32)(s->key, &quads, keys);
}

static void clear_buckets(const sort *s, size_t first, size_t end) {
    memset(s->places + first, 0, (end - first) * sizeof *s->places);
}

static void count_items(const sort *s, size_t first, size_t end) {
    uint32_t keys[SB_TILE];
    draw_keys(s, first, end, keys);
    for (size_t i = first; i < end; i++) {
        s->values[i] = s->is_first_round ? (uint32_t)i : s->items[i].value;
        s->places[bucket_of(s, keys[i - first]) + 1]++;
    }
}

static void place_buckets(const sort *s, size_t first, size_t end) {
    for (size_t i = SB_MAX(first, 1); i < end; i++) {
        s->places[i] += s->places[i - 1];
    }
}

/* Looking places up in a loop of its own lets the cache misses of both loops overlap. */
static void scatter_items(const sort *s, size_t first, size_t end) {
    uint32_t keys[SB_TILE], places[SB_TILE];
    draw_keys(s, first, end, keys);
    for (size_t i = 0; i < end - first; i++) {
        places[i] = s->places[bucket_of(s, keys[i])]++;
    }
    for (size_t i = 0; i < end - first; i++) {
        s->items[places[i]] = (item){keys[i], s->values[first + i]};
    }
}

static void settle_items(const sort *s, size_t first, size_t end) {
    item *items = s->items;
    for (size_t i = first; i < end; i++) {
        item moving = items[i];
        size_t place = i;
        for (; place > 0 && items[place - 1].key > moving.key; place--) {
            items[place] = items[place - 1];
        }
        items[place] = moving;
    }
}

static const struct {
    void (*work)(const sort *s, size_t first, size_t end);
    bool is_over_buckets;
} phases[] = {
    {clear_buckets, true},  {count_items, false},  {place_buckets, true},
    {scatter_items, false}, {settle_items, false},
};

void sb_jax_permutation_prepare(sb_draw *draw, uint64_t key) {
    params *p = SB_PARAMS(params, draw);
    uint64_t n = draw->count;
    p->rounds = 1 + (n > MOST_IN_ONE_ROUND) + (n > MOST_IN_TWO_ROUNDS);
    for (unsigned round = 0; round < p->rounds; round++) {
        p->sort_keys[round] = SB_KERNEL(sb_threefry)(key, 1);
        key = SB_KERNEL(sb_threefry)(key, 0);
    }
    p->buckets = n / ITEMS_PER_BUCKET + 1;
    draw->scratch_bytes = n * sizeof(item) + (n + p->buckets + 1) * sizeof(uint32_t);
    draw->build_work = n * p->rounds * WORK_PER_ITEM_AND_ROUND;
}

bool sb_jax_permutation_build(sb_walk *walk) {
    const params *p = SB_PARAMS(const params, walk->draw);
    progress *at = SB_VIEW(progress, walk->local);
    size_t n = walk->draw->count;
    item *items = walk->scratch;
    uint32_t *values = (uint32_t *)(items + n);
    sort s = {items, values, values + n, p->buckets, p->sort_keys[at->round], at->round == 0};

    size_t total = phases[at->phase].is_over_buckets ? p->buckets + 1 : n;
    size_t end = SB_MIN(total, at->done + STEP_ITEMS);
    for (size_t first = at->done; first < end; first += SB_TILE) {
        phases[at->phase].work(&s, first, SB_MIN(end, first + SB_TILE));
    }
    at->done = end < total ? end : 0;
    if (end == total && ++at->phase == SB_COUNT_OF(phases)) {
        at->phase = 0;
        at->round++;
    }
    return at->round == p->rounds;
}

void sb_jax_permutation_next(sb_walk *walk, size_t count, void *out) {
    const item *items = (const item *)walk->scratch + walk->position;
    uint32_t *values = out;
    for (size_t i = 0; i < count; i++) {
        values[i] = items[i].value;
    }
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
