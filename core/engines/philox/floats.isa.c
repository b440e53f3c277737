/* floats: randint over the ordinals that number a float type's values in order. Ordinal k >= 0 is
 * code k. Below 0 it is the sign bit with code ~k, or with code -k in a type that has no -0. */
#include "core/dtypes/encode.h"
#include "core/engines/philox/philox.h"
#include "core/isa/vector.h"

#define SIGN_PLANE 3

static void fill_float64(const sb_draw *draw, const sb_quads *quads, const uint32_t *signs,
                         uint64_t *out) {
    const uint64_t sign_bit = (uint64_t)1 << 63;
    const sb_range *ordinals = SB_PARAMS(const sb_range, draw);
    sb_philox_integers(draw, *ordinals, &sb_dtypes[SB_INT64], quads, out);
    for (size_t i = 0; i < 4 * quads->count; i += SB_LANES_64) {
        vu64 ordinal = v_load_u64(out + i);
        vu64 code = ordinal ^ (-(ordinal >> 63) & ~sign_bit);
        v_store_u64(out + i, signs ? code ^ (v_load_u32_as_u64(signs + i) >> 31 << 63) : code);
    }
}

void SB_HERE(sb_floats)(const sb_draw *draw, const sb_quads *quads, void *out) {
    SB_ALIGNED uint32_t codes[SB_TILE], sign_words[SB_TILE];
    const uint32_t *signs = draw->integer[SB_SIGNED] ? sign_words : NULL;
    if (signs) {
        sb_plane_words(draw, SIGN_PLANE, quads, sign_words);
    }
    const sb_dtype *dtype = draw->dtype;
    if (dtype->size == 8) {
        fill_float64(draw, quads, signs, out);
        return;
    }
    uint32_t sign_bit = (uint32_t)sb_dtype_sign_bit(dtype);
    uint32_t one_zero = dtype->coding == SB_CODING_ONE_ZERO;
    size_t count = 4 * quads->count;
    sb_philox_integers(draw, *SB_PARAMS(const sb_range, draw), &sb_dtypes[SB_INT32], quads, codes);
    for (size_t i = 0; i < count; i += SB_LANES) {
        vi32 ordinal = v_load_i32(codes + i);
        vu32 negative = (vu32)(ordinal >> 31);
        vu32 magnitude = ((vu32)ordinal ^ negative) + (negative & one_zero);
        negative ^= signs ? (vu32)(v_load_i32(signs + i) >> 31) : v_splat_u32(0);
        negative &= one_zero ? (vu32)(magnitude != 0) : negative;
        v_store_u32(codes + i, magnitude | (negative & sign_bit));
    }
    SB_HERE(sb_store_integers)(dtype, 0, codes, count, out);
}
