/* The primitives of vector.h for AVX2, with FMA and F16C. */
#include <immintrin.h>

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

SB_INLINE vf32 v_select_negative(vu32 sign, vf32 a, vf32 b) {
    return _mm256_blendv_ps(b, a, (__m256)sign);
}

SB_INLINE unsigned v_mask_bits(vi32 mask) {
    return (unsigned)_mm256_movemask_ps((__m256)mask);
}

SB_INLINE unsigned v_mask_bits_64(vi64 mask) {
    return (unsigned)_mm256_movemask_pd((__m256d)mask);
}

SB_INLINE vu32 v_lookup_64(const uint32_t *table, vu32 index) {
    return (vu32)_mm256_i32gather_epi32((const int *)table, (__m256i)index, 4);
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

SB_INLINE v_product v_multiply_wide(vu32 a, uint32_t b) {
    __m256i factor = _mm256_set1_epi64x(b);
    v_pair halves = v_unzip((vu32)_mm256_mul_epu32((__m256i)a, factor),
                            (vu32)_mm256_mul_epu32(_mm256_srli_epi64((__m256i)a, 32), factor));
    return (v_product){.high = halves.second, .low = halves.first};
}

SB_INLINE void v_store_quads(uint32_t *out, vu32 a, vu32 b, vu32 c, vu32 d) {
    v_pair ab = v_zip(a, b);
    v_pair cd = v_zip(c, d);
    __m128i *quads = (__m128i *)out;
    _mm256_storeu2_m128i(quads + 4, quads,
                         _mm256_unpacklo_epi64((__m256i)ab.first, (__m256i)cd.first));
    _mm256_storeu2_m128i(quads + 5, quads + 1,
                         _mm256_unpackhi_epi64((__m256i)ab.first, (__m256i)cd.first));
    _mm256_storeu2_m128i(quads + 6, quads + 2,
                         _mm256_unpacklo_epi64((__m256i)ab.second, (__m256i)cd.second));
    _mm256_storeu2_m128i(quads + 7, quads + 3,
                         _mm256_unpackhi_epi64((__m256i)ab.second, (__m256i)cd.second));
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
