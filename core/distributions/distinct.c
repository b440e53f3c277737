/* A hash table stands for the list 0 to n - 1, and has only the places that were touched. */
#include "core/distributions/distinct.h"

#include <string.h>

#define WORK_PER_INDEX 32
#define STEP (SB_STEP_WORK / WORK_PER_INDEX)

typedef struct {
    uint64_t key; /* the place plus one, or 0 if the entry is free */
    uint64_t value;
} entry;

typedef struct {
    uint64_t cleared, picked, shuffled;
} progress;

/* Each index adds at most one entry. */
static uint64_t table_size(const sb_draw *draw) {
    return draw->count + draw->count / 2 + 1;
}

static entry *table_of(const sb_walk *walk) {
    return (entry *)((uint64_t *)walk->scratch + walk->draw->count);
}

/* The place's entry, or the free one that it would get. */
static entry *find(const sb_walk *walk, uint64_t place) {
    entry *table = table_of(walk);
    uint64_t size = table_size(walk->draw), hash = place * 0x9E3779B97F4A7C15;
    uint64_t at = (uint64_t)((sb_uint128)hash * size >> 64);
    while (table[at].key && table[at].key != place + 1) {
        at = at + 1 < size ? at + 1 : 0;
    }
    return &table[at];
}

static bool claim(const sb_walk *walk, uint64_t place) {
    entry *found = find(walk, place);
    bool is_new = !found->key;
    found->key = place + 1;
    return is_new;
}

static uint64_t take_from_pool(const sb_walk *walk, uint64_t place, uint64_t last) {
    entry *taken = find(walk, place), *filler = find(walk, last);
    uint64_t value = taken->key ? taken->value : place;
    *taken = (entry){place + 1, filler->key ? filler->value : last};
    return value;
}

static uint64_t pick(sb_walk *walk, sb_distinct_method method, sb_below *below, uint64_t done) {
    uint64_t n = sb_population(walk->draw), index;
    if (method == SB_BY_REJECTION) {
        do {
            index = below(walk, n);
        } while (!claim(walk, index));
        return index;
    }
    if (method == SB_BY_FLOYD) {
        uint64_t top = n - walk->draw->count + done;
        index = below(walk, top + 1);
        if (!claim(walk, index)) {
            claim(walk, index = top);
        }
        return index;
    }
    return take_from_pool(walk, below(walk, n - done), n - done - 1);
}

void sb_distinct_prepare(sb_draw *draw) {
    sb_draw_hold(draw, draw->count,
                 (sb_uint128)draw->count * sizeof(uint64_t) +
                     (sb_uint128)table_size(draw) * sizeof(entry));
    draw->build_work = sb_work_of(draw->count, WORK_PER_INDEX);
}

bool sb_distinct_build(sb_walk *walk, sb_distinct_method method, sb_below *below) {
    progress *done = SB_VIEW(progress, walk->local);
    uint64_t count = walk->draw->count, *indices = walk->scratch;
    size_t dirty = (size_t)SB_MIN(table_size(walk->draw) - done->cleared, 8 * STEP);
    memset(table_of(walk) + done->cleared, 0, dirty * sizeof(entry));
    done->cleared += dirty;
    if (done->cleared < table_size(walk->draw)) {
        return false;
    }
    uint64_t steps = STEP, swaps = method == SB_BY_FLOYD ? count - 1 : 0;
    for (; steps && done->picked < count; steps--, done->picked++) {
        uint64_t at = method == SB_SHUFFLED_END ? count - 1 - done->picked : done->picked;
        indices[at] = pick(walk, method, below, done->picked);
    }
    for (; steps && done->shuffled < swaps; steps--, done->shuffled++) {
        uint64_t at = swaps - done->shuffled, partner = below(walk, at + 1), moved = indices[at];
        indices[at] = indices[partner];
        indices[partner] = moved;
    }
    return done->picked == count && done->shuffled == swaps;
}
