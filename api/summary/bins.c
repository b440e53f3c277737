#include "api/summary/bins.h"

#include "api/summary/block.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* A sum is a chain of additions that each wait for the last, so several run side by side. */
#define CHAINS 4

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
    if (count == SB_BLOCK) {
        widen_exactly(dtype, values, SB_BLOCK, room);
    } else {
        widen_exactly(dtype, values, count, room);
    }
    return room;
}

static bool outgrows_double(const sb_dtype *dtype) {
    return dtype->id == SB_INT64 || dtype->id == SB_UINT64;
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

size_t sb_bins_table_bytes(const sb_dtype *dtype, uint64_t values) {
    return dtype->bits <= 16 && values >> dtype->bits && values >= (uint64_t)CHAINS * SB_BLOCK
               ? (sizeof(double) + 1) << dtype->bits
               : 0;
}

static void fill_table(sb_bins *bins, double *table) {
    size_t codes = (size_t)1 << bins->dtype->bits;
    bins->offset_of = table;
    bins->bin_of = (uint8_t *)(table + codes);
    for (size_t code = 0; code < codes; code++) {
        double value = sb_dtype_real(bins->dtype, &code, 0);
        bool occurs = value >= bins->range.min && value <= bins->range.max;
        bins->offset_of[code] = occurs ? value * bins->scale - bins->range.min * bins->scale : 0;
        bins->bin_of[code] = occurs ? (uint8_t)search_bin(bins->edges, value) : SB_BINS;
    }
}

void sb_bins_lay_out(const sb_dtype *dtype, const sb_extent *range, void *table, sb_bins *bins) {
    double largest = SB_MAX(SB_MAX(-range->min, range->max), 0x1p-1000);
    double scale = ldexp(1, -ilogb(largest));
    *bins = (sb_bins){dtype, *range, scale, .span = range->max * scale - range->min * scale};
    for (int i = 0; i < SB_BINS; i++) {
        bins->edges[i] = (i * (bins->span / SB_BINS) + range->min * scale) / scale;
    }
    bins->edges[0] = range->min;
    bins->edges[SB_BINS] = INFINITY;
    if (table) {
        fill_table(bins, table);
    }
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
    int32_t steps[SB_BLOCK], near_edge = 0;
    for (size_t i = 0; i < SB_BLOCK; i++) {
        offsets[i] = reals[i] * scale - base;
        steps[i] = (int32_t)(offsets[i] * steps_per_offset);
        near_edge |= ((steps[i] + MARGIN) & ((1 << STEP_BITS) - 1)) - 2 * MARGIN;
    }
    if (near_edge < 0) {
        return false;
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < SB_BLOCK; i++) {
        counts[(uint32_t)steps[i] >> STEP_BITS]++;
    }
    return true;
}

static size_t count_block(const sb_bins *bins, const void *values, size_t count, uint64_t *counts,
                          double *offsets) {
    const sb_dtype *dtype = bins->dtype;
    double room[SB_BLOCK];
    const double *reals = widen(dtype, values, count, room);
    if (outgrows_double(dtype)) {
        return count_exactly(bins, reals, values, true, count, counts, offsets);
    }
    bool is_plain = count == SB_BLOCK && dtype->bits >= 32 && !bins->range.may_skip_values &&
                    bins->span >= 0x1p-16;
    return is_plain && count_quickly(bins, reals, counts, offsets)
               ? count
               : count_exactly(bins, reals, NULL, false, count, counts, offsets);
}

/* Fills each chain up to `length` with its mean, which adds nothing to a sum of deviations, and
 * before the mean is known, nothing to a sum. */
static void pad(double offsets[CHAINS][SB_BLOCK], const sb_moments *found, size_t length) {
    for (size_t chain = 0; chain < CHAINS; chain++) {
        for (size_t i = (size_t)found[chain].count; i < length; i++) {
            offsets[chain][i] = found[chain].mean;
        }
    }
}

/* Completes moments that have only their count, from the first `length` offsets at most. */
static void measure_chains(double offsets[CHAINS][SB_BLOCK], sb_moments *found, size_t length) {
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

/* At most a block for each chain. */
static void take_by_value(const sb_bins *bins, const char *values, size_t count, uint64_t *counts,
                          sb_moments found[CHAINS]) {
    double offsets[CHAINS][SB_BLOCK];
    for (size_t chain = 0, done = 0; chain < CHAINS; chain++, done += SB_BLOCK) {
        found[chain] = (sb_moments){0};
        if (done < count) {
            found[chain].count =
                (double)count_block(bins, values + done * bins->dtype->size,
                                    SB_MIN(SB_BLOCK, count - done), counts, offsets[chain]);
        }
    }
    measure_chains(offsets, found, SB_MIN(SB_BLOCK, count));
}

static inline __attribute__((always_inline)) size_t code_at(size_t size, const void *codes,
                                                            size_t chain, size_t i) {
    i += chain * SB_BLOCK;
    return size == 1 ? ((const uint8_t *)codes)[i] : ((const uint16_t *)codes)[i];
}

/* The same to the last bit, from the table, for a full block in each chain. Each chain has counts
 * of its own, so that equal values wait less for each other. */
static inline __attribute__((always_inline)) void take_by_code(size_t size, const sb_bins *bins,
                                                               const void *codes, uint64_t *counts,
                                                               sb_moments found[CHAINS]) {
    const double *offset_of = bins->offset_of;
    const uint8_t *bin_of = bins->bin_of;
    uint32_t tallies[CHAINS][SB_BINS + 1] = {0};
    double sums[CHAINS] = {0}, means[CHAINS], squares[CHAINS] = {0};
    for (size_t i = 0; i < SB_BLOCK; i++) {
#pragma GCC unroll 4
        for (size_t chain = 0; chain < CHAINS; chain++) {
            size_t code = code_at(size, codes, chain, i);
            tallies[chain][bin_of[code]]++;
            sums[chain] += offset_of[code];
        }
    }
    uint32_t skipped = 0;
    for (size_t chain = 0; chain < CHAINS; chain++) {
        for (size_t bin = 0; bin < SB_BINS; bin++) {
            counts[bin] += tallies[chain][bin];
        }
        skipped += tallies[chain][SB_BINS];
        found[chain].count = SB_BLOCK - tallies[chain][SB_BINS];
        found[chain].mean = means[chain] = sums[chain] / SB_MAX(found[chain].count, 1);
    }
    for (size_t i = 0; i < SB_BLOCK; i++) {
#pragma GCC unroll 4
        for (size_t chain = 0; chain < CHAINS; chain++) {
            size_t code = code_at(size, codes, chain, i);
            double deviation = offset_of[code] - means[chain];
            squares[chain] += skipped && bin_of[code] == SB_BINS ? 0 : deviation * deviation;
        }
    }
    for (size_t chain = 0; chain < CHAINS; chain++) {
        found[chain].squares = squares[chain];
    }
}

void sb_bins_take(const sb_bins *bins, const void *raw, size_t count, uint64_t counts[SB_BINS],
                  sb_moments *blocks) {
    enum { TOGETHER = CHAINS * SB_BLOCK };
    for (size_t done = 0; done < count; done += TOGETHER, blocks += CHAINS) {
        uint8_t room[TOGETHER];
        size_t length = SB_MIN(TOGETHER, count - done);
        const void *values = sb_block_at(bins->dtype, raw, done, length, room);
        sb_moments found[CHAINS];
        if (!bins->offset_of || length < TOGETHER) {
            take_by_value(bins, values, length, counts, found);
        } else if (bins->dtype->size == 1) {
            take_by_code(1, bins, values, counts, found);
        } else {
            take_by_code(2, bins, values, counts, found);
        }
        memcpy(blocks, found, (length + SB_BLOCK - 1) / SB_BLOCK * sizeof *found);
    }
}
