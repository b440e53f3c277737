/* Vector types and primitives for the kernels. A kernel's result must not depend on the number of
 * lanes. Comparisons give masks of all ones or zeros, and a cast between vectors keeps the bits.
 *
 * SB_LANES is 4, 8 or 16. A file that has no use for 16 defines SB_MOST_LANES as 8 before its first
 * #include.
 *
 * Each instruction set's header provides:
 *   v_sqrt_f32, v_sqrt_f64, v_fma_f32, v_fma_f64
 *   v_min_f32(a, b) = a < b ? a : b, v_max_f32(a, b) = a > b ? a : b; the same for f64, i32, u32
 *   v_xor3(a, b, c)                  a ^ b ^ c, which GCC does not always make one instruction
 *   v_select_negative(sign, a, b)    a where the sign bit is set, else b
 *   v_mask_bits(mask)                bit i is the top bit of 32-bit lane i
 *   v_mask_bits_64(mask)             the same for 64-bit lanes
 *   v_store_chosen(out, mask, v)     packs the lanes of the mask, and counts them; it may write a
 *                                    whole vector
 *   v_lookup_u32(table, index)       table[index] for each lane
 *   v_lookup_64(table, index)        the same, and faster, from a table of 64 words
 *   v_lookup_16_f64(table, indices)  the same from 16 doubles, for indices in memory
 *   v_store_pairs_f64(out, a, b)     writes a0 b0 a1 b1 ...
 *   v_multiply_wide(a, b)            64-bit products of 32-bit lanes, in the order of v_mix
 *   v_mix(v)                         a reordering of lanes that undoes itself
 *   v_unzip(a, b), v_zip(even, odd)  part and join even and odd lanes, within each group of four
 *   v_deal(v)                        deals the lanes out to the groups of four, like cards
 *   v_load_eights, v_store_eights    elements in runs of eight that begin 16 apart
 *   v_load_u8, v_load_u16            widen SB_LANES elements
 *   v_load_i32_as_f64, v_load_u32_as_u64, v_load_f32_as_f64, v_store_f64_as_f32
 *                                    SB_LANES_64 elements
 *   v_store_low16, v_store_low8      lanes that fit 16 or 8 bits
 *   v_store_f16                      rounds to nearest even */
#ifndef SB_VECTOR_H
#define SB_VECTOR_H

#include "core/isa/dispatch.h"

#include <string.h>

#define SB_INLINE static inline __attribute__((always_inline))

#ifndef SB_MOST_LANES
#define SB_MOST_LANES 16
#endif

#if defined(__AVX512F__) && SB_MOST_LANES >= 16
#define SB_VECTOR_BYTES 64
#elif defined(__AVX2__)
#define SB_VECTOR_BYTES 32
#else
#define SB_VECTOR_BYTES 16
#endif
#define SB_LANES (SB_VECTOR_BYTES / 4)
#define SB_LANES_64 (SB_VECTOR_BYTES / 8)
#define SB_ALIGNED _Alignas(SB_VECTOR_BYTES)

typedef float vf32 __attribute__((vector_size(SB_VECTOR_BYTES)));
typedef int32_t vi32 __attribute__((vector_size(SB_VECTOR_BYTES)));
typedef uint32_t vu32 __attribute__((vector_size(SB_VECTOR_BYTES)));
typedef double vf64 __attribute__((vector_size(SB_VECTOR_BYTES)));
typedef int64_t vi64 __attribute__((vector_size(SB_VECTOR_BYTES)));
typedef uint64_t vu64 __attribute__((vector_size(SB_VECTOR_BYTES)));

typedef struct {
    vu32 high, low;
} v_product;

typedef struct {
    vu32 first, second;
} v_pair;

/* v_load_f32(p), v_store_f32(p, v) and v_splat_f32(x), for each type.
 * Subtracting zero, unlike adding it, keeps the sign of -0. */
#define SB_VECTOR_BASICS(suffix, scalar)                                                           \
    SB_INLINE v##suffix v_load_##suffix(const void *from) {                                        \
        v##suffix loaded;                                                                          \
        memcpy(&loaded, from, sizeof loaded);                                                      \
        return loaded;                                                                             \
    }                                                                                              \
    SB_INLINE void v_store_##suffix(void *to, v##suffix value) {                                   \
        memcpy(to, &value, sizeof value);                                                          \
    }                                                                                              \
    SB_INLINE v##suffix v_splat_##suffix(scalar value) {                                           \
        return value - (v##suffix){0};                                                             \
    }
SB_VECTOR_BASICS(f32, float)
SB_VECTOR_BASICS(i32, int32_t)
SB_VECTOR_BASICS(u32, uint32_t)
SB_VECTOR_BASICS(f64, double)
SB_VECTOR_BASICS(i64, int64_t)
SB_VECTOR_BASICS(u64, uint64_t)

SB_INLINE vu32 v_select_u32(vi32 mask, vu32 a, vu32 b) {
    return ((vu32)mask & a) | (~(vu32)mask & b);
}

SB_INLINE vf32 v_select_f32(vi32 mask, vf32 a, vf32 b) {
    return (vf32)v_select_u32(mask, (vu32)a, (vu32)b);
}

SB_INLINE vf64 v_select_f64(vi64 mask, vf64 a, vf64 b) {
    return (vf64)v_select_u32((vi32)mask, (vu32)a, (vu32)b);
}

SB_INLINE vf32 v_i32_to_f32(vi32 value) {
    return __builtin_convertvector(value, vf32);
}

SB_INLINE vu32 v_lane_numbers(void) {
    static const uint32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return v_load_u32(numbers);
}

/* The code of a magnitude, rounded to nearest even, in a float type with fewer exponent bits than
 * float32. A subnormal is rounded by adding a power of two whose last place is the type's smallest
 * value. */
SB_INLINE vu32 v_small_float_code(vf32 magnitude, int fraction_bits, int exponent_bias) {
    int dropped = 23 - fraction_bits;
    uint32_t rebias = (uint32_t)(127 - exponent_bias) << 23;
    vu32 bits = (vu32)magnitude;
    vu32 normal = (bits - rebias + ((1U << (dropped - 1)) - 1) + (bits >> dropped & 1)) >> dropped;
    vu32 aligner = v_splat_u32(rebias + ((uint32_t)(dropped + 1) << 23));
    vu32 subnormal = (vu32)(magnitude + (vf32)aligner) - aligner;
    return v_select_u32((vi32)bits < (int32_t)(rebias + (1U << 23)), subnormal, normal);
}

#include SB_ISA_HEADER

SB_INLINE bool v_any(vi32 mask) {
    return v_mask_bits(mask) != 0;
}

SB_INLINE vu32 v_rotate_left(vu32 value, int bits) {
    return value << bits | value >> (32 - bits);
}

SB_INLINE vf32 v_clamp_f32(vf32 value, vf32 least, vf32 most) {
    return v_min_f32(most, v_max_f32(least, value));
}

SB_INLINE vf64 v_clamp_f64(vf64 value, vf64 least, vf64 most) {
    return v_min_f64(most, v_max_f64(least, value));
}

#endif
