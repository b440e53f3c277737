#include "core/distributions/unit_doubles.h"

#include "core/isa/vector.h"

/* high * step + low * 2^-53, exactly. Each integer becomes the fraction of a power of two, since
 * AVX2 has no instruction to convert it. */
SB_INLINE vf64 join(vu64 high, double step, vu64 low) {
    vf64 above = (vf64)(high | (vu64)v_splat_f64(0x1p52 * step));
    return above - (0x1p52 * step + 0.5) + (vf64)(low | (vu64)v_splat_f64(0.5));
}

SB_INLINE vf64 units(sb_unit_bits bits, vu64 pair) {
    if (bits == SB_LOW_21_THEN_32) {
        return join(pair & 0x1FFFFF, 0x1p-21, pair >> 32);
    }
    if (bits == SB_TOP_27_THEN_26) {
        return join((pair & 0xFFFFFFFF) >> 5, 0x1p-27, pair >> 38);
    }
    return join(pair >> 32, 0x1p-32, (pair & 0xFFFFFFFF) >> 11);
}

SB_INLINE void convert(sb_unit_bits bits, size_t count, double *values) {
    size_t i = 0;
#pragma GCC unroll 2
    for (; i + SB_LANES_64 <= count; i += SB_LANES_64) {
        v_store_f64(values + i, units(bits, v_load_u64(values + i)));
    }
    for (; i < count; i++) {
        uint64_t pair;
        memcpy(&pair, values + i, sizeof pair);
        values[i] = units(bits, v_splat_u64(pair))[0];
    }
}

/* Each way has a loop of its own, with no branch in it. */
void SB_HERE(sb_unit_doubles)(sb_unit_bits bits, size_t count, void *tile) {
    if (bits == SB_LOW_21_THEN_32) {
        convert(SB_LOW_21_THEN_32, count, tile);
    } else if (bits == SB_TOP_27_THEN_26) {
        convert(SB_TOP_27_THEN_26, count, tile);
    } else {
        convert(SB_TOP_53_OF_64, count, tile);
    }
}
