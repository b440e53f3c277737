/* SHA-256's blocks by the CPU's own instructions, which are several times as fast as C. */
#ifndef SB_ISA_SHA256_BLOCKS_H
#define SB_ISA_SHA256_BLOCKS_H

#include "core/platform/cpu.h"

#include <stddef.h>
#include <stdint.h>

#if defined(__x86_64__)
#include <immintrin.h>

/* The instructions hold the state as FEBA and HGDC, from the lowest lane up. */
__attribute__((target("sha,sse4.1"))) static inline void
sb_sha256_blocks(uint32_t state[8], const uint8_t *blocks, size_t count, const uint32_t *k) {
    const __m128i swap = _mm_set_epi64x(0x0C0D0E0F08090A0B, 0x0405060700010203);
    __m128i abcd = _mm_loadu_si128((const void *)state);
    __m128i efgh = _mm_loadu_si128((const void *)(state + 4));
    __m128i x = _mm_shuffle_epi32(_mm_unpacklo_epi64(abcd, efgh), 0x1B);
    __m128i y = _mm_shuffle_epi32(_mm_unpackhi_epi64(abcd, efgh), 0x1B);
    for (; count--; blocks += 64) {
        __m128i w[4], old_x = x, old_y = y;
#pragma GCC unroll 16
        for (size_t i = 0; i < 16; i++) {
            if (i < 4) {
                w[i] = _mm_shuffle_epi8(_mm_loadu_si128((const void *)(blocks + 16 * i)), swap);
            } else {
                __m128i part = _mm_add_epi32(_mm_sha256msg1_epu32(w[i % 4], w[(i + 1) % 4]),
                                             _mm_alignr_epi8(w[(i + 3) % 4], w[(i + 2) % 4], 4));
                w[i % 4] = _mm_sha256msg2_epu32(part, w[(i + 3) % 4]);
            }
            __m128i sum = _mm_add_epi32(w[i % 4], _mm_loadu_si128((const void *)(k + 4 * i)));
            y = _mm_sha256rnds2_epu32(y, x, sum);
            x = _mm_sha256rnds2_epu32(x, y, _mm_unpackhi_epi64(sum, sum));
        }
        x = _mm_add_epi32(x, old_x), y = _mm_add_epi32(y, old_y);
    }
    x = _mm_shuffle_epi32(x, 0x1B), y = _mm_shuffle_epi32(y, 0x1B);
    _mm_storeu_si128((void *)state, _mm_unpacklo_epi64(x, y));
    _mm_storeu_si128((void *)(state + 4), _mm_unpackhi_epi64(x, y));
}
#elif defined(__aarch64__)
#include <arm_neon.h>

/* In assembly, since compilers disagree on how one function asks for these intrinsics. */
#define SB_SHA2(instruction) ".arch_extension sha2\n" instruction

static inline void sb_sha256_blocks(uint32_t state[8], const uint8_t *blocks, size_t count,
                                    const uint32_t *k) {
    uint32x4_t x = vld1q_u32(state), y = vld1q_u32(state + 4);
    for (; count--; blocks += 64) {
        uint32x4_t w[4], old_x = x, old_y = y;
#pragma GCC unroll 16
        for (size_t i = 0; i < 16; i++) {
            if (i < 4) {
                w[i] = vreinterpretq_u32_u8(vrev32q_u8(vld1q_u8(blocks + 16 * i)));
            } else {
                __asm__(SB_SHA2("sha256su0 %0.4s, %1.4s\nsha256su1 %0.4s, %2.4s, %3.4s")
                        : "+&w"(w[i % 4])
                        : "w"(w[(i + 1) % 4]), "w"(w[(i + 2) % 4]), "w"(w[(i + 3) % 4]));
            }
            uint32x4_t sum = w[i % 4] + vld1q_u32(k + 4 * i), last_x = x;
            __asm__(SB_SHA2("sha256h %q0, %q1, %2.4s\nsha256h2 %q1, %q3, %2.4s")
                    : "+&w"(x), "+&w"(y)
                    : "w"(sum), "w"(last_x));
        }
        x += old_x, y += old_y;
    }
    vst1q_u32(state, x);
    vst1q_u32(state + 4, y);
}
#endif

/* False if this CPU has no such instructions. `k` has the 64 round constants. */
static inline bool sb_sha256_in_hardware(uint32_t state[8], const uint8_t *blocks, size_t count,
                                         const uint32_t *k) {
#if defined(__x86_64__) || defined(__aarch64__)
    if (sb_cpu_has_sha256()) {
        sb_sha256_blocks(state, blocks, count, k);
        return true;
    }
#endif
    (void)state, (void)blocks, (void)count, (void)k;
    return false;
}

#endif
