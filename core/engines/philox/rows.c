/* A permutation's rows: each is k distinct integers below n. Row 0 is the start of the permutation
 * of n. A later row is k steps of a shuffle, or for a large n a permutation under a stream of its
 * own. */
#include "core/dtypes/encode.h"
#include "core/engines/philox/philox.h"

static void fill_from_permutation(const sb_draw *draw, uint64_t row, uint64_t column, size_t count,
                                  void *out) {
    sb_draw whole = *draw;
    whole.count = (uint64_t)draw->integer[SB_N];
    whole.seed2 = row ? sb_substream(draw, SB_ROW_PLANE, row) : draw->seed2;
    SB_KERNEL(sb_permutation)(&whole, column, count, out);
}

/* From `column` of the row that starts at element `start`. It writes as much of `count` as one run
 * of words serves, and returns how much. */
static size_t fill_shuffled(const sb_draw *draw, uint64_t start, size_t column, size_t count,
                            void *out) {
    size_t n = (size_t)draw->integer[SB_N], k = draw->row_length;
    size_t total = SB_MIN(column + count, SB_TILE / k * k);
    sb_word_run coarse_run, fine_run;
    const uint32_t *coarse = sb_plane_run(draw, SB_ROW_PLANE, start, total, &coarse_run);
    const uint32_t *fine = sb_plane_run(draw, SB_ROW_PLANE + 1, start, total, &fine_run);
    uint16_t order[SB_LARGEST_SHUFFLE], partners[SB_LARGEST_SHUFFLE];
    _Alignas(64) uint32_t picks[SB_TILE];
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        order[i] = (uint16_t)i;
    }
    for (size_t row = 0; row < total; row += k) {
        size_t steps = SB_MIN(k, total - row);
        for (size_t i = 0; i < steps; i++) {
            uint64_t fraction = (uint64_t)coarse[row + i] << 32 | fine[row + i];
            size_t j = i + (size_t)((sb_uint128)fraction * (n - i) >> 64);
            picks[row + i] = order[j];
            order[j] = order[i];
            partners[i] = (uint16_t)j;
        }
        for (size_t i = 0; i < steps; i++) {
            order[partners[i]] = partners[i];
        }
    }
    SB_KERNEL(sb_store_integers)(draw->working, 0, picks + column, total - column, out);
    return total - column;
}

void sb_philox_fill_permutation(const sb_draw *draw, uint64_t first, size_t count, void *out) {
    for (size_t done = 0, length; done < count; done += length) {
        uint64_t row = (first + done) / draw->row_length,
                 column = (first + done) % draw->row_length;
        char *to = (char *)out + done * draw->working->size;
        if (row && draw->integer[SB_N] <= SB_LARGEST_SHUFFLE) {
            length = fill_shuffled(draw, first + done - column, column, count - done, to);
        } else {
            length = SB_MIN(count - done, draw->row_length - column);
            fill_from_permutation(draw, row, column, length, to);
        }
    }
}
