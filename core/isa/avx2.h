/* The primitives of vector.h for AVX2, with FMA and F16C. */
#include "core/isa/x86_intrinsics.h"

SB_INLINE vf32 v_sqrt_f32(vf32 x) {
    return _mm256_sqrt_ps(x);
}
SB_INLINE vf64 v_sqrt_f64(vf64 x) {
    return _mm256_sqrt_pd(x);
}
SB_INLINE vf32 v_fma_f32(vf32 a, vf32 b, vf32 c) {
    return _mm256_fmadd_ps(a, b, c);
}
SB_INLINE vf64 v_fma_f64(vf64 a, vf64 b, vf64 c) {
    return _mm256_fmadd_pd(a, b, c);
}
SB_INLINE vf32 v_min_f32(vf32 a, vf32 b) {
    return _mm256_min_ps(a, b);
}
SB_INLINE vf32 v_max_f32(vf32 a, vf32 b) {
    return _mm256_max_ps(a, b);
}
SB_INLINE vf64 v_min_f64(vf64 a, vf64 b) {
    return _mm256_min_pd(a, b);
}
SB_INLINE vf64 v_max_f64(vf64 a, vf64 b) {
    return _mm256_max_pd(a, b);
}
SB_INLINE vu32 v_min_u32(vu32 a, vu32 b) {
    return (vu32)_mm256_min_epu32((__m256i)a, (__m256i)b);
}
SB_INLINE vu32 v_max_u32(vu32 a, vu32 b) {
    return (vu32)_mm256_max_epu32((__m256i)a, (__m256i)b);
}
SB_INLINE vi32 v_min_i32(vi32 a, vi32 b) {
    return (vi32)_mm256_min_epi32((__m256i)a, (__m256i)b);
}
SB_INLINE vi32 v_max_i32(vi32 a, vi32 b) {
    return (vi32)_mm256_max_epi32((__m256i)a, (__m256i)b);
}

SB_INLINE vu32 v_xor3(vu32 a, vu32 b, vu32 c) {
    return a ^ (b ^ c);
}

SB_INLINE vf32 v_select_negative(vu32 sign, vf32 a, vf32 b) {
    return _mm256_blendv_ps(b, a, (__m256)sign);
}

SB_INLINE unsigned v_mask_bits(vi32 mask) {
    return (unsigned)_mm256_movemask_ps((__m256)mask);
}

SB_INLINE unsigned v_mask_bits_64(vi64 mask) {
    return (unsigned)_mm256_movemask_pd((__m256d)mask);
}

/* Row m lists the set bits of m, a byte each. */
static const uint32_t set_bits[16] = {0, 0,     1,     0x100,   2,     0x200,   0x201,   0x20100,
                                      3, 0x300, 0x301, 0x30100, 0x302, 0x30200, 0x30201, 0x3020100};

SB_INLINE size_t v_store_chosen(uint32_t *to, vi32 chosen, vu32 values) {
    unsigned bits = v_mask_bits(chosen);
    uint64_t late = set_bits[bits >> 4] + 0x04040404;
    uint64_t lanes = set_bits[bits & 15] | late << 8 * __builtin_popcount(bits & 15);
    __m256i order = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((int64_t)lanes));
    v_store_u32(to, (vu32)_mm256_permutevar8x32_epi32((__m256i)values, order));
    return (size_t)__builtin_popcount(bits);
}

/* The gather instructions are left out: with the microcode that mends the Downfall flaw, they take
 * several times as long as single loads. */
SB_INLINE vu32 v_lookup_u32(const uint32_t *table, vu32 index) {
    volatile vu32 i = index;
    return (vu32){table[i[0]], table[i[1]], table[i[2]], table[i[3]],
                  table[i[4]], table[i[5]], table[i[6]], table[i[7]]};
}

SB_INLINE vf32 lookup_16(const uint32_t *table, vu32 index) {
    return v_select_negative(index << 28,
                             _mm256_permutevar8x32_ps(v_load_f32(table + 8), (__m256i)index),
                             _mm256_permutevar8x32_ps(v_load_f32(table), (__m256i)index));
}

SB_INLINE vf32 lookup_32(const uint32_t *table, vu32 index) {
    return v_select_negative(index << 27, lookup_16(table + 16, index), lookup_16(table, index));
}

SB_INLINE vu32 v_lookup_64(const uint32_t *table, vu32 index) {
    return (vu32)v_select_negative(index << 26, lookup_32(table + 32, index),
                                   lookup_32(table, index));
}

SB_INLINE vf64 v_lookup_16_f64(const double *table, const uint32_t *indices) {
    return (vf64){table[indices[0]], table[indices[1]], table[indices[2]], table[indices[3]]};
}

SB_INLINE void v_store_pairs_f64(double *out, vf64 a, vf64 b) {
    _mm256_storeu2_m128d(out + 4, out, _mm256_unpacklo_pd(a, b));
    _mm256_storeu2_m128d(out + 6, out + 2, _mm256_unpackhi_pd(a, b));
}

SB_INLINE v_pair v_unzip(vu32 a, vu32 b) {
    return (v_pair){(vu32)_mm256_shuffle_ps((__m256)a, (__m256)b, 0x88),
                    (vu32)_mm256_shuffle_ps((__m256)a, (__m256)b, 0xDD)};
}

SB_INLINE v_pair v_zip(vu32 even, vu32 odd) {
    return (v_pair){(vu32)_mm256_unpacklo_epi32((__m256i)even, (__m256i)odd),
                    (vu32)_mm256_unpackhi_epi32((__m256i)even, (__m256i)odd)};
}

SB_INLINE vu32 v_mix(vu32 v) {
    return (vu32)_mm256_shuffle_epi32((__m256i)v, 0xD8);
}

SB_INLINE vu32 v_deal(vu32 v) {
    return (vu32)_mm256_permutevar8x32_epi32((__m256i)v, (__m256i)(vu32){0, 2, 4, 6, 1, 3, 5, 7});
}

SB_INLINE v_product v_multiply_wide(vu32 a, uint32_t b) {
    __m256i factor = _mm256_set1_epi64x(b);
    v_pair halves = v_unzip((vu32)_mm256_mul_epu32((__m256i)a, factor),
                            (vu32)_mm256_mul_epu32(_mm256_srli_epi64((__m256i)a, 32), factor));
    return (v_product){.high = halves.second, .low = halves.first};
}

SB_INLINE vf32 v_load_eights(const float *from) {
    return v_load_f32(from);
}

SB_INLINE void v_store_eights(float *to, vf32 value) {
    v_store_f32(to, value);
}

SB_INLINE vu32 v_load_u8(const void *from) {
    return (vu32)_mm256_cvtepu8_epi32(_mm_loadl_epi64(from));
}

SB_INLINE vu32 v_load_u16(const void *from) {
    return (vu32)_mm256_cvtepu16_epi32(_mm_loadu_si128(from));
}

SB_INLINE vf64 v_load_i32_as_f64(const void *from) {
    return _mm256_cvtepi32_pd(_mm_loadu_si128(from));
}

SB_INLINE vu64 v_load_u32_as_u64(const void *from) {
    return (vu64)_mm256_cvtepu32_epi64(_mm_loadu_si128(from));
}

SB_INLINE vf64 v_load_f32_as_f64(const float *from) {
    return _mm256_cvtps_pd(_mm_loadu_ps(from));
}

SB_INLINE void v_store_f64_as_f32(float *to, vf64 value) {
    _mm_storeu_ps(to, _mm256_cvtpd_ps(value));
}

SB_INLINE __m128i pack_to_16(vu32 value) {
    return _mm_packus_epi32(_mm256_castsi256_si128((__m256i)value),
                            _mm256_extracti128_si256((__m256i)value, 1));
}

SB_INLINE void v_store_low16(void *to, vu32 value) {
    _mm_storeu_si128(to, pack_to_16(value));
}

SB_INLINE void v_store_low8(void *to, vu32 value) {
    __m128i halves = pack_to_16(value);
    _mm_storel_epi64(to, _mm_packus_epi16(halves, halves));
}

SB_INLINE void v_store_f16(void *to, vf32 value) {
    _mm_storeu_si128(to, _mm256_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT));
}
