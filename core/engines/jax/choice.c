#include "core/engines/jax/choice.h"

#include "core/distributions/key_sort.h"
#include "core/engines/jax/floats.h"
#include "core/engines/jax/integers.h"
#include "core/engines/jax/permutation.h"
#include "core/engines/jax/seeds.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define WORK_PER_SUM 4
#define WORK_PER_LOGIT 4
#define WORK_PER_RANK 64
/* Elements made at once. From any place, their quads fit a tile. */
#define PIECE (SB_TILE / 2)

static bool replaces(const sb_draw *draw) {
    return draw->integer[SB_REPLACE] != 0;
}

static float weight_at(const sb_draw *draw, uint64_t index) {
    float weight = (float)sb_draw_weight(draw, index);
    return fabsf(weight) < FLT_MIN ? 0 : weight;
}

/* Elements from `first` of a uniform on [low, 1) with `total` elements. They begin at the result,
 * which lies within `tile`. */
static float *draw_uniforms(const sb_draw *draw, float low, uint64_t total, uint64_t first,
                            size_t count, float tile[SB_TILE]) {
    uint32_t words[SB_TILE];
    sb_quads quads = sb_quads_over(first, count);
    sb_jax_words(*SB_PARAMS(const sb_jax_key, draw), total, 32, &quads, words);
    SB_KERNEL(sb_jax_uniform_f32)
    (&sb_dtypes[SB_FLOAT32], (sb_line){1, low}, words, 4 * quads.count, tile);
    return tile + first % 4;
}

static void minus_log(const sb_draw *draw, size_t count, float *values) {
    SB_KERNEL(sb_jax_minus_log_f32)
    (sb_jax_logarithm_of(draw), &sb_dtypes[SB_FLOAT32], count, values);
}

static float *draw_gumbels(const sb_draw *draw, uint64_t total, uint64_t first, size_t count,
                           float tile[SB_TILE]) {
    float *values = draw_uniforms(draw, FLT_MIN, total, first, count, tile);
    for (int pass = 0; pass < 2; pass++) {
        minus_log(draw, 4 * sb_quads_over(first, count).count, tile);
    }
    return values;
}

/* XLA sums within blocks of 16, and adds the running sums of the blocks, made in the same way. */
#define BLOCK 16
#define LEVELS 9

typedef struct {
    uint64_t done;
    float within[LEVELS], before[LEVELS];
} summing;

static float running_sum(summing *sums, size_t level, uint64_t place, float value) {
    sums->within[level] = (place % BLOCK ? sums->within[level] : 0) + value;
    float sum = sums->within[level] + sums->before[level];
    if (place % BLOCK == BLOCK - 1) {
        sums->before[level] = running_sum(sums, level + 1, place / BLOCK, sums->within[level]);
    }
    return sum;
}

static bool build_sums(sb_walk *walk) {
    summing *sums = SB_VIEW(summing, walk->local);
    uint64_t n = sb_population(walk->draw),
             end = SB_MIN(n, sums->done + SB_STEP_WORK / WORK_PER_SUM);
    for (; sums->done < end; sums->done++) {
        ((float *)walk->scratch)[sums->done] =
            running_sum(sums, 0, sums->done, weight_at(walk->draw, sums->done));
    }
    return end == n;
}

/* Rounding can make the sums fall, so this halves the range just as searchsorted does. */
static uint64_t look_up(const float *sums, uint64_t n, float unit) {
    float sought = sums[n - 1] * (1 - unit);
    uint64_t low = 0, high = n;
    for (uint64_t levels = n; levels; levels /= 2) {
        uint64_t middle = low + (high - low) / 2;
        *(sought <= sums[middle] ? &high : &low) = middle;
    }
    return SB_MIN(high, n - 1);
}

/* Without replacement, the highest of gumbel + log(weight) win, and of equal ones the first. A rank
 * is a score's bits, in their order, and then the index, inverted. The scratch is a heap of the
 * highest so far, with the lowest on top, which is at last sorted. */
typedef struct {
    uint64_t scored, sorted;
} ranking;

static uint64_t rank_of(float score, uint64_t index) {
    uint32_t bits;
    memcpy(&bits, &score, sizeof bits);
    return (uint64_t)(bits >> 31 ? ~bits : bits | 1U << 31) << 32 | (uint32_t)~index;
}

static void sink(uint64_t *heap, uint64_t size, uint64_t rank) {
    uint64_t hole = 0;
    for (uint64_t child = 1; child < size; hole = child, child = 2 * hole + 1) {
        child += child + 1 < size && heap[child + 1] < heap[child];
        if (rank < heap[child]) {
            break;
        }
        heap[hole] = heap[child];
    }
    heap[hole] = rank;
}

static void enter(uint64_t *heap, uint64_t size, uint64_t entered, uint64_t rank) {
    if (entered < size) {
        for (; entered && heap[(entered - 1) / 2] > rank; entered = (entered - 1) / 2) {
            heap[entered] = heap[(entered - 1) / 2];
        }
        heap[entered] = rank;
    } else if (rank > heap[0]) {
        sink(heap, size, rank);
    }
}

static bool build_ranks(sb_walk *walk) {
    const sb_draw *draw = walk->draw;
    ranking *done = SB_VIEW(ranking, walk->local);
    uint64_t n = sb_population(draw), *heap = walk->scratch;
    size_t count = (size_t)SB_MIN(n - done->scored, PIECE);
    if (count) {
        float tile[SB_TILE], logs[PIECE];
        const float *gumbels = draw_gumbels(draw, n, done->scored, count, tile);
        for (size_t i = 0; i < PIECE; i++) {
            logs[i] = i < count ? SB_MAX(weight_at(draw, done->scored + i), FLT_MIN) : 1;
        }
        minus_log(draw, PIECE, logs);
        for (size_t i = 0; i < count; i++, done->scored++) {
            float score = weight_at(draw, done->scored) > 0 ? gumbels[i] - logs[i] : -INFINITY;
            enter(heap, draw->count, done->scored, rank_of(score, done->scored));
        }
        return false;
    }
    for (uint64_t end = SB_MIN(draw->count, done->sorted + PIECE); done->sorted < end;) {
        uint64_t size = draw->count - ++done->sorted, lowest = heap[0];
        sink(heap, size, heap[size]);
        heap[size] = (uint32_t)~lowest;
    }
    return done->sorted == draw->count;
}

bool sb_jax_choice_prepare(sb_draw *draw, sb_error *error) {
    sb_jax_key key = sb_jax_key_of(draw);
    uint64_t n = sb_population(draw);
    if (!sb_check_attr_range(draw, SB_N, 0, INT32_MAX, error)) {
        return false;
    }
    if (sb_draw_has_weights(draw)) {
        *SB_PARAMS(sb_jax_key, draw) = key;
        uint64_t held = replaces(draw) ? n : draw->count;
        sb_draw_hold(draw, held,
                     (sb_uint128)held * (replaces(draw) ? sizeof(float) : sizeof(uint64_t)));
        draw->build_work = n * (replaces(draw) ? WORK_PER_SUM : WORK_PER_RANK);
    } else if (replaces(draw)) {
        sb_jax_integers_prepare(draw, key, 0, (uint32_t)SB_MAX(n, 1));
    } else {
        draw->held_count = n;
        sb_jax_permutation_prepare(draw, key);
    }
    return true;
}

/* Then the order of adding does not matter. */
static bool sums_are_exact(const sb_draw *draw, const sb_weight_tally *tally) {
    int exponent;
    frexp(tally->sum, &exponent);
    bool are_exact = sb_population(draw) <= SB_LONGEST_LIST;
    for (uint64_t i = 0; are_exact && i < sb_population(draw); i++) {
        double units = ldexp(weight_at(draw, i), FLT_MANT_DIG - 1 - exponent);
        are_exact = units == floor(units);
    }
    return are_exact || sb_population(draw) <= 2;
}

bool sb_jax_choice_take_weights(sb_draw *draw, const sb_weight_tally *tally, sb_error *error) {
    if (replaces(draw) && draw->release < SB_RELEASE(0, 5, 3) && !sums_are_exact(draw, tally)) {
        return sb_fail(error, tally->field,
                       "before 0.5.3, JAX adds weights in an order that its compiler chooses, "
                       "which is not reproduced; only two weights, or up to 256 that add exactly "
                       "in float32, are taken");
    }
    return (tally->sum >= 1e-27 && tally->sum <= 1e38) ||
           sb_fail(
               error, tally->field,
               "JAX sums the weights in float32, so their sum must lie in [1e-27, 1e38]; got %s",
               sb_real_text(tally->sum).text);
}

bool sb_jax_choice_build(sb_walk *walk) {
    if (sb_draw_has_weights(walk->draw)) {
        return replaces(walk->draw) ? build_sums(walk) : build_ranks(walk);
    }
    return replaces(walk->draw) || sb_jax_permutation_build(walk);
}

static void pick_piece(const sb_walk *walk, uint64_t first, size_t count, uint64_t *indices) {
    const sb_draw *draw = walk->draw;
    if (!replaces(draw)) {
        for (size_t i = 0; i < count; i++) {
            indices[i] = sb_draw_has_weights(draw)
                             ? ((const uint64_t *)walk->scratch)[first + i]
                             : ((const sb_keyed *)walk->scratch)[first + i].value;
        }
    } else if (sb_draw_has_weights(draw)) {
        float tile[SB_TILE];
        const float *units = draw_uniforms(draw, 0, draw->count, first, count, tile);
        for (size_t i = 0; i < count; i++) {
            indices[i] = look_up(walk->scratch, sb_population(draw), units[i]);
        }
    } else {
        uint32_t tile[SB_TILE];
        sb_quads quads = sb_quads_over(first, count);
        sb_jax_integers_fill(draw, &quads, tile);
        for (size_t i = 0; i < count; i++) {
            indices[i] = tile[first % 4 + i];
        }
    }
}

static void pick(sb_walk *walk, size_t count, uint64_t *indices) {
    for (size_t at = 0; at < count; at += PIECE) {
        pick_piece(walk, walk->position + at, SB_MIN(count - at, PIECE), indices + at);
    }
}

void sb_jax_choice_next(sb_walk *walk, size_t count, void *out) {
    sb_population_pick(walk, pick, count, out);
}

bool sb_jax_categorical_prepare(sb_draw *draw, sb_error *error) {
    *SB_PARAMS(sb_jax_key, draw) = sb_jax_key_of(draw);
    sb_draw_hold(draw, draw->count, (sb_uint128)draw->count * sizeof(uint32_t));
    uint64_t gumbels = sb_work_of(draw->count, draw->row_length);
    draw->build_work = gumbels * WORK_PER_LOGIT;
    return (draw->row_length <= INT32_MAX && gumbels <= SB_JAX_MOST_OLD_WORDS) ||
           sb_fail(error, "shape",
                   "categorical makes a gumbel for each element and logit, and the limit is %u",
                   SB_JAX_MOST_OLD_WORDS);
}

typedef struct {
    uint64_t done;
    float highest; /* in the current row */
} scoring;

/* The first of the highest gumbel + logit. */
bool sb_jax_categorical_build(sb_walk *walk) {
    const sb_draw *draw = walk->draw;
    scoring *scores = SB_VIEW(scoring, walk->local);
    uint64_t total = draw->count * draw->row_length;
    uint64_t end = SB_MIN(total, scores->done + SB_STEP_WORK / WORK_PER_LOGIT);
    uint64_t column = scores->done % draw->row_length, logit = scores->done % draw->x_count;
    uint32_t *winner = (uint32_t *)walk->scratch + scores->done / draw->row_length;
    while (scores->done < end) {
        float tile[SB_TILE];
        size_t count = (size_t)SB_MIN(end - scores->done, PIECE);
        const float *gumbels = draw_gumbels(draw, total, scores->done, count, tile);
        for (size_t i = 0; i < count; i++) {
            float score = gumbels[i] + weight_at(draw, logit);
            if (!column || score > scores->highest) {
                scores->highest = score;
                *winner = (uint32_t)column;
            }
            logit = logit + 1 < draw->x_count ? logit + 1 : 0;
            column = column + 1 < draw->row_length ? column + 1 : 0;
            winner += !column;
        }
        scores->done += count;
    }
    return end == total;
}
