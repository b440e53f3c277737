#include "api/summary/bins.h"

#include "api/summary/nibbles.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Each call is compiled for its own constant arguments. */
#define SPECIALISED static inline __attribute__((always_inline))

/* A sum is a chain of additions that each wait for the last, so several run side by side. */
#define CHAINS 4
#define TOGETHER ((size_t)CHAINS * SB_BLOCK)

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
    if (count == SB_BLOCK) {
        widen_exactly(dtype, values, SB_BLOCK, room);
    } else {
        widen_exactly(dtype, values, count, room);
    }
    return room;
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

static size_t table_room(const sb_dtype *dtype) {
    return (size_t)1 << SB_MIN(dtype->bits, 16);
}

size_t sb_bins_table_bytes(const sb_dtype *dtype, uint64_t values) {
    bool may_fit = dtype->bits <= 16 || sb_dtype_is_integer(dtype);
    bool repays = values >= SB_MAX(table_room(dtype), TOGETHER) || dtype->bits == 4;
    return may_fit && repays ? (sizeof(double) + 1) * table_room(dtype) : 0;
}

/* A narrow type's table has every code. A wider one's has the range, if that fits. */
static void fill_table(sb_bins *bins, double *table) {
    const sb_extent *range = &bins->range;
    bool is_wide = bins->dtype->bits > 16;
    sb_int128 entries = is_wide ? range->whole_max - range->whole_min + 1 : table_room(bins->dtype);
    if (entries > table_room(bins->dtype)) {
        return;
    }
    bins->first_code = is_wide ? (uint64_t)range->whole_min : 0;
    bins->offset_of = table;
    bins->bin_of = (uint8_t *)(table + entries);
    for (size_t i = 0; i < entries; i++) {
        double value = sb_dtype_real(bins->dtype, &(uint64_t){bins->first_code + i}, 0);
        double offset =
            is_wide ? (double)i * bins->scale : value * bins->scale - range->min * bins->scale;
        bool occurs = value >= range->min && value <= range->max;
        bins->offset_of[i] = occurs ? offset : 0;
        bins->bin_of[i] = occurs ? (uint8_t)search_bin(bins->edges, value) : SB_BINS;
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
    double room[SB_BLOCK];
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
    int32_t steps[SB_BLOCK], near_edge = 0;
#pragma omp simd reduction(| : near_edge)
    for (size_t i = 0; i < SB_BLOCK; i++) {
        offsets[i] = offset_at(bins, is_long, values, i);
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
    bool is_plain = count == SB_BLOCK && dtype->bits >= 32 && !bins->range.may_skip_values &&
                    bins->span >= 0x1p-16;
    if (dtype->id == SB_INT64 || dtype->id == SB_UINT64) {
        return is_plain && count_quickly(bins, true, values, counts, offsets)
                   ? count
                   : count_exactly(bins, true, values, count, counts, offsets);
    }
    double room[SB_BLOCK];
    const double *reals = widen(dtype, values, count, room);
    return is_plain && count_quickly(bins, false, reals, counts, offsets)
               ? count
               : count_exactly(bins, false, reals, count, counts, offsets);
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

/* Where in the table a chain's value is. */
SPECIALISED size_t entry_at(size_t size, uint64_t first_code, const void *codes, size_t chain,
                            size_t i) {
    i += chain * SB_BLOCK;
    return size == 1   ? ((const uint8_t *)codes)[i]
           : size == 2 ? ((const uint16_t *)codes)[i]
           : size == 4 ? ((const uint32_t *)codes)[i] - (uint32_t)first_code
                       : ((const uint64_t *)codes)[i] - first_code;
}

SPECIALISED void add_squares(size_t size, bool skips, const sb_bins *bins, const void *codes,
                             sb_moments found[CHAINS]) {
    uint64_t first_code = bins->first_code;
    double squares[CHAINS] = {0};
    for (size_t i = 0; i < SB_BLOCK; i++) {
#pragma GCC unroll 4
        for (size_t chain = 0; chain < CHAINS; chain++) {
            size_t code = entry_at(size, first_code, codes, chain, i);
            double deviation = bins->offset_of[code] - found[chain].mean;
            squares[chain] += deviation * deviation * (!skips || bins->bin_of[code] < SB_BINS);
        }
    }
#pragma GCC unroll 4
    for (size_t chain = 0; chain < CHAINS; chain++) {
        found[chain].squares = squares[chain];
    }
}

/* The same to the last bit, from the table, for a full block in each chain. Each chain has counts
 * of its own, so that equal values wait less for each other. */
SPECIALISED void take_by_code(size_t size, const sb_bins *bins, const void *codes, uint64_t *counts,
                              sb_moments found[CHAINS]) {
    const double *offset_of = bins->offset_of;
    const uint8_t *bin_of = bins->bin_of;
    uint64_t first_code = bins->first_code;
    uint32_t tallies[CHAINS][SB_BINS + 1] = {0};
    double sums[CHAINS] = {0};
    for (size_t i = 0; i < SB_BLOCK; i++) {
#pragma GCC unroll 4
        for (size_t chain = 0; chain < CHAINS; chain++) {
            size_t code = entry_at(size, first_code, codes, chain, i);
            tallies[chain][bin_of[code]]++;
            sums[chain] += offset_of[code];
        }
    }
    uint32_t skipped = 0;
#pragma GCC unroll 4
    for (size_t chain = 0; chain < CHAINS; chain++) {
        for (size_t bin = 0; bin < SB_BINS; bin++) {
            counts[bin] += tallies[chain][bin];
        }
        skipped += tallies[chain][SB_BINS];
        found[chain].count = SB_BLOCK - tallies[chain][SB_BINS];
        found[chain].mean = sums[chain] / SB_MAX(found[chain].count, 1);
    }
    skipped ? add_squares(size, true, bins, codes, found)
            : add_squares(size, false, bins, codes, found);
}

static void take_nibbles(const sb_bins *bins, const void *pairs, size_t count, uint64_t *counts,
                         sb_moments *blocks) {
    uint32_t tally[SB_NIBBLE_CODES];
    sb_tally_nibbles(pairs, count, tally);
    memset(blocks, 0, sb_blocks_of(count) * sizeof *blocks);
    for (size_t code = 0; code < SB_NIBBLE_CODES; code++) {
        if (tally[code]) {
            counts[bins->bin_of[code]] += tally[code];
            sb_moments_join(blocks, &(sb_moments){tally[code], bins->offset_of[code], 0});
        }
    }
}

void sb_bins_take(const sb_bins *bins, const void *raw, size_t count, uint64_t counts[SB_BINS],
                  sb_moments *blocks) {
    if (bins->dtype->bits == 4) {
        take_nibbles(bins, raw, count, counts, blocks);
        return;
    }
    for (size_t done = 0; done < count; done += TOGETHER, blocks += CHAINS) {
        size_t length = SB_MIN(TOGETHER, count - done);
        const char *values = (const char *)raw + done * bins->dtype->size;
        sb_moments found[CHAINS];
        if (!bins->offset_of || length < TOGETHER) {
            take_by_value(bins, values, length, counts, found);
        } else {
            SB_WITH_CONSTANT_SIZE(bins->dtype->size, take_by_code, bins, values, counts, found);
        }
        memcpy(blocks, found, sb_blocks_of(length) * sizeof *found);
    }
}
