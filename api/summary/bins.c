#include "api/summary/bins.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Each call is compiled for its own constant arguments. */
#define SPECIALISED static inline __attribute__((always_inline))

#define BLOCK 1024

/* Sums run side by side in a fixed number of lanes, so that every CPU rounds them alike. */
#define LANES 8

/* Rounds as a cast does, in steps that vectorise. Each half is written into the last digits of a
 * power of two, which is then taken away. */
static double real_of_unsigned(uint64_t integer) {
    const uint64_t bits[] = {integer >> 32 | 0x4530000000000000,
                             (uint32_t)integer | 0x4330000000000000};
    double high, low;
    memcpy(&high, &bits[0], sizeof high);
    memcpy(&low, &bits[1], sizeof low);
    return (high - (0x1p84 + 0x1p52)) + low;
}

/* The compiler vectorises only a loop whose length it knows. */
SPECIALISED void widen_exactly(const sb_dtype *dtype, const void *restrict values, size_t count,
                               double *restrict reals) {
#define WIDEN(expression)                                                                          \
    for (size_t i = 0; i < count; i++) {                                                           \
        reals[i] = expression;                                                                     \
    }                                                                                              \
    return
    switch (dtype->id) {
    case SB_FLOAT32:
        WIDEN(((const float *)values)[i]);
    case SB_INT32:
        WIDEN(((const int32_t *)values)[i]);
    case SB_UINT32:
        WIDEN(((const uint32_t *)values)[i]);
    case SB_INT64:
        WIDEN((double)((const int64_t *)values)[i]);
    case SB_UINT64:
        WIDEN(real_of_unsigned(((const uint64_t *)values)[i]));
    default:
        WIDEN(sb_dtype_real(dtype, values, i));
    }
#undef WIDEN
}

/* At most a block of values as doubles, in `room` unless they are doubles already. */
static const double *widen(const sb_dtype *dtype, const void *values, size_t count, double *room) {
    if (dtype->id == SB_FLOAT64) {
        return values;
    }
    if (count == BLOCK) {
        widen_exactly(dtype, values, BLOCK, room);
    } else {
        widen_exactly(dtype, values, count, room);
    }
    return room;
}

/* Chan, Golub and LeVeque's formula. */
static void join_moments(sb_moments *moments, const sb_moments *more) {
    if (more->count == 0) {
        return;
    }
    double shift = more->mean - moments->mean, total = moments->count + more->count;
    moments->squares += more->squares + shift * shift * (moments->count * more->count / total);
    moments->mean += shift * (more->count / total);
    moments->count = total;
}

void sb_figures_join(sb_figures *figures, const sb_figures *more) {
    for (size_t bin = 0; bin < SB_BINS; bin++) {
        figures->counts[bin] += more->counts[bin];
    }
    join_moments(&figures->moments, &more->moments);
}

/* For a value that rounding has put beside its bin, and for a constant, whose edges are equal. */
static __attribute__((noinline)) int search_bin(const double *edges, double value) {
    if (value >= edges[SB_BINS - 1]) {
        return SB_BINS - 1;
    }
    int bin = 0;
    for (int stride = SB_BINS / 2; stride; stride /= 2) {
        bin += value >= edges[bin + stride] ? stride : 0;
    }
    return bin;
}

void sb_bins_lay_out(const sb_dtype *dtype, const sb_extent *range, sb_bins *bins) {
    double largest = SB_MAX(SB_MAX(-range->min, range->max), 0x1p-1000);
    double scale = ldexp(1, -ilogb(largest));
    *bins = (sb_bins){dtype, *range, scale, .span = range->max * scale - range->min * scale};
    for (int i = 0; i < SB_BINS; i++) {
        bins->edges[i] = (i * (bins->span / SB_BINS) + range->min * scale) / scale;
    }
    bins->edges[0] = range->min;
    bins->edges[SB_BINS] = INFINITY;
}

/* The values are doubles, or else long integers, which a double cannot hold. */
SPECIALISED double offset_at(const sb_bins *bins, bool is_long, const void *values, size_t i) {
    if (is_long) {
        uint64_t code = ((const uint64_t *)values)[i];
        return real_of_unsigned(code - (uint64_t)bins->range.whole_min) * bins->scale;
    }
    return ((const double *)values)[i] * bins->scale - bins->range.min * bins->scale;
}

/* Counts at most a block, and lists the offsets of its finite values. Returns their number. */
SPECIALISED size_t count_exactly(const sb_bins *restrict bins, bool is_long, const void *values,
                                 size_t count, uint64_t *restrict counts,
                                 double *restrict offsets) {
    double room[BLOCK];
    const double *reals = is_long ? widen(bins->dtype, values, count, room) : values;
    double bins_per_offset = bins->span > 0 ? SB_BINS / bins->span : 0;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        double value = reals[i];
        if (!is_long && !(fabs(value) <= DBL_MAX)) {
            continue;
        }
        double offset = offset_at(bins, is_long, values, i);
        int64_t guess = (int64_t)(offset * bins_per_offset);
        int64_t bin = SB_MIN(guess, SB_BINS - 1);
        if (__builtin_expect(value < bins->edges[bin] || value >= bins->edges[bin + 1], false)) {
            bin = search_bin(bins->edges, value);
        }
        counts[bin]++;
        offsets[kept++] = offset;
    }
    return kept;
}

/* The same for a full block of finite values, in loops that vectorise. It places each value to
 * 2^-24 of a bin, which rounding cannot move by a whole step where the span is at least 2^-16. It
 * gives up, having counted nothing, if a value is within two steps of an edge. */
SPECIALISED bool count_quickly(const sb_bins *restrict bins, bool is_long,
                               const void *restrict values, uint64_t *restrict counts,
                               double *restrict offsets) {
    enum { STEP_BITS = 24, MARGIN = 2 };
    double steps_per_offset = (SB_BINS << STEP_BITS) / bins->span;
    int32_t steps[BLOCK], near_edge = 0;
#pragma omp simd reduction(| : near_edge)
    for (size_t i = 0; i < BLOCK; i++) {
        offsets[i] = offset_at(bins, is_long, values, i);
        steps[i] = (int32_t)(offsets[i] * steps_per_offset);
        near_edge |= ((steps[i] + MARGIN) & ((1 << STEP_BITS) - 1)) - 2 * MARGIN;
    }
    if (near_edge < 0) {
        return false;
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < BLOCK; i++) {
        counts[(uint32_t)steps[i] >> STEP_BITS]++;
    }
    return true;
}

static bool is_long_integer(const sb_dtype *dtype) {
    return dtype->id == SB_INT64 || dtype->id == SB_UINT64;
}

static size_t count_block(const sb_bins *bins, const void *values, size_t count, uint64_t *counts,
                          double *offsets) {
    const sb_dtype *dtype = bins->dtype;
    bool is_plain = count == BLOCK && dtype->bits >= 32 && !bins->range.may_skip_values &&
                    bins->span >= 0x1p-16;
    if (is_long_integer(dtype)) {
        return is_plain && count_quickly(bins, true, values, counts, offsets)
                   ? count
                   : count_exactly(bins, true, values, count, counts, offsets);
    }
    double room[BLOCK];
    const double *reals = widen(dtype, values, count, room);
    return is_plain && count_quickly(bins, false, reals, counts, offsets)
               ? count
               : count_exactly(bins, false, reals, count, counts, offsets);
}

/* The sum of the offsets' distances from `centre`, or of their squares. */
SPECIALISED double sum_about(double centre, bool squares, const double *offsets, size_t count) {
    double lanes[LANES] = {0}, sum = 0;
    size_t done = 0;
    for (; done + LANES <= count; done += LANES) {
#pragma GCC unroll 8
        for (size_t lane = 0; lane < LANES; lane++) {
            double distance = offsets[done + lane] - centre;
            lanes[lane] += squares ? distance * distance : distance;
        }
    }
    for (; done < count; done++) {
        double distance = offsets[done] - centre;
        sum += squares ? distance * distance : distance;
    }
    for (size_t lane = 0; lane < LANES; lane++) {
        sum += lanes[lane];
    }
    return sum;
}

void sb_bins_take(const sb_bins *bins, const void *raw, size_t count, sb_figures *figures) {
    double offsets[BLOCK];
    for (size_t done = 0; done < count; done += BLOCK) {
        size_t kept = count_block(bins, (const char *)raw + done * bins->dtype->size,
                                  SB_MIN(BLOCK, count - done), figures->counts, offsets);
        double mean = sum_about(0, false, offsets, kept) / (double)SB_MAX(kept, 1);
        join_moments(&figures->moments,
                     &(sb_moments){(double)kept, mean, sum_about(mean, true, offsets, kept)});
    }
}

void sb_bins_take_equal(const sb_bins *bins, uint64_t code, uint64_t count, sb_figures *figures) {
    double value = sb_dtype_real(bins->dtype, &code, 0);
    double offset = is_long_integer(bins->dtype) ? offset_at(bins, true, &code, 0)
                                                 : offset_at(bins, false, &value, 0);
    figures->counts[search_bin(bins->edges, value)] += count;
    join_moments(&figures->moments, &(sb_moments){(double)count, offset, 0});
}
