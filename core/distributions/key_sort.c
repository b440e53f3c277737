/* The keys are uniform, so one radix pass on their leading digits leaves each item within a few
 * places of its own, and an insertion sort finishes in linear time. Both keep ties in order. The
 * keys are computed twice, which is cheaper than holding them. */
#include "core/distributions/key_sort.h"

#include <string.h>

#define ITEMS_PER_BUCKET 4
#define STEP_ITEMS (SB_STEP_WORK / SB_KEY_SORT_WORK_PER_ITEM)

typedef struct {
    const sb_draw *draw;
    sb_key_source *source;
    unsigned round;
    size_t buckets;
    sb_keyed *items;
    uint32_t *places; /* per bucket: its count, then its next free place */
    uint32_t *values; /* the order before this round; the first has none */
} sort;

static size_t bucket_count(const sb_draw *draw) {
    return sb_draw_held(draw) / ITEMS_PER_BUCKET + 1;
}

static size_t bucket_of(const sort *s, uint32_t key) {
    return (size_t)((uint64_t)key * s->buckets >> 32);
}

static void clear_buckets(const sort *s, size_t first, size_t end) {
    memset(s->places + first, 0, (end - first) * sizeof *s->places);
}

static void count_items(const sort *s, size_t first, size_t end) {
    uint32_t keys[SB_TILE];
    s->source(s->draw, s->round, first, end - first, keys);
    for (size_t i = first; i < end; i++) {
        s->places[bucket_of(s, keys[i - first]) + 1]++;
    }
    for (size_t i = first; s->round && i < end; i++) {
        s->values[i] = s->items[i].value;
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
    s->source(s->draw, s->round, first, end - first, keys);
    for (size_t i = 0; i < end - first; i++) {
        places[i] = s->places[bucket_of(s, keys[i])]++;
    }
    for (size_t i = 0; i < end - first; i++) {
        uint32_t value = s->round ? s->values[first + i] : (uint32_t)(first + i);
        s->items[places[i]] = (sb_keyed){keys[i], value};
    }
}

static void settle_items(const sort *s, size_t first, size_t end) {
    sb_keyed *items = s->items;
    for (size_t i = first; i < end; i++) {
        sb_keyed moving = items[i];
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

void sb_key_sort_prepare(sb_draw *draw, unsigned rounds) {
    uint64_t n = sb_draw_held(draw);
    sb_draw_hold(draw, n,
                 n * sizeof(sb_keyed) +
                     (bucket_count(draw) + 1 + (rounds > 1 ? n : 0)) * sizeof(uint32_t));
    draw->build_work = n * rounds * SB_KEY_SORT_WORK_PER_ITEM;
}

void sb_key_sort_step(const sb_walk *walk, sb_sort_progress *progress, sb_key_source *source) {
    size_t n = sb_draw_held(walk->draw), buckets = bucket_count(walk->draw);
    sb_keyed *items = walk->scratch;
    uint32_t *places = (uint32_t *)(items + n);
    sort s = {walk->draw, source, progress->round, buckets, items, places, places + buckets + 1};

    size_t total = phases[progress->phase].is_over_buckets ? buckets + 1 : n;
    size_t end = SB_MIN(total, progress->done + STEP_ITEMS);
    for (size_t first = progress->done; first < end; first += SB_TILE) {
        phases[progress->phase].work(&s, first, SB_MIN(end, first + SB_TILE));
    }
    progress->done = end < total ? end : 0;
    if (end == total && ++progress->phase == SB_COUNT_OF(phases)) {
        progress->phase = 0;
        progress->round++;
    }
}

void sb_key_sort_next(sb_walk *walk, size_t count, void *out) {
    const sb_keyed *items = (const sb_keyed *)walk->scratch + walk->position;
    uint32_t *values = out;
    for (size_t i = 0; i < count; i++) {
        values[i] = items[i].value;
    }
}
