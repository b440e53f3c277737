/* offsets: the total is split between two halves of the gaps, again and again, so that one element
 * takes as many steps as the tensor's length has bits. */
#include "core/dtypes/encode.h"
#include "core/engines/philox/philox.h"
#include "core/isa/vector.h"

#include <math.h>

/* A stretch of up to this many gaps is split a level at a time, in vectors, if it is short or
 * enough of it is wanted. */
#define BATCH_GAPS SB_TILE

typedef struct {
    const sb_draw *draw;
    int64_t shortest, longest, spread;
    uint64_t first, end; /* the elements wanted */
    int64_t *out;
} bisection;

/* Element `low` is `base`, and the `n` gaps after it add up to `sum`. */
typedef struct {
    uint64_t low;
    int64_t n, base, sum;
} stretch;

static uint32_t word_at(const sb_draw *draw, int plane, uint64_t index) {
    uint32_t words[4];
    sb_plane_block(draw, plane, index / 4, words);
    return words[index % 4];
}

/* An element's 64-bit fraction times `choices`, rounded down. Plane 1 seldom matters. */
static uint64_t choose(const sb_draw *draw, uint64_t index, uint64_t choices) {
    uint64_t fraction = (uint64_t)word_at(draw, 0, index) << 32;
    if ((sb_uint128)fraction * choices >> 64 !=
        (sb_uint128)(fraction | UINT32_MAX) * choices >> 64) {
        fraction |= word_at(draw, 1, index);
    }
    return (uint64_t)((sb_uint128)fraction * choices >> 64);
}

static int64_t integer_root(int64_t n) {
    int64_t root = n < 4 ? 1 : (int64_t)sqrt((double)n);
    root -= root * root > n;
    return root + ((root + 1) * (root + 1) <= n);
}

/* floor(sum * floor(n / 2) / n), without a product that could overflow. */
static int64_t left_share(int64_t sum, int64_t n) {
    return n % 2 ? (sum - sum / n - (sum % n != 0)) / 2 : sum / 2;
}

/* Products that pass the sum cannot bind, so they stop there. */
static int64_t times_within(int64_t a, int64_t b, int64_t sum) {
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) || product > sum ? sum : product;
}

/* All that the split of n gaps needs to know beside their sum. */
typedef struct {
    int64_t reach, least_left, least_right, most_left, most_right;
} limits;

static limits limits_of(const bisection *b, int64_t n, int64_t sum) {
    int64_t left = n / 2, right = n - left;
    return (limits){times_within(integer_root(n), b->spread, sum),
                    times_within(left, b->shortest, sum), times_within(right, b->shortest, sum),
                    times_within(left, b->longest, sum), times_within(right, b->longest, sum)};
}

static int64_t left_sum_of(const bisection *b, stretch s) {
    limits l = limits_of(b, s.n, s.sum);
    int64_t share = left_share(s.sum, s.n);
    int64_t least = SB_MAX(SB_MAX(l.least_left, s.sum - l.most_right), share - l.reach);
    int64_t most = share + SB_MIN(SB_MIN(l.most_left, s.sum - l.least_right) - share, l.reach);
    return least +
           (int64_t)choose(b->draw, s.low + (uint64_t)s.n / 2, (uint64_t)(most - least) + 1);
}

/* The ends of a level's stretches, counted from the batch's start. A stretch of one gap splits into
 * an empty one and itself, so all take the same steps. */
typedef struct {
    SB_ALIGNED int32_t places[BATCH_GAPS + 2 * SB_LANES], values[BATCH_GAPS + 2 * SB_LANES];
    size_t count;
} level;

SB_INLINE size_t whole_vectors(size_t count) {
    return (count + SB_LANES - 1) / SB_LANES * SB_LANES;
}

/* The last end is repeated for a vector's length, as empty stretches. */
static void close_level(size_t count, int32_t place, int32_t value, level *ends) {
    ends->count = count;
    ends->places[count] = place;
    ends->values[count] = value;
    v_store_i32(ends->places + count + 1, v_splat_i32(place));
    v_store_i32(ends->values + count + 1, v_splat_i32(value));
}

SB_INLINE vu32 high_products(vu32 a, vu32 b) {
    vu64 even = ((vu64)a & UINT32_MAX) * ((vu64)b & UINT32_MAX),
         odd = ((vu64)a >> 32) * ((vu64)b >> 32);
    return (vu32)(even >> 32 | (odd & ~(uint64_t)UINT32_MAX));
}

/* The places rise, and lie below SB_TILE. In the last levels, which are most of the work, they lie
 * within 64 of each other. */
SB_INLINE vu32 words_at(const uint32_t *words, vu32 places, bool are_close) {
    uint32_t first = SB_MIN(places[0], SB_TILE - 64);
    return are_close ? v_lookup_64(words + first, places - first) : v_lookup_u32(words, places);
}

/* The steps of left_sum_of for the stretches of a level, which have n or n + 1 gaps. */
static void split_level(const bisection *b, stretch whole, const uint32_t *coarse, int depth,
                        const level *ends, const int64_t *out, level *middles) {
    size_t count = ends->count;
    int32_t n = (int32_t)whole.n >> depth;
    SB_ALIGNED int32_t shares[BATCH_GAPS / 2 + SB_LANES];
    int32_t odd = n | 1, odd_left = odd / 2;
    double inverse = 1.0 / odd;
    /* The half keeps each quotient away from a whole number, so that rounding cannot cross one. */
#pragma omp simd
    for (size_t i = 0; i < whole_vectors(count); i++) {
        shares[i] =
            (int32_t)(((double)(ends->values[i + 1] - ends->values[i]) * odd_left + 0.5) * inverse);
    }
    vu32 last = v_splat_u32((uint32_t)whole.n - 1);
    bool are_close = SB_LANES == 16 && whole.n <= (int64_t)(64 / SB_LANES) << depth;
    limits few = limits_of(b, n, whole.sum), more = limits_of(b, n + 1, whole.sum);
    for (size_t i = 0; i < count; i += SB_LANES) {
        vi32 low = v_load_i32(ends->places + i), gaps = v_load_i32(ends->places + i + 1) - low;
        vi32 base = v_load_i32(ends->values + i), sum = v_load_i32(ends->values + i + 1) - base;
#define LIMIT(name)                                                                                \
    (vi32) v_select_u32(gaps > n, v_splat_u32((uint32_t)more.name), v_splat_u32((uint32_t)few.name))
        vi32 share = (vi32)v_select_u32(gaps == odd, v_load_u32(shares + i), (vu32)sum >> 1);
        vi32 least =
            v_max_i32(v_max_i32(LIMIT(least_left), sum - LIMIT(most_right)), share - LIMIT(reach));
        vi32 most =
            v_min_i32(v_min_i32(LIMIT(most_left), sum - LIMIT(least_right)), share + LIMIT(reach));
#undef LIMIT
        vi32 middle = low + (gaps >> 1);
        vu32 choices = (vu32)(most - least + 1);
        vu32 words = words_at(coarse, v_min_u32((vu32)middle, last), are_close);
        vu32 chosen = high_products(words, choices);
        unsigned may_carry = v_mask_bits((words * choices > -choices) & (gaps > 1));
        /* The output's cache misses overlap with the work. */
        __builtin_prefetch(out + count + i, 1);
        __builtin_prefetch(out + count + i + SB_LANES / 2, 1);
        v_store_i32(middles->places + i, middle);
        v_store_u32(middles->values + i, (vu32)(base + least) + chosen);
        for (; may_carry; may_carry &= may_carry - 1) {
            size_t at = i + (size_t)__builtin_ctz(may_carry);
            int32_t start = ends->places[at], value = ends->values[at];
            stretch one = {whole.low + (uint64_t)start, ends->places[at + 1] - start, 0,
                           ends->values[at + 1] - value};
            middles->values[at] = value + (int32_t)left_sum_of(b, one);
        }
    }
}

/* Makes the next level. A half at either end is left out if it has no place in [first, end). */
static void halve_level(const level *ends, const level *middles, int32_t first, int32_t end,
                        level *halves) {
    size_t count = ends->count, lead = middles->places[0] <= first;
    halves->places[0] = ends->places[0];
    halves->values[0] = ends->values[0];
    int32_t *places = halves->places + 1 - lead, *values = halves->values + 1 - lead;
#pragma omp simd
    for (size_t i = 0; i < whole_vectors(count); i++) {
        places[2 * i] = middles->places[i];
        places[2 * i + 1] = ends->places[i + 1];
        values[2 * i] = middles->values[i];
        values[2 * i + 1] = ends->values[i + 1];
    }
    bool drops_last = middles->places[count - 1] >= end;
    const level *last = drops_last ? middles : ends;
    close_level(2 * count - lead - drops_last, last->places[count - drops_last],
                last->values[count - drops_last], halves);
}

/* Writes elements [first, end) of the stretch, counted from its start. */
static void split_batch(const bisection *b, stretch whole, int32_t first, int32_t end) {
    sb_word_run run;
    const uint32_t *coarse = sb_plane_run(b->draw, 0, whole.low, (size_t)whole.n, &run);
    int64_t *out = b->out + (whole.low + (uint64_t)first - b->first);
    level one, other, middles, *ends = &one, *next = &other;
    ends->places[0] = ends->values[0] = 0;
    close_level(1, (int32_t)whole.n, (int32_t)whole.sum, ends);
    for (int depth = 0; 1 << depth < whole.n; depth++) {
        split_level(b, whole, coarse, depth, ends, out, &middles);
        halve_level(ends, &middles, first, end, next);
        level *done = ends;
        ends = next;
        next = done;
    }
    uint32_t *values = (uint32_t *)next->values;
    for (size_t i = 0, kept = 0; i < ends->count; i += SB_LANES) {
        vi32 not_empty = v_load_i32(ends->places + i) != v_load_i32(ends->places + i + 1);
        kept += v_store_chosen(values + kept, not_empty, v_load_u32(ends->values + i));
    }
    SB_HERE(sb_store_integers)
    (&sb_dtypes[SB_INT64], (uint64_t)whole.base, values, (size_t)(end - first), out);
}

/* Writes the wanted elements of the stretch, less its last. */
static void bisect(const bisection *b, stretch s) {
    if (s.low >= b->end || s.low + (uint64_t)s.n <= b->first) {
        return;
    }
    int64_t first = (int64_t)(SB_MAX(s.low, b->first) - s.low);
    int64_t end = SB_MIN(s.n, (int64_t)(b->end - s.low));
    if (end == 1) {
        b->out[s.low - b->first] = s.base;
    } else if (s.n <= SB_MIN(BATCH_GAPS, 64 + 16 * (end - first)) && s.sum < 1 << 30) {
        split_batch(b, s, (int32_t)first, (int32_t)end);
    } else {
        int64_t left = s.n / 2, left_sum = left_sum_of(b, s);
        bisect(b, (stretch){s.low, left, s.base, left_sum});
        bisect(b,
               (stretch){s.low + (uint64_t)left, s.n - left, s.base + left_sum, s.sum - left_sum});
    }
}

void SB_HERE(sb_offsets)(const sb_draw *draw, uint64_t first, size_t count, void *out) {
    int64_t gaps = (int64_t)draw->count - 1, total = (int64_t)draw->integer[SB_TOTAL];
    int64_t mean = total / SB_MAX(gaps, 1);
    bisection b = {.draw = draw,
                   .shortest = (int64_t)draw->integer[SB_SHORTEST],
                   .longest = (int64_t)draw->integer[SB_LONGEST],
                   .first = first,
                   .end = first + count,
                   .out = out};
    b.spread = SB_MAX(1, SB_MIN(mean - b.shortest, b.longest - mean));
    if (b.end == draw->count) {
        b.out[count - 1] = total;
    }
    bisect(&b, (stretch){0, gaps, 0, total});
}
