/* Codes are compared as integers, so that only the two ends of each block have to be decoded. */
#include "api/summary/extent.h"

#include <math.h>

#define BLOCK 2048

const sb_extent sb_empty_extent = {
    .min = INFINITY, .max = -INFINITY, .whole_min = UINT64_MAX, .whole_max = INT64_MIN};

/* Flipping some of a code's bits gives a key, which as a signed integer is in the values' order. */
typedef struct {
    uint64_t sign, if_negative, always;
} flips;

static flips flips_of(const sb_dtype *dtype) {
    bool is_float = dtype->kind == SB_KIND_FLOAT;
    uint64_t sign = is_float || dtype->kind == SB_KIND_SIGNED ? sb_dtype_sign_bit(dtype) : 0;
    return (flips){sign, is_float && sign ? sign - 1 : 0,
                   sign ^ (uint64_t)1 << (8 * dtype->size - 1)};
}

static uint64_t code_of_key(flips by, int64_t key, const sb_dtype *dtype) {
    uint64_t code = ((uint64_t)key ^ by.always) & sb_dtype_code_mask(dtype);
    return code & by.sign ? code ^ by.if_negative : code;
}

#define FIND_ENDS(type)                                                                            \
    static void find_ends_##type(flips by, const type *codes, size_t count, int64_t keys[2]) {     \
        type sign = (type)by.sign, if_negative = (type)by.if_negative, always = (type)by.always;   \
        type least = (type)(codes[0] ^ (codes[0] & sign ? if_negative : 0) ^ always),              \
             most = least;                                                                         \
        _Pragma("omp simd reduction(min : least) reduction(max : most)") for (size_t i = 0;        \
                                                                              i < count; i++) {    \
            type key =                                                                             \
                (type)(codes[i] ^ (-((type)(codes[i] & sign) != 0) & if_negative) ^ always);       \
            least = SB_MIN(least, key);                                                            \
            most = SB_MAX(most, key);                                                              \
        }                                                                                          \
        keys[0] = (int64_t)least;                                                                  \
        keys[1] = (int64_t)most;                                                                   \
    }
FIND_ENDS(int16_t)
FIND_ENDS(int32_t)
FIND_ENDS(int64_t)

sb_extent sb_extent_between(const sb_dtype *dtype, uint64_t least, uint64_t most) {
    /* -0 + 0 is 0. */
    sb_extent ends = {.min = sb_dtype_real(dtype, &least, 0) + 0.0,
                      .max = sb_dtype_real(dtype, &most, 0) + 0.0};
    if (sb_dtype_is_integer(dtype)) {
        ends.whole_min = sb_dtype_integer(dtype, &least, 0);
        ends.whole_max = sb_dtype_integer(dtype, &most, 0);
    }
    return ends;
}

static sb_extent ends_of(const sb_dtype *dtype, const void *codes, size_t count) {
    flips by = flips_of(dtype);
    int64_t keys[2];
    dtype->size == 2   ? find_ends_int16_t(by, codes, count, keys)
    : dtype->size == 4 ? find_ends_int32_t(by, codes, count, keys)
                       : find_ends_int64_t(by, codes, count, keys);
    return sb_extent_between(dtype, code_of_key(by, keys[0], dtype),
                             code_of_key(by, keys[1], dtype));
}

static inline __attribute__((always_inline)) size_t
keep_finite(size_t size, const sb_dtype *dtype, const char *codes, size_t count, char *kept) {
    uint64_t magnitude = ~sb_dtype_sign_bit(dtype), nan = sb_dtype_nan_code(dtype);
    uint64_t largest = sb_dtype_code_of(dtype, dtype->largest);
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t code = 0;
        memcpy(&code, codes + i * size, SB_MIN(size, sizeof code));
        memcpy(kept + kept_count * size, &code, SB_MIN(size, sizeof code));
        kept_count += (code & magnitude) <= largest && code != nan;
    }
    return kept_count;
}

static sb_extent extent_of_block(const sb_dtype *dtype, const void *codes, size_t count) {
    sb_extent ends = ends_of(dtype, codes, count);
    uint64_t finite[BLOCK];
    if (!isfinite(ends.min) || !isfinite(ends.max)) {
        count =
            SB_WITH_CONSTANT_SIZE(dtype->size, keep_finite, dtype, codes, count, (char *)finite);
        ends = count ? ends_of(dtype, finite, count) : sb_empty_extent;
        ends.may_skip_values = true;
    }
    return ends;
}

sb_extent sb_extent_of(const sb_dtype *dtype, const void *raw, size_t count) {
    sb_extent extent = sb_empty_extent;
    for (size_t done = 0; done < count; done += BLOCK) {
        sb_extent block = extent_of_block(dtype, (const char *)raw + done * dtype->size,
                                          SB_MIN(BLOCK, count - done));
        sb_extent_join(&extent, &block);
    }
    return extent;
}

void sb_extent_join(sb_extent *extent, const sb_extent *later) {
    extent->min = SB_MIN(extent->min, later->min);
    extent->max = SB_MAX(extent->max, later->max);
    extent->whole_min = SB_MIN(extent->whole_min, later->whole_min);
    extent->whole_max = SB_MAX(extent->whole_max, later->whole_max);
    extent->may_skip_values |= later->may_skip_values;
}
