#include "core/dtypes/encode.h"

#include "core/engine.h"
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

SB_INLINE vu32 float8_code(vu32 bits, int fraction_bits, int exponent_bias) {
    return v_small_float_code((vf32)(bits & 0x7FFFFFFF), fraction_bits, exponent_bias) |
           (bits >> 24 & 0x80);
}

void SB_HERE(sb_store_floats)(const sb_dtype *dtype, const float *values, size_t count, void *out) {
    int fraction_bits = dtype->fraction_bits;
    int bias = dtype->exponent_bias;
    if (dtype->id == SB_FLOAT32) {
        memmove(out, values, count * sizeof *values);
    } else if (dtype->id == SB_FLOAT16) {
        STORE_ALL(values, count, out, 2, v_store_f16(to, v_load_f32(from)));
    } else if (dtype->id == SB_BFLOAT16) {
        STORE_ALL(values, count, out, 2, v_store_low16(to, bfloat16_code(v_load_u32(from))));
    } else {
        STORE_ALL(values, count, out, 1,
                  v_store_low8(to, float8_code(v_load_u32(from), fraction_bits, bias)));
    }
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
        STORE_ALL(offsets, count, out, 1, v_store_low8(to, (v_load_u32(from) + low) & 0xFF));
    }
}
