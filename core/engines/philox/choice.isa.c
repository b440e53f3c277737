/* choice: a randint below the weights' sum picks the first value whose running sum exceeds it. */
#include "core/dtypes/encode.h"
#include "core/engines/philox/philox.h"
#include "core/isa/vector.h"

/* Comparing with every sum needs no branch, and the lists are short. */
static void count_sums_reached(const int32_t *sums, size_t sum_count, uint32_t *picks,
                               size_t count) {
    for (size_t i = 0; i < count; i += 2 * SB_LANES) {
        vi32 first = v_load_i32(picks + i), second = v_load_i32(picks + i + SB_LANES);
        vi32 first_index = v_splat_i32((int32_t)sum_count), second_index = first_index;
        for (size_t k = 0; k < sum_count; k++) {
            first_index += first < sums[k];
            second_index += second < sums[k];
        }
        v_store_i32(picks + i, first_index);
        v_store_i32(picks + i + SB_LANES, second_index);
    }
}

static inline __attribute__((always_inline)) void
look_up(size_t size, const uint64_t *values, const uint32_t *picks, size_t count, char *out) {
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        memcpy(out + i * size, &values[picks[i]], SB_MIN(size, sizeof *values));
    }
}

/* For up to 64 values of up to four bytes. The picks are overwritten. */
static void look_up_few(const sb_draw *draw, uint32_t *picks, size_t count, void *out) {
    SB_ALIGNED uint32_t codes[64] = {0};
    for (size_t k = 0; k < draw->value_count; k++) {
        codes[k] = (uint32_t)draw->values[k];
    }
    uint32_t *wide = draw->dtype->size == 4 ? out : picks;
    for (size_t i = 0; i < count; i += SB_LANES) {
        v_store_u32(wide + i, v_lookup_64(codes, v_load_u32(picks + i)));
    }
    if (wide == picks) {
        SB_HERE(sb_store_integers)(draw->dtype, 0, picks, count, out);
    }
}

void SB_HERE(sb_choice)(const sb_draw *draw, const sb_quads *quads, void *out) {
    int32_t sums[SB_LONGEST_LIST], total = draw->weight_count ? 0 : (int32_t)draw->value_count;
    for (size_t k = 0; k < draw->weight_count; k++) {
        sums[k] = total += (int32_t)draw->weights[k];
    }
    size_t count = 4 * quads->count;
    SB_ALIGNED uint32_t picks[SB_TILE];
    sb_philox_integers(draw, (sb_range){0, total - 1}, &sb_dtypes[SB_INT32], quads, picks);
    if (draw->weight_count) {
        count_sums_reached(sums, draw->weight_count - 1, picks, count);
    }
    if (draw->dtype->size <= 4 && draw->value_count <= 64) {
        look_up_few(draw, picks, count, out);
    } else {
        SB_WITH_CONSTANT_SIZE(draw->dtype->size, look_up, draw->values, picks, count, out);
    }
}
