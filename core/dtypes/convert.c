#include "core/dtypes/convert.h"

#include "core/dtypes/encode.h"

#include <math.h>
#include <string.h>

/* Rounding to the odd neighbour keeps, in the last bit, the fact that something was dropped. A
 * second rounding to a much narrower type then gives what a single one would. */
static float rounded_to_odd(double value) {
    float nearest = (float)value;
    uint32_t bits;
    memcpy(&bits, &nearest, sizeof bits);
    if (nearest != value && !isnan(value)) {
        bits = (bits - (fabsf(nearest) > fabs(value))) | 1;
    }
    memcpy(&nearest, &bits, sizeof bits);
    return nearest;
}

/* The same for an element of any type, which may have more digits than a double. */
static float element_rounded_to_odd(const sb_dtype *from, const void *values, size_t index) {
    if (!sb_dtype_is_integer(from)) {
        return rounded_to_odd(sb_dtype_real(from, values, index));
    }
    sb_int128 value = sb_dtype_integer(from, values, index);
    uint64_t magnitude = (uint64_t)(value < 0 ? -value : value),
             dropped = magnitude >> 53 ? 0x7FF : 0;
    magnitude = (magnitude | ((magnitude & dropped) + dropped)) & ~dropped;
    return rounded_to_odd(value < 0 ? -(double)magnitude : (double)magnitude);
}

static void to_float32(const sb_dtype *from, const void *values, size_t count, float *out) {
    if (from->id == SB_INT32) {
#pragma omp simd
        for (size_t i = 0; i < count; i++) {
            out[i] = (float)((const int32_t *)values)[i];
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        /* A double between them would round the widest integers twice. */
        out[i] = from->id == SB_INT64    ? (float)((const int64_t *)values)[i]
                 : from->id == SB_UINT64 ? (float)((const uint64_t *)values)[i]
                                         : (float)sb_dtype_real(from, values, i);
    }
}

static void to_float(sb_conversion conversion, const void *values, size_t count, void *out) {
    const sb_dtype *from = conversion.from, *to = conversion.to;
    _Alignas(64) float narrow[SB_TILE];
    if (from->id == SB_FLOAT32) {
        SB_KERNEL(sb_store_floats)(to, values, count, out);
    } else if (conversion.rounds_once && to->bits < 32 && from->bits >= 32) {
        for (size_t i = 0; i < count; i++) {
            narrow[i] = element_rounded_to_odd(from, values, i);
        }
        SB_KERNEL(sb_store_floats)(to, narrow, count, out);
    } else if (from->id == SB_FLOAT64) {
        SB_KERNEL(sb_store_doubles)(to, values, count, out);
    } else if (to->id == SB_FLOAT64) {
        for (size_t i = 0; i < count; i++) {
            ((double *)out)[i] = sb_dtype_real(from, values, i);
        }
    } else {
        to_float32(from, values, count, narrow);
        SB_KERNEL(sb_store_floats)(to, narrow, count, out);
    }
}

static uint64_t integer_at(const sb_dtype *from, const void *values, size_t index) {
    if (!sb_dtype_is_integer(from)) {
        return (uint64_t)(sb_int128)sb_dtype_real(from, values, index);
    }
    return from->size == 8 ? ((const uint64_t *)values)[index]
                           : (uint64_t)sb_dtype_integer(from, values, index);
}

static void to_integer(const sb_dtype *from, const sb_dtype *to, const void *values, size_t count,
                       void *out) {
    if (to->size == 8) {
        for (size_t i = 0; i < count; i++) {
            ((uint64_t *)out)[i] = integer_at(from, values, i);
        }
        return;
    }
    _Alignas(64) uint32_t narrow[SB_TILE];
    bool fits_as_it_is = sb_dtype_is_integer(from) && from->size == 4;
    for (size_t i = 0; !fits_as_it_is && i < count; i++) {
        narrow[i] = (uint32_t)integer_at(from, values, i);
    }
    SB_KERNEL(sb_store_integers)(to, 0, fits_as_it_is ? values : narrow, count, out);
}

static void to_bool(const sb_dtype *from, const void *values, size_t count, uint8_t *out) {
    const sb_dtype *part = sb_dtype_part(from);
    for (size_t i = 0; i < count; i++) {
        out[i] = part == from ? sb_dtype_real(from, values, i) != 0
                              : sb_dtype_real(part, values, 2 * i) != 0 ||
                                    sb_dtype_real(part, values, 2 * i + 1) != 0;
    }
}

static void to_complex(const sb_dtype *from, const sb_dtype *to, const void *values, size_t count,
                       char *out) {
    sb_conversion of_parts = {sb_dtype_part(from), sb_dtype_part(to), false};
    if (from->kind == SB_KIND_COMPLEX) {
        to_float(of_parts, values, 2 * count, out);
        return;
    }
    _Alignas(64) char reals[SB_TILE * sizeof(double)];
    to_float(of_parts, values, count, reals);
    memset(out, 0, count * to->size);
    for (size_t i = 0; i < count; i++) {
        memcpy(out + i * to->size, reals + i * of_parts.to->size, of_parts.to->size);
    }
}

void sb_convert(sb_conversion conversion, const void *values, size_t count, void *out) {
    switch (conversion.to->kind) {
    case SB_KIND_FLOAT:
        to_float(conversion, values, count, out);
        break;
    case SB_KIND_SIGNED:
    case SB_KIND_UNSIGNED:
        to_integer(conversion.from, conversion.to, values, count, out);
        break;
    case SB_KIND_BOOL:
        to_bool(conversion.from, values, count, out);
        break;
    case SB_KIND_COMPLEX:
        to_complex(conversion.from, conversion.to, values, count, out);
        break;
    }
}
