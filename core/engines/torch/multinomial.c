/* torch.multinomial. Several samples with replacement each look a float64 unit draw up in their
 * row's running sums. Every other call is a race of exponentials. */
#include "core/distributions/race.h"
#include "core/engines/torch/torch.h"

#define WORDS_PER_DRAW 2
#define WORK_PER_SUM 4
#define WORK_PER_LOOKUP 32

/* The scratch holds the indices, and then one row's running sums. */
typedef struct {
    uint64_t summed, chosen; /* weights and samples, over all rows */
} progress;

bool sb_torch_multinomial_races(const sb_draw *draw) {
    return !draw->integer[SB_REPLACEMENT] || sb_draw_samples(draw) == 1;
}

static uint64_t words_of(const sb_draw *draw) {
    return WORDS_PER_DRAW * (sb_torch_multinomial_races(draw) ? draw->x_count : draw->count);
}

bool sb_torch_multinomial_prepare(sb_draw *draw, sb_error *error) {
    if (!sb_multinomial_check_rows(draw, error)) {
        return false;
    }
    draw->uses_libm = draw->x && sb_torch_multinomial_races(draw);
    if (!draw->x) { /* an earlier draw, which only moves the generator */
        draw->build_work = sb_mt19937_skip_work(words_of(draw));
        return true;
    }
    if (sb_torch_multinomial_races(draw)) {
        return sb_race_prepare(draw, error);
    }
    sb_draw_hold(draw, draw->count,
                 sb_multinomial_indices_bytes(draw) + draw->row_length * sizeof(double));
    draw->build_work = draw->x_count * WORK_PER_SUM + sb_work_of(draw->count, WORK_PER_LOOKUP);
    return true;
}

static void draw_times(sb_walk *walk, uint64_t first, size_t count, double *times) {
    (void)first;
    sb_torch_exponentials(walk->generator, 1, count, times);
    for (size_t i = 0; i < count; i++) {
        times[i] = sb_dtype_round(walk->draw->x_dtype, times[i]);
    }
}

static void add_weights(const sb_draw *draw, uint64_t first, size_t count, double *sums) {
    for (size_t i = 0, column = first % draw->row_length; i < count; i++, column++) {
        double weight = sb_dtype_real(draw->x_dtype, draw->x, first + i);
        sums[column] = sb_torch_working(draw->x_dtype, (column ? sums[column - 1] : 0) + weight);
    }
}

/* The first place whose share of the total reaches `unit`. */
static uint32_t look_up(const sb_draw *draw, const double *sums, double unit) {
    size_t left = 0, right = draw->row_length;
    double total = sums[right - 1];
    while (left < right) {
        size_t middle = left + (right - left) / 2;
        if (sb_torch_working(draw->x_dtype, sums[middle] / total) < unit) {
            left = middle + 1;
        } else {
            right = middle;
        }
    }
    return (uint32_t)left;
}

/* Sums a tile of the current row or, once that is whole, draws a tile of its samples. Returns the
 * work that it took. */
static uint64_t replace_tile(sb_walk *walk, progress *done) {
    const sb_draw *draw = walk->draw;
    double *sums = (double *)((char *)walk->scratch + sb_multinomial_indices_bytes(draw));
    uint64_t rows_begun = done->chosen / sb_draw_samples(draw) + 1;
    size_t count = SB_MIN(rows_begun * draw->row_length - done->summed, SB_TILE);
    if (count) {
        add_weights(draw, done->summed, count, sums);
        done->summed += count;
        return count * WORK_PER_SUM;
    }
    count = SB_MIN(rows_begun * sb_draw_samples(draw) - done->chosen, SB_TILE);
    sb_torch_tile units;
    sb_torch_draw_units(walk->generator, &sb_dtypes[SB_FLOAT64], count, &units);
    for (size_t i = 0; i < count; i++) {
        ((uint32_t *)walk->scratch)[done->chosen++] = look_up(draw, sums, units.doubles[i]);
    }
    return count * WORK_PER_LOOKUP;
}

bool sb_torch_multinomial_build(sb_walk *walk) {
    const sb_draw *draw = walk->draw;
    if (!draw->x) {
        sb_mt19937_skip(&((sb_torch_generator *)walk->generator)->mt, words_of(draw));
        return true;
    }
    if (sb_torch_multinomial_races(draw)) {
        return sb_race_build(walk, draw_times, sb_top_k);
    }
    progress *done = SB_VIEW(progress, walk->local);
    for (uint64_t work = 0; work < SB_STEP_WORK && done->chosen < draw->count;) {
        work += replace_tile(walk, done);
    }
    return done->chosen == draw->count;
}
