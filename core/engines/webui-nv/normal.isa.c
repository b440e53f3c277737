/* Box-Muller's sine half, in float64 and rounded once to float32. That rounding hides the last bits
 * of the logarithm and the sine, so seedbed's own serve here, and no host differs from another. */
#include "core/engines/webui-nv/normal.h"
#include "core/math/elementary.h"

/* 2 pi / 2^32, as a float32. */
#define RADIANS_PER_WORD 0x1.921fb6p-30
/* Adding this rounds to an integer, and leaves that in the low bits. */
#define ROUNDER 0x1.8p52
#define STRIDE ((size_t)SB_ABREAST * SB_LANES_64)

/* x from 0 to 7 becomes its sine. Taking pi / 2 off in two parts keeps the small values near pi
 * accurate. */
SB_INLINE void sines(vf64 *x) {
    vf64 rounded[SB_ABREAST], cosines[SB_ABREAST];
    EACH(k) rounded[k] = x[k] * 0x1.45f306dc9c883p-1 + ROUNDER;
    EACH(k) {
        vf64 quarters = rounded[k] - ROUNDER;
        x[k] = v_fma_f64(quarters, v_splat_f64(-0x1.921fb54442d18p+0), x[k]);
        x[k] = v_fma_f64(quarters, v_splat_f64(-0x1.1a62633145c07p-54), x[k]);
    }
    stream_sines_f64(SB_ABREAST, x, cosines);
    EACH(k) {
        vu64 quarters = (vu64)rounded[k];
        vf64 size = v_select_f64((vi64)(0 - (quarters & 1)), cosines[k], x[k]);
        x[k] = (vf64)((vu64)size ^ (quarters & 2) << 62);
    }
}

SB_INLINE vf64 load_words(const uint32_t *words) {
    return small_u64_to_f64(v_load_u32_as_u64(words));
}

/* The divider takes the logarithms' quotients and the square roots, so each has a pass of its own,
 * beside other work. */
void SB_HERE(sb_webui_normal)(const sb_thread_words *block, size_t count, float *out) {
    SB_ALIGNED double logs[SB_THREAD_BATCH];
    vf64 x[SB_ABREAST], radii[SB_ABREAST];
    for (size_t i = 0; i < count; i += STRIDE) {
        EACH(k) x[k] = load_words(block->words[0] + i + k * SB_LANES_64) * 0x1p-32 + 0x1p-33;
        stream_logs_f64(SB_ABREAST, x);
        EACH(k) v_store_f64(logs + i + k * SB_LANES_64, x[k]);
    }
    for (size_t i = 0; i < count; i += STRIDE) {
        EACH(k) x[k] = load_words(block->words[1] + i + k * SB_LANES_64);
        EACH(k) x[k] = x[k] * RADIANS_PER_WORD + RADIANS_PER_WORD / 2;
        EACH(k) radii[k] = v_sqrt_f64(-2 * v_load_f64(logs + i + k * SB_LANES_64));
        sines(x);
        EACH(k) v_store_f64_as_f32(out + i + k * SB_LANES_64, radii[k] * x[k]);
    }
}
