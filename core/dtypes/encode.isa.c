#include "core/dtypes/encode.h"

#include "core/isa/vector.h"

/* Runs `store` over whole vectors of 32-bit inputs, then over a padded copy of the rest. */
#define STORE_ALL(inputs, count, out, out_size, store)                                             \
    do {                                                                                           \
        size_t whole = (count) / SB_LANES * SB_LANES;                                              \
        for (size_t i = 0; i < whole; i += SB_LANES) {                                             \
            const void *from = (inputs) + i;                                                       \
            char *to = (char *)(out) + i * (out_size);                                             \
            store;                                                                                 \
        }                                                                                          \
        if (whole < (count)) {                                                                     \
            uint32_t from[SB_LANES] = {0};                                                         \
            char to[SB_LANES * 8];                                                                 \
            memcpy(from, (inputs) + whole, ((count)-whole) * 4);                                   \
            store;                                                                                 \
            memcpy((char *)(out) + whole * (out_size), to, ((count)-whole) * (out_size));          \
        }                                                                                          \
    } while (0)

SB_INLINE vu32 bfloat16_code(vu32 bits) {
    vu32 rounded = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
    return v_select_u32((vi32)(bits & 0x7FFFFFFF) > 0x7F800000, bits >> 16 | 0x40, rounded);
}

/* What the float types of a byte or less differ in. */
typedef struct {
    int fraction_bits, exponent_bias, sign_shift;
    uint32_t overflow, nan; /* codes */
} small_float;

SB_INLINE vu32 small_float_code(vu32 bits, small_float type, bool has_negative_zero) {
    vu32 magnitude = bits & 0x7FFFFFFF;
    vu32 code = v_small_float_code((vf32)magnitude, type.fraction_bits, type.exponent_bias);
    code = v_select_u32((vi32)code > (int32_t)type.overflow, v_splat_u32(type.overflow), code);
    code = v_select_u32((vi32)magnitude > 0x7F800000, v_splat_u32(type.nan), code);
    vu32 sign = bits >> 31 << type.sign_shift;
    return code | (has_negative_zero ? sign : sign & (vu32)(code != 0));
}

SB_INLINE small_float small_float_of(const sb_dtype *dtype) {
    uint32_t sign_bit = (uint32_t)sb_dtype_sign_bit(dtype);
    uint32_t overflow = sb_dtype_has_infinity(dtype)
                            ? sign_bit - (1U << dtype->fraction_bits)
                            : sign_bit - 1 - (dtype->coding == SB_CODING_NO_INFINITY);
    return (small_float){dtype->fraction_bits, dtype->exponent_bias, dtype->bits - 1, overflow,
                         (uint32_t)sb_dtype_nan_code(dtype)};
}

#define ENCODER(name)                                                                              \
    static void name(const sb_dtype *dtype __attribute__((unused)), const float *values,           \
                     size_t count, void *out)

ENCODER(encode_DOUBLE) {
    size_t i = 0;
    for (; i + SB_LANES_64 <= count; i += SB_LANES_64) {
        v_store_f64((double *)out + i, v_load_f32_as_f64(values + i));
    }
    for (; i < count; i++) {
        ((double *)out)[i] = values[i];
    }
}

ENCODER(encode_SINGLE) {
    memmove(out, values, count * sizeof *values);
}

ENCODER(encode_HALF) {
    STORE_ALL(values, count, out, 2, v_store_f16(to, v_load_f32(from)));
}

ENCODER(encode_BRAIN) {
    STORE_ALL(values, count, out, 2, v_store_low16(to, bfloat16_code(v_load_u32(from))));
}

ENCODER(encode_SMALL_IEEE) {
    small_float type = small_float_of(dtype);
    STORE_ALL(values, count, out, 1,
              v_store_low8(to, small_float_code(v_load_u32(from), type, true)));
}
#define encode_NO_INFINITY encode_SMALL_IEEE
#define encode_ALL_FINITE encode_SMALL_IEEE

ENCODER(encode_ONE_ZERO) {
    small_float type = small_float_of(dtype);
    STORE_ALL(values, count, out, 1,
              v_store_low8(to, small_float_code(v_load_u32(from), type, false)));
}

/* The values are exact powers of two, whose code is float32's exponent field. */
ENCODER(encode_EXPONENT) {
    STORE_ALL(values, count, out, 1, v_store_low8(to, v_load_u32(from) >> 23 & 0xFF));
}

/* Integers come from sb_store_integers, and a complex number's parts are encoded as reals. */
#define encode_INTEGER NULL
#define encode_PAIR NULL

void SB_HERE(sb_store_floats)(const sb_dtype *dtype, const float *values, size_t count, void *out) {
    static void (*const encoders[])(const sb_dtype *, const float *, size_t, void *) = {
#define SB_DTYPE(id, name, kind, coding, ...) encode_##coding,
#include "core/dtypes/dtypes.def"
#undef SB_DTYPE
    };
    encoders[dtype->id](dtype, values, count, out);
}

void SB_HERE(sb_store_doubles)(const sb_dtype *dtype, const double *values, size_t count,
                               void *out) {
    if (dtype->id == SB_FLOAT64) {
        memmove(out, values, count * sizeof *values);
        return;
    }
    SB_ALIGNED float tile[SB_TILE];
    float *narrow = dtype->id == SB_FLOAT32 ? out : tile;
    size_t i = 0;
    for (; i + SB_LANES_64 <= count; i += SB_LANES_64) {
        v_store_f64_as_f32(narrow + i, v_load_f64(values + i));
    }
    for (; i < count; i++) {
        narrow[i] = (float)values[i];
    }
    if (narrow == tile) {
        SB_HERE(sb_store_floats)(dtype, tile, count, out);
    }
}

SB_INLINE void store_widened(char *to, const uint32_t *from, uint64_t base) {
    v_store_u64(to, v_load_u32_as_u64(from) + base);
    v_store_u64(to + SB_VECTOR_BYTES, v_load_u32_as_u64(from + SB_LANES_64) + base);
}

void SB_HERE(sb_store_integers)(const sb_dtype *dtype, uint64_t base, const uint32_t *offsets,
                                size_t count, void *out) {
    uint32_t low = (uint32_t)base;
    if (dtype->size == 8) {
        STORE_ALL(offsets, count, out, 8, store_widened(to, from, base));
    } else if (dtype->size == 4) {
        STORE_ALL(offsets, count, out, 4, v_store_u32(to, v_load_u32(from) + low));
    } else if (dtype->size == 2) {
        STORE_ALL(offsets, count, out, 2, v_store_low16(to, (v_load_u32(from) + low) & 0xFFFF));
    } else {
        uint32_t mask = (1U << dtype->bits) - 1;
        STORE_ALL(offsets, count, out, 1, v_store_low8(to, (v_load_u32(from) + low) & mask));
    }
}

SB_INLINE vu32 paired_nibbles(vu32 bytes) {
    return (bytes | bytes >> 4) & 0x00FF00FF;
}

void SB_HERE(sb_pack_nibbles)(const uint8_t *nibbles, size_t count, uint8_t *out) {
    size_t i = 0;
    for (; i + SB_VECTOR_BYTES <= count; i += SB_VECTOR_BYTES) {
        vu32 pairs = paired_nibbles(v_load_u32(nibbles + i));
        v_store_low16(out + i / 2, (pairs | pairs >> 8) & 0xFFFF);
    }
    for (; i < count; i += 2) {
        out[i / 2] = (uint8_t)(nibbles[i] | (i + 1 < count ? nibbles[i + 1] << 4 : 0));
    }
}
