#include "core/engines/mindspore/initializers.h"
#include "core/isa/vector.h"

void SB_HERE(sb_mindspore_spread)(double low, double span, const uint32_t *words, size_t count,
                                  float *out) {
    /* The last place of this power of two is 2^-32. */
    const vf64 carrier = v_splat_f64(0x1p20);
    for (size_t i = 0; i < count; i += SB_LANES_64) {
        vf64 unit = (vf64)(v_load_u32_as_u64(words + i) | (vu64)carrier) - carrier;
        v_store_f64_as_f32(out + i, span * unit + low);
    }
}
