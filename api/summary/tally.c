#include "api/summary/tally.h"

#include <math.h>
#include <string.h>

#define MOST_CODES 65536

/* Where codes are very few, neighbours count in different copies of the tally, so that equal ones
 * do not wait for each other. */
#define COPIES 4
#define FEW_CODES 256

/* Clearing and reading a tally larger than the tensor would cost more than it saves. */
static size_t most_codes(uint64_t values) {
    return SB_MAX(SB_MIN(values, MOST_CODES), FEW_CODES);
}

static size_t counters_for(size_t codes) {
    return SB_MAX(codes, (size_t)COPIES * FEW_CODES);
}

size_t sb_code_tally_bytes(const sb_dtype *dtype, uint64_t values) {
    size_t codes = dtype->size == 1                                 ? FEW_CODES
                   : dtype->size == 2 || sb_dtype_is_integer(dtype) ? most_codes(values)
                                                                    : 0;
    return codes ? counters_for(codes) * sizeof(uint64_t) : 0;
}

sb_code_tally sb_code_tally_start(const sb_dtype *dtype, uint64_t values, const sb_extent *range,
                                  void *room) {
    bool is_narrowed = range && sb_dtype_is_integer(dtype);
    sb_int128 codes =
        is_narrowed ? range->whole_max - range->whole_min + 1 : (sb_int128)1 << 8 * dtype->size;
    if (codes > most_codes(values)) {
        return (sb_code_tally){0};
    }
    memset(room, 0, counters_for((size_t)codes) * sizeof(uint64_t));
    return (sb_code_tally){dtype, is_narrowed ? (uint64_t)range->whole_min : 0, (size_t)codes,
                           room};
}

static inline __attribute__((always_inline)) size_t place_of(size_t size, uint64_t first_code,
                                                             const void *codes, size_t i) {
    return size == 1   ? ((const uint8_t *)codes)[i]
           : size == 2 ? (uint16_t)(((const uint16_t *)codes)[i] - first_code)
           : size == 4 ? (uint32_t)(((const uint32_t *)codes)[i] - first_code)
                       : ((const uint64_t *)codes)[i] - first_code;
}

static inline __attribute__((always_inline)) void add_codes(size_t size, const sb_code_tally *tally,
                                                            const void *codes, size_t count) {
    uint64_t *counts = tally->counts, first_code = tally->first_code;
    size_t stride = size == 1 || tally->code_count <= FEW_CODES ? FEW_CODES : 0, done = 0;
    for (; done + COPIES <= count; done += COPIES) {
#pragma GCC unroll 4
        for (size_t copy = 0; copy < COPIES; copy++) {
            counts[copy * stride + place_of(size, first_code, codes, done + copy)]++;
        }
    }
    for (; done < count; done++) {
        counts[place_of(size, first_code, codes, done)]++;
    }
}

/* Bytes are counted, and then each is put down to its two halves. */
static void add_nibbles(const sb_code_tally *tally, const uint8_t *pairs, size_t count) {
    uint64_t of_bytes[COPIES * FEW_CODES] = {0};
    add_codes(1, &(sb_code_tally){.counts = of_bytes}, pairs, count / 2);
    for (size_t i = 0; i < SB_COUNT_OF(of_bytes); i++) {
        tally->counts[i % 16] += of_bytes[i];
        tally->counts[i / 16 % 16] += of_bytes[i];
    }
    if (count % 2) {
        tally->counts[pairs[count / 2] % 16]++;
    }
}

void sb_code_tally_add(const sb_code_tally *tally, const void *raw, size_t count) {
    if (tally->dtype->bits == 4) {
        add_nibbles(tally, raw, count);
    } else {
        SB_WITH_CONSTANT_SIZE(tally->dtype->size, add_codes, tally, raw, count);
    }
}

void sb_code_tally_finish(const sb_code_tally *tally, sb_bins *bins, sb_figures *figures) {
    uint64_t *counts = tally->counts;
    for (size_t i = FEW_CODES; tally->code_count <= FEW_CODES && i < counters_for(0); i++) {
        counts[i % FEW_CODES] += counts[i];
    }
    sb_extent range = sb_empty_extent;
    for (size_t i = 0; i < tally->code_count; i++) {
        uint64_t code = tally->first_code + i;
        if (counts[i] && isfinite(sb_dtype_real(tally->dtype, &code, 0))) {
            sb_extent own = sb_extent_between(tally->dtype, code, code);
            sb_extent_join(&range, &own);
        } else {
            counts[i] = 0;
        }
    }
    if (sb_extent_is_empty(&range)) {
        return;
    }
    sb_bins_lay_out(tally->dtype, &range, bins);
    for (size_t i = 0; i < tally->code_count; i++) {
        if (counts[i]) {
            sb_bins_take_equal(bins, tally->first_code + i, counts[i], figures);
        }
    }
}
