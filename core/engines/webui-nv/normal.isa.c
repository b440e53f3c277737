/* Box-Muller's sine half, in float64 and rounded once to float32. That rounding hides the last bits
 * of the logarithm and the sine, so seedbed's own serve here, and no host differs from another. */
#include "core/engines/webui-nv/normal.h"
#include "core/math/elementary.h"

/* 2 pi / 2^32, as a float32. */
#define RADIANS_PER_WORD 0x1.921fb6p-30
/* Adding this rounds to an integer, and leaves that in the low bits. */
#define ROUNDER 0x1.8p52

/* For 0 <= x <= 7. Taking pi / 2 off in two parts keeps the small values near pi accurate. */
SB_INLINE vf64 sine(vf64 x) {
    vf64 rounded = x * 0x1.45f306dc9c883p-1 + ROUNDER, quarters = rounded - ROUNDER;
    vf64 rest = v_fma_f64(quarters, v_splat_f64(-0x1.921fb54442d18p+0), x);
    rest = v_fma_f64(quarters, v_splat_f64(-0x1.1a62633145c07p-54), rest);
    vf64 size =
        v_select_f64((vi64) - ((vu64)rounded & 1), stream_cos_f64(rest), stream_sin_f64(rest));
    return (vf64)((vu64)size ^ ((vu64)rounded & 2) << 62);
}

void SB_HERE(sb_webui_normal)(const sb_thread_words *block, size_t count, float *out) {
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        vf64 first = small_u64_to_f64(v_load_u32_as_u64(block->words[0] + i));
        vf64 second = small_u64_to_f64(v_load_u32_as_u64(block->words[1] + i));
        vf64 radius = v_sqrt_f64(-2 * stream_log_f64(first * 0x1p-32 + 0x1p-33));
        v_store_f64_as_f32(out + i,
                           radius * sine(second * RADIANS_PER_WORD + RADIANS_PER_WORD / 2));
    }
}
