/* Without replacement NumPy works in rounds. Each draws as many as are missing, keeps those that
 * are new, and leaves their weights out of the next. The scratch then holds the indices, the sums,
 * and a mark for each index that is taken. */
#include "core/distributions/weighted.h"

#include <math.h>
#include <string.h>

#define WORK_PER_SUM 4
#define WORK_PER_LOOKUP 32

typedef struct {
    uint64_t summed, drawn; /* in this round */
    uint64_t found, found_before;
} progress;

/* An earlier draw's x has no values, and only its units are drawn. */
static uint64_t sum_count(const sb_draw *draw) {
    return draw->x || draw->weights ? sb_population(draw) : 0;
}

static double *sums_of(const sb_walk *walk) {
    return (double *)walk->scratch + (sb_draw_replaces(walk->draw) ? 0 : walk->draw->count);
}

void sb_weighted_prepare(sb_draw *draw) {
    sb_uint128 n = sum_count(draw);
    sb_uint128 more = sb_draw_replaces(draw) ? 0 : n + (sb_uint128)draw->count * sizeof(uint64_t);
    sb_draw_hold(draw, (uint64_t)n, n * sizeof(double) + more);
    draw->build_work = sb_work_of((uint64_t)n, WORK_PER_SUM);
}

/* A round finds half of those missing, or else takes much of the weight that is left. */
void sb_weighted_count_rounds(sb_draw *draw, const sb_weight_tally *tally) {
    int most, least;
    frexp(tally->sum, &most);
    frexp(tally->least, &least);
    uint64_t rounds = SB_MIN(draw->count, (uint64_t)(8 + most - least));
    draw->build_work = sb_work_of(draw->build_work + draw->count * WORK_PER_LOOKUP, rounds);
}

void sb_weighted_pick(sb_walk *walk, sb_weighing weighing, size_t count, uint64_t *indices) {
    weighing.units(walk->generator, count, indices);
    const double *sums = sums_of(walk);
    uint64_t last = sb_population(walk->draw) - 1;
    for (size_t i = 0; i < count; i++) {
        double unit;
        memcpy(&unit, &indices[i], sizeof unit);
        uint64_t left = 0;
        for (uint64_t right = last; left < right;) {
            uint64_t middle = left + (right - left) / 2;
            bool is_past = weighing.scales_units ? sums[middle] > unit * sums[last]
                                                 : sums[middle] / sums[last] > unit;
            left = is_past ? left : middle + 1;
            right = is_past ? middle : right;
        }
        indices[i] = left;
    }
}

static void add_weights(const sb_walk *walk, progress *done, uint64_t end) {
    const sb_draw *draw = walk->draw;
    double *sums = sums_of(walk), sum = done->summed ? sums[done->summed - 1] : 0;
    bool *taken = (bool *)(sums + sb_population(draw));
    if (!sb_draw_replaces(draw) && !done->found) {
        memset(taken + done->summed, 0, (size_t)(end - done->summed));
    }
    for (uint64_t i = done->summed; i < end; i++) {
        sums[i] = sum += done->found && taken[i] ? 0 : sb_draw_weight(draw, i);
    }
    done->summed = end;
}

static void keep_new(sb_walk *walk, sb_weighing weighing, progress *done, size_t count) {
    bool *taken = (bool *)(sums_of(walk) + sb_population(walk->draw));
    uint64_t picked[SB_TILE], *indices = walk->scratch;
    sb_weighted_pick(walk, weighing, count, picked);
    for (size_t i = 0; i < count; i++) {
        if (!taken[picked[i]]) {
            taken[picked[i]] = true;
            indices[done->found++] = picked[i];
        }
    }
    done->drawn += count;
}

bool sb_weighted_build(sb_walk *walk, sb_weighing weighing) {
    const sb_draw *draw = walk->draw;
    progress *done = SB_VIEW(progress, walk->local);
    uint64_t n = sum_count(draw), missing = draw->count - done->found_before;
    if (done->summed < n) {
        add_weights(walk, done, SB_MIN(n, done->summed + SB_STEP_WORK / WORK_PER_SUM));
    }
    if (done->summed < n || sb_draw_replaces(draw)) {
        return done->summed == n;
    }
    keep_new(walk, weighing, done, (size_t)SB_MIN(missing - done->drawn, SB_TILE));
    if (done->drawn == missing) {
        *done = (progress){.found = done->found, .found_before = done->found};
    }
    return done->found == draw->count;
}
