#include "core/distributions/unit_doubles.h"

#include "core/isa/vector.h"

/* Exact below 2^52, and AVX2 has no instruction for it. */
SB_INLINE vf64 to_doubles(vu64 whole) {
    return (vf64)(whole | 0x4330000000000000) - 0x1p52;
}

SB_INLINE vf64 units(sb_unit_bits bits, vu64 pair) {
    vu64 first = pair & 0xFFFFFFFF, second = pair >> 32;
    if (bits == SB_LOW_21_THEN_32) {
        return to_doubles(first & 0x1FFFFF) * 0x1p-21 + to_doubles(second) * 0x1p-53;
    }
    if (bits == SB_TOP_27_THEN_26) {
        return to_doubles(first >> 5) * 0x1p-27 + to_doubles(second >> 6) * 0x1p-53;
    }
    return to_doubles(second) * 0x1p-32 + to_doubles(first >> 11) * 0x1p-53;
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
