#include "api/summary/figures.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* A sum is a chain of additions that each wait for the last, so several run side by side. */
#define CHAINS 4

const sb_extent sb_empty_extent = {
    .min = INFINITY, .max = -INFINITY, .whole_min = UINT64_MAX, .whole_max = INT64_MIN};

/* Both halves are exact, so this rounds as a cast does, but without a branch on the top bit. */
static double real_of_unsigned(uint64_t integer) {
    return (double)(uint32_t)(integer >> 32) * 0x1p32 + (double)(uint32_t)integer;
}

/* The compiler vectorises only a loop whose length it knows. */
static inline __attribute__((always_inline)) void widen_exactly(const sb_dtype *dtype,
                                                                const void *restrict values,
                                                                size_t count,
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
    if (count == SB_MOMENT_BLOCK) {
        widen_exactly(dtype, values, SB_MOMENT_BLOCK, room);
    } else {
        widen_exactly(dtype, values, count, room);
    }
    return room;
}

static bool outgrows_double(const sb_dtype *dtype) {
    return dtype->id == SB_INT64 || dtype->id == SB_UINT64;
}

static sb_extent extent_of_long_integers(const sb_dtype *dtype, const uint64_t *codes,
                                         size_t count) {
    uint64_t bias = dtype->id == SB_INT64 ? (uint64_t)1 << 63 : 0, least = UINT64_MAX, most = 0;
    for (size_t i = 0; i < count; i++) {
        least = SB_MIN(least, codes[i] + bias);
        most = SB_MAX(most, codes[i] + bias);
    }
    sb_int128 min = (sb_int128)least - bias, max = (sb_int128)most - bias;
    return (sb_extent){count, 0, (double)min, (double)max, min, max};
}

/* Whether a full block adds nothing to the range, as most do not. */
static bool lies_within(const double *reals, double min, double max) {
    typedef double pair __attribute__((vector_size(16), aligned(8)));
    typedef int32_t truths __attribute__((vector_size(16)));
    truths within = {-1, -1, -1, -1};
#pragma GCC unroll 4
    for (size_t i = 0; i < SB_MOMENT_BLOCK; i += 2) {
        pair two = *(const pair *)&reals[i];
        within &= (truths)(two >= min) & (truths)(two <= max);
    }
    return within[0] && within[2];
}

sb_extent sb_extent_of(const sb_dtype *dtype, const void *values, size_t count,
                       const sb_extent *before) {
    if (count && outgrows_double(dtype)) {
        return extent_of_long_integers(dtype, values, count);
    }
    double min = before->min, max = before->max, room[SB_MOMENT_BLOCK];
    uint64_t non_finite = 0;
    for (size_t done = 0; done < count; done += SB_MOMENT_BLOCK) {
        size_t length = SB_MIN(SB_MOMENT_BLOCK, count - done);
        const double *reals = widen(dtype, (const char *)values + done * dtype->size, length, room);
        if (length == SB_MOMENT_BLOCK && lies_within(reals, min, max)) {
            continue;
        }
        for (size_t i = 0; i < length; i++) {
            if (__builtin_expect(reals[i] >= min && reals[i] <= max, true)) {
                continue;
            }
            if (isfinite(reals[i])) {
                min = SB_MIN(min, reals[i]);
                max = SB_MAX(max, reals[i]);
            } else {
                non_finite++;
            }
        }
    }
    bool integer = count && sb_dtype_is_integer(dtype);
    return (sb_extent){count - non_finite,
                       non_finite,
                       min,
                       max,
                       integer ? (int64_t)min : before->whole_min,
                       integer ? (int64_t)max : before->whole_max};
}

void sb_extent_join(sb_extent *range, const sb_extent *more) {
    range->finite += more->finite;
    range->non_finite += more->non_finite;
    range->min = SB_MIN(range->min, more->min);
    range->max = SB_MAX(range->max, more->max);
    range->whole_min = SB_MIN(range->whole_min, more->whole_min);
    range->whole_max = SB_MAX(range->whole_max, more->whole_max);
}

void sb_bins_lay_out(const sb_extent *range, sb_bins *bins) {
    double largest = SB_MAX(SB_MAX(-range->min, range->max), 0x1p-1000);
    double scale = ldexp(1, -ilogb(largest));
    bins->range = *range;
    bins->scale = scale;
    bins->span = range->max * scale - range->min * scale;
    for (int i = 0; i < SB_BINS; i++) {
        bins->edges[i] = (i * (bins->span / SB_BINS) + range->min * scale) / scale;
    }
    bins->edges[0] = range->min;
    bins->edges[SB_BINS] = INFINITY;
}

/* Chan, Golub and LeVeque's formula. */
void sb_moments_join(sb_moments *moments, const sb_moments *more) {
    if (more->count == 0) {
        return;
    }
    double shift = more->mean - moments->mean, total = moments->count + more->count;
    moments->squares += more->squares + shift * shift * (moments->count * more->count / total);
    moments->mean += shift * (more->count / total);
    moments->count = total;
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

/* Counts at most a block, and lists the offsets of its finite values. Returns their number. `codes`
 * is read only for the long integers that a double cannot hold. */
static inline __attribute__((always_inline)) size_t
count_exactly(const sb_bins *bins, const double *restrict reals, const uint64_t *restrict codes,
              bool is_long, size_t count, uint64_t *restrict counts, double *restrict offsets) {
    double scale = bins->scale, base = bins->range.min * scale;
    double bins_per_offset = bins->span > 0 ? SB_BINS / bins->span : 0;
    uint64_t least = (uint64_t)bins->range.whole_min;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        double value = reals[i];
        if (!is_long && !(fabs(value) <= DBL_MAX)) {
            continue;
        }
        double offset = is_long ? real_of_unsigned(codes[i] - least) * scale : value * scale - base;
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
static bool count_quickly(const sb_bins *bins, const double *restrict reals,
                          uint64_t *restrict counts, double *restrict offsets) {
    enum { STEP_BITS = 24, MARGIN = 2 };
    double scale = bins->scale, base = bins->range.min * scale;
    double steps_per_offset = (SB_BINS << STEP_BITS) / bins->span;
    int32_t steps[SB_MOMENT_BLOCK], near_edge = 0;
    for (size_t i = 0; i < SB_MOMENT_BLOCK; i++) {
        offsets[i] = reals[i] * scale - base;
        steps[i] = (int32_t)(offsets[i] * steps_per_offset);
        near_edge |= ((steps[i] + MARGIN) & ((1 << STEP_BITS) - 1)) - 2 * MARGIN;
    }
    if (near_edge < 0) {
        return false;
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < SB_MOMENT_BLOCK; i++) {
        counts[(uint32_t)steps[i] >> STEP_BITS]++;
    }
    return true;
}

static size_t count_block(const sb_bins *bins, const sb_dtype *dtype, const void *values,
                          size_t count, uint64_t *counts, double *offsets) {
    double room[SB_MOMENT_BLOCK];
    const double *reals = widen(dtype, values, count, room);
    if (outgrows_double(dtype)) {
        return count_exactly(bins, reals, values, true, count, counts, offsets);
    }
    bool is_plain = count == SB_MOMENT_BLOCK && !bins->range.non_finite && bins->span >= 0x1p-16;
    return is_plain && count_quickly(bins, reals, counts, offsets)
               ? count
               : count_exactly(bins, reals, NULL, false, count, counts, offsets);
}

/* Fills each chain up to `length` with its mean, which adds nothing to a sum of deviations, and
 * before the mean is known, nothing to a sum. */
static void pad(double offsets[CHAINS][SB_MOMENT_BLOCK], const sb_moments *found, size_t length) {
    for (size_t chain = 0; chain < CHAINS; chain++) {
        for (size_t i = (size_t)found[chain].count; i < length; i++) {
            offsets[chain][i] = found[chain].mean;
        }
    }
}

/* Completes moments that have only their count, from the first `length` offsets at most. */
static void measure_chains(double offsets[CHAINS][SB_MOMENT_BLOCK], sb_moments *found,
                           size_t length) {
    double sums[CHAINS] = {0}, means[CHAINS], squares[CHAINS] = {0};
    pad(offsets, found, length);
    for (size_t i = 0; i < length; i++) {
#pragma GCC unroll 4
        for (size_t chain = 0; chain < CHAINS; chain++) {
            sums[chain] += offsets[chain][i];
        }
    }
    for (size_t chain = 0; chain < CHAINS; chain++) {
        found[chain].mean = means[chain] = sums[chain] / SB_MAX(found[chain].count, 1);
    }
    pad(offsets, found, length);
    for (size_t i = 0; i < length; i++) {
#pragma GCC unroll 4
        for (size_t chain = 0; chain < CHAINS; chain++) {
            double deviation = offsets[chain][i] - means[chain];
            squares[chain] += deviation * deviation;
        }
    }
    for (size_t chain = 0; chain < CHAINS; chain++) {
        found[chain].squares = squares[chain];
    }
}

void sb_bins_take(const sb_bins *bins, const sb_dtype *dtype, const void *values, size_t count,
                  uint64_t counts[SB_BINS], sb_moments *blocks) {
    for (size_t done = 0; done < count; blocks += CHAINS) {
        double offsets[CHAINS][SB_MOMENT_BLOCK];
        sb_moments found[CHAINS] = {0};
        size_t used = 0, longest = SB_MIN(SB_MOMENT_BLOCK, count - done);
        for (; used < CHAINS && done < count; used++, done += SB_MOMENT_BLOCK) {
            found[used].count =
                (double)count_block(bins, dtype, (const char *)values + done * dtype->size,
                                    SB_MIN(SB_MOMENT_BLOCK, count - done), counts, offsets[used]);
        }
        measure_chains(offsets, found, longest);
        memcpy(blocks, found, used * sizeof *found);
    }
}

void sb_bins_take_repeated(const sb_bins *bins, const sb_dtype *dtype, const void *value,
                           uint64_t times, uint64_t counts[SB_BINS], sb_moments *moments) {
    double real = sb_dtype_real(dtype, value, 0);
    if (isfinite(real)) {
        double offset = real * bins->scale - bins->range.min * bins->scale;
        counts[search_bin(bins->edges, real)] += times;
        sb_moments_join(moments, &(sb_moments){(double)times, offset, 0});
    }
}
