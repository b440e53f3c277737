/* The primitives of vector.h for AVX-512 F, BW, DQ and VL. A kernel that asks for eight lanes gets
 * those of AVX2, and still gains the 32 registers and the three-way logic. */
#if SB_LANES == 8
#include "core/isa/avx2.h"
#else
#include "core/isa/x86_intrinsics.h"

SB_INLINE vf32 v_sqrt_f32(vf32 x) {
    return _mm512_sqrt_ps(x);
}
SB_INLINE vf64 v_sqrt_f64(vf64 x) {
    return _mm512_sqrt_pd(x);
}
SB_INLINE vf32 v_fma_f32(vf32 a, vf32 b, vf32 c) {
    return _mm512_fmadd_ps(a, b, c);
}
SB_INLINE vf64 v_fma_f64(vf64 a, vf64 b, vf64 c) {
    return _mm512_fmadd_pd(a, b, c);
}
SB_INLINE vf32 v_min_f32(vf32 a, vf32 b) {
    return _mm512_min_ps(a, b);
}
SB_INLINE vf32 v_max_f32(vf32 a, vf32 b) {
    return _mm512_max_ps(a, b);
}
SB_INLINE vf64 v_min_f64(vf64 a, vf64 b) {
    return _mm512_min_pd(a, b);
}
SB_INLINE vf64 v_max_f64(vf64 a, vf64 b) {
    return _mm512_max_pd(a, b);
}
SB_INLINE vu32 v_min_u32(vu32 a, vu32 b) {
    return (vu32)_mm512_min_epu32((__m512i)a, (__m512i)b);
}
SB_INLINE vu32 v_max_u32(vu32 a, vu32 b) {
    return (vu32)_mm512_max_epu32((__m512i)a, (__m512i)b);
}
SB_INLINE vi32 v_min_i32(vi32 a, vi32 b) {
    return (vi32)_mm512_min_epi32((__m512i)a, (__m512i)b);
}
SB_INLINE vi32 v_max_i32(vi32 a, vi32 b) {
    return (vi32)_mm512_max_epi32((__m512i)a, (__m512i)b);
}

SB_INLINE vu32 v_xor3(vu32 a, vu32 b, vu32 c) {
    return (vu32)_mm512_ternarylogic_epi32((__m512i)a, (__m512i)b, (__m512i)c, 0x96);
}

SB_INLINE vf32 v_select_negative(vu32 sign, vf32 a, vf32 b) {
    return _mm512_mask_blend_ps(_mm512_movepi32_mask((__m512i)sign), b, a);
}

SB_INLINE unsigned v_mask_bits(vi32 mask) {
    return _mm512_movepi32_mask((__m512i)mask);
}

SB_INLINE unsigned v_mask_bits_64(vi64 mask) {
    return _mm512_movepi64_mask((__m512i)mask);
}

SB_INLINE size_t v_store_chosen(uint32_t *to, vi32 chosen, vu32 values) {
    __mmask16 bits = _mm512_movepi32_mask((__m512i)chosen);
    v_store_u32(to, (vu32)_mm512_mask_compress_epi32((__m512i)values, bits, (__m512i)values));
    return (size_t)__builtin_popcount(bits);
}

/* avx2.h says why this is no gather. */
SB_INLINE vu32 v_lookup_u32(const uint32_t *table, vu32 index) {
    volatile vu32 i = index;
    return (vu32){table[i[0]],  table[i[1]],  table[i[2]],  table[i[3]], table[i[4]],  table[i[5]],
                  table[i[6]],  table[i[7]],  table[i[8]],  table[i[9]], table[i[10]], table[i[11]],
                  table[i[12]], table[i[13]], table[i[14]], table[i[15]]};
}

SB_INLINE __m512i lookup_32(const uint32_t *table, vu32 index) {
    return _mm512_permutex2var_epi32(_mm512_loadu_si512(table), (__m512i)index,
                                     _mm512_loadu_si512(table + 16));
}

SB_INLINE vu32 v_lookup_64(const uint32_t *table, vu32 index) {
    __mmask16 late = _mm512_test_epi32_mask((__m512i)index, _mm512_set1_epi32(32));
    return (vu32)_mm512_mask_blend_epi32(late, lookup_32(table, index),
                                         lookup_32(table + 32, index));
}

SB_INLINE vf64 v_lookup_16_f64(const double *table, const uint32_t *indices) {
    return _mm512_permutex2var_pd(_mm512_loadu_pd(table),
                                  _mm512_cvtepu32_epi64(_mm256_loadu_si256((const void *)indices)),
                                  _mm512_loadu_pd(table + 8));
}

SB_INLINE void v_store_pairs_f64(double *out, vf64 a, vf64 b) {
    v_store_f64(out, _mm512_permutex2var_pd(a, (__m512i)(vi64){0, 8, 1, 9, 2, 10, 3, 11}, b));
    v_store_f64(out + 8, _mm512_permutex2var_pd(a, (__m512i)(vi64){4, 12, 5, 13, 6, 14, 7, 15}, b));
}

SB_INLINE v_pair v_unzip(vu32 a, vu32 b) {
    return (v_pair){(vu32)_mm512_shuffle_ps((__m512)a, (__m512)b, 0x88),
                    (vu32)_mm512_shuffle_ps((__m512)a, (__m512)b, 0xDD)};
}

SB_INLINE v_pair v_zip(vu32 even, vu32 odd) {
    return (v_pair){(vu32)_mm512_unpacklo_epi32((__m512i)even, (__m512i)odd),
                    (vu32)_mm512_unpackhi_epi32((__m512i)even, (__m512i)odd)};
}

SB_INLINE vu32 v_mix(vu32 v) {
    return (vu32)_mm512_shuffle_epi32((__m512i)v, 0xD8);
}

SB_INLINE vu32 v_deal(vu32 v) {
    const vu32 order = {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
    return (vu32)_mm512_permutexvar_epi32((__m512i)order, (__m512i)v);
}

SB_INLINE v_product v_multiply_wide(vu32 a, uint32_t b) {
    __m512i factor = _mm512_set1_epi64(b);
    v_pair halves = v_unzip((vu32)_mm512_mul_epu32((__m512i)a, factor),
                            (vu32)_mm512_mul_epu32(_mm512_srli_epi64((__m512i)a, 32), factor));
    return (v_product){.high = halves.second, .low = halves.first};
}

SB_INLINE vf32 v_load_eights(const float *from) {
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu_ps(from)),
                              _mm256_loadu_ps(from + 16), 1);
}

SB_INLINE void v_store_eights(float *to, vf32 value) {
    _mm256_storeu_ps(to, _mm512_castps512_ps256(value));
    _mm256_storeu_ps(to + 16, _mm512_extractf32x8_ps(value, 1));
}

SB_INLINE vu32 v_load_u8(const void *from) {
    return (vu32)_mm512_cvtepu8_epi32(_mm_loadu_si128(from));
}

SB_INLINE vu32 v_load_u16(const void *from) {
    return (vu32)_mm512_cvtepu16_epi32(_mm256_loadu_si256(from));
}

SB_INLINE vf64 v_load_i32_as_f64(const void *from) {
    return _mm512_cvtepi32_pd(_mm256_loadu_si256(from));
}

SB_INLINE vu64 v_load_u32_as_u64(const void *from) {
    return (vu64)_mm512_cvtepu32_epi64(_mm256_loadu_si256(from));
}

SB_INLINE vf64 v_load_f32_as_f64(const float *from) {
    return _mm512_cvtps_pd(_mm256_loadu_ps(from));
}

SB_INLINE void v_store_f64_as_f32(float *to, vf64 value) {
    _mm256_storeu_ps(to, _mm512_cvtpd_ps(value));
}

SB_INLINE void v_store_low16(void *to, vu32 value) {
    _mm256_storeu_si256(to, _mm512_cvtepi32_epi16((__m512i)value));
}

SB_INLINE void v_store_low8(void *to, vu32 value) {
    _mm_storeu_si128(to, _mm512_cvtepi32_epi8((__m512i)value));
}

SB_INLINE void v_store_f16(void *to, vf32 value) {
    _mm256_storeu_si256(to, _mm512_maskz_cvtps_ph(0xFFFF, value, _MM_FROUND_TO_NEAREST_INT));
}

#endif
