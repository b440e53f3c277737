/* multinomial. With replacement, a uniform draw is looked up in its row's running sums. Without,
 * each weight is divided by an exponential draw, and the largest quotients win. */
#include "core/engines/philox/philox.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define NOISE_PLANE 8
#define WORK_PER_ITEM 32

typedef struct {
    int64_t key;
    uint64_t column;
} runner;

/* The scratch holds one row's runners or sums, after the result. Each row takes a few passes. */
typedef struct {
    uint64_t row, pass, done;
    double largest;
} progress;

typedef void pass(sb_walk *walk, progress *at, size_t count);

static uint64_t *picks_of(const sb_walk *walk, const progress *at) {
    return (uint64_t *)walk->scratch + at->row * sb_draw_samples(walk->draw);
}

static void *row_of(const sb_walk *walk) {
    return (uint64_t *)walk->scratch + walk->draw->count;
}

static double weight_of(const sb_draw *draw, const progress *at, uint64_t column) {
    return sb_dtype_real(draw->x_dtype, draw->x, at->row * draw->row_length + column);
}

/* Half a tile, so that a run that begins inside a quad still fits one call of a kernel. */
#define RUN (SB_TILE / 2)

/* Elements of uniform or exponential in float64, with their defaults. They have a stream of their
 * own, so that weights drawn from the same seeds are independent of them. */
static const double *noise(const sb_draw *draw, uint64_t first, size_t count, double *room) {
    sb_draw plain = {
        .engine = draw->engine, .seed = draw->seed, .seed2 = sb_substream(draw, NOISE_PLANE, 0)};
    *SB_PARAMS(sb_real_params, &plain) = (sb_real_params){.scale = 1, .most = DBL_MAX};
    sb_quads quads = sb_quads_over(first, count);
    if (draw->integer[SB_REPLACEMENT]) {
        SB_KERNEL(sb_uniform_f64)(&plain, &quads, room);
    } else {
        SB_PARAMS(sb_real_params, &plain)->least = DBL_TRUE_MIN;
        SB_KERNEL(sb_exponential_f64)(&plain, &quads, room);
    }
    return room + first % 4;
}

static void find_largest(sb_walk *walk, progress *at, size_t count) {
    for (uint64_t column = at->done; column < at->done + count; column++) {
        double weight = weight_of(walk->draw, at, column);
        at->largest = column && at->largest > weight ? at->largest : weight;
    }
}

static void add_up(sb_walk *walk, progress *at, size_t count) {
    double *sums = row_of(walk);
    for (uint64_t column = at->done; column < at->done + count; column++) {
        double share = weight_of(walk->draw, at, column) / at->largest;
        sums[column] = (column ? sums[column - 1] : 0) + share;
    }
}

static void look_up(sb_walk *walk, progress *at, size_t count) {
    const sb_draw *draw = walk->draw;
    const double *sums = row_of(walk);
    _Alignas(64) double room[SB_TILE];
    const double *units = noise(draw, at->row * sb_draw_samples(draw) + at->done, count, room);
    for (size_t i = 0; i < count; i++) {
        uint64_t left = 0, right = draw->row_length - 1;
        double point = units[i] * sums[right];
        while (left < right) {
            uint64_t middle = left + (right - left) / 2;
            if (sums[middle] > point) {
                right = middle;
            } else {
                left = middle + 1;
            }
        }
        picks_of(walk, at)[at->done + i] = left;
    }
}

/* Ordered as weight / time is, but with an exponent that cannot overflow or underflow. */
static int64_t key_of(double weight, double time) {
    int exponent;
    double quotient = frexp(weight, &exponent) / time;
    int64_t code;
    memcpy(&code, &quotient, sizeof code);
    const int64_t binade = (int64_t)1 << 52;
    return weight > 0 ? code - 1023 * binade + exponent * binade : INT64_MIN;
}

static bool beats(runner a, runner b) {
    return a.key > b.key || (a.key == b.key && a.column < b.column);
}

/* Puts `entry` in the place of the heap's root, which is its weakest. */
static void sink(runner *heap, uint64_t size, runner entry) {
    uint64_t place = 0;
    for (uint64_t child; (child = 2 * place + 1) < size; place = child) {
        child += child + 1 < size && beats(heap[child], heap[child + 1]);
        if (beats(heap[child], entry)) {
            break;
        }
        heap[place] = heap[child];
    }
    heap[place] = entry;
}

static void rise(runner *heap, uint64_t place, runner entry) {
    for (; place && beats(heap[(place - 1) / 2], entry); place = (place - 1) / 2) {
        heap[place] = heap[(place - 1) / 2];
    }
    heap[place] = entry;
}

/* Keeps the best so far in a heap. */
static void race(sb_walk *walk, progress *at, size_t count) {
    const sb_draw *draw = walk->draw;
    runner *heap = row_of(walk);
    _Alignas(64) double room[SB_TILE];
    const double *times = noise(draw, at->row * draw->row_length + at->done, count, room);
    for (uint64_t i = 0, column = at->done; i < count; i++, column++) {
        runner entry = {key_of(weight_of(draw, at, column), times[i]), column};
        if (column < sb_draw_samples(draw)) {
            rise(heap, column, entry);
        } else if (beats(entry, heap[0])) {
            sink(heap, sb_draw_samples(draw), entry);
        }
    }
}

static void name_winners(sb_walk *walk, progress *at, size_t count) {
    runner *heap = row_of(walk);
    for (uint64_t size = sb_draw_samples(walk->draw) - at->done; count--; size--) {
        picks_of(walk, at)[size - 1] = heap[0].column;
        sink(heap, size - 1, heap[size - 1]);
    }
}

bool sb_philox_prepare_multinomial(sb_draw *draw, sb_error *error) {
    (void)error;
    sb_uint128 row = draw->integer[SB_REPLACEMENT]
                         ? (sb_uint128)draw->row_length * sizeof(double)
                         : (sb_uint128)sb_draw_samples(draw) * sizeof(runner);
    sb_draw_hold(draw, draw->count, (sb_uint128)draw->count * sizeof(uint64_t) + row);
    draw->build_work = sb_work_of(2 * draw->x_count + draw->count, WORK_PER_ITEM);
    return true;
}

bool sb_philox_build_multinomial(sb_walk *walk) {
    /* The last pass goes over the samples, and the others over the weights. */
    static pass *const passes[2][4] = {{race, name_winners}, {find_largest, add_up, look_up}};
    const sb_draw *draw = walk->draw;
    pass *const *own = passes[draw->integer[SB_REPLACEMENT] != 0];
    progress *at = SB_VIEW(progress, walk->local);
    uint64_t rows = draw->count / sb_draw_samples(draw);
    for (uint64_t work = 0; work < SB_STEP_WORK && at->row < rows;) {
        bool is_last = !own[at->pass + 1];
        uint64_t length = is_last ? sb_draw_samples(draw) : draw->row_length;
        size_t count = (size_t)SB_MIN(length - at->done, RUN);
        own[at->pass](walk, at, count);
        work += count * WORK_PER_ITEM;
        at->done += count;
        if (at->done == length) {
            at->done = 0;
            at->pass = is_last ? 0 : at->pass + 1;
            at->row += is_last;
        }
    }
    return at->row == rows;
}

void sb_philox_next_multinomial(sb_walk *walk, size_t count, void *out) {
    memcpy(out, (const uint64_t *)walk->scratch + walk->position, count * sizeof(uint64_t));
}
