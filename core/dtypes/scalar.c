/* One element at a time: ranges, rounding, and the way between codes and values. */
#include "core/dtypes/dtype.h"

#include <math.h>
#include <string.h>

sb_int128 sb_dtype_min(const sb_dtype *dtype) {
    if (dtype->kind == SB_KIND_FLOAT) {
        return sb_dtype_sign_bit(dtype) ? -sb_dtype_max(dtype) : 1;
    }
    return dtype->kind == SB_KIND_SIGNED ? -sb_dtype_max(dtype) - 1 : 0;
}

sb_int128 sb_dtype_max(const sb_dtype *dtype) {
    if (dtype->kind == SB_KIND_FLOAT) {
        return (sb_int128)2 << dtype->fraction_bits;
    }
    if (dtype->kind == SB_KIND_BOOL) {
        return 1;
    }
    return ((sb_int128)1 << (dtype->bits - (dtype->kind == SB_KIND_SIGNED))) - 1;
}

double sb_dtype_lowest(const sb_dtype *dtype) {
    return sb_dtype_sign_bit(dtype) ? -dtype->largest : ldexp(1, -dtype->exponent_bias);
}

/* Of the libm functions here, each has one exact answer, so no C library can differ. */
double sb_dtype_spacing(const sb_dtype *dtype, double value) {
    int lowest = 1 - dtype->exponent_bias;
    int exponent = value == 0 ? lowest : ilogb(value);
    return ldexp(1, SB_MAX(exponent, lowest) - dtype->fraction_bits);
}

double sb_dtype_round(const sb_dtype *dtype, double value) {
    if (dtype->id == SB_FLOAT64) {
        return value;
    }
    value = (float)value;
    if (dtype->id == SB_FLOAT32 || !isfinite(value)) {
        return value;
    }
    double spacing = sb_dtype_spacing(dtype, value);
    value = rint(value / spacing) * spacing;
    return fabs(value) > dtype->largest ? copysign(INFINITY, value) : value;
}

uint64_t sb_dtype_code(const sb_dtype *dtype, const void *array, size_t index) {
    const char *element = (const char *)array + index * dtype->size;
    uint64_t bits = 0;
    switch (dtype->size) { /* A constant size makes each copy one load. */
    case 8:
        memcpy(&bits, element, 8);
        return bits;
    case 4:
        memcpy(&bits, element, 4);
        return bits;
    case 2:
        memcpy(&bits, element, 2);
        return bits;
    default:
        return (unsigned char)*element;
    }
}

static double double_of_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

uint64_t sb_dtype_nan_code(const sb_dtype *dtype) {
    uint64_t sign_bit = sb_dtype_sign_bit(dtype);
    if (sb_dtype_has_infinity(dtype)) {
        return sign_bit - ((uint64_t)1 << (dtype->fraction_bits - 1));
    }
    return dtype->coding == SB_CODING_NO_INFINITY ? sign_bit - 1
           : dtype->coding == SB_CODING_EXPONENT  ? 0xFF
           : dtype->coding == SB_CODING_ONE_ZERO  ? sign_bit
                                                  : 0;
}

uint64_t sb_dtype_code_of(const sb_dtype *dtype, double value) {
    double magnitude = SB_MIN(fabs(value), dtype->largest);
    if (dtype->coding == SB_CODING_EXPONENT) {
        return (uint64_t)ilogb(magnitude) + (uint64_t)dtype->exponent_bias;
    }
    double spacing = sb_dtype_spacing(dtype, magnitude);
    uint64_t binade = (uint64_t)(ilogb(spacing) - ilogb(sb_dtype_spacing(dtype, 0)));
    /* The leading 1 of a normal value carries into the exponent, and infinity follows the largest.
     */
    uint64_t code =
        (binade << dtype->fraction_bits) + (uint64_t)(magnitude / spacing) + !!isinf(value);
    bool negative = signbit(value) && (code || dtype->coding != SB_CODING_ONE_ZERO);
    return negative ? code | sb_dtype_sign_bit(dtype) : code;
}

/* Placed in a double's fields, the code is the value but for the difference in exponent bias. */
static double decode_narrow(const sb_dtype *dtype, uint64_t bits) {
    if (dtype->coding == SB_CODING_EXPONENT) {
        return bits == 0xFF ? NAN
                            : double_of_bits((bits + 1023 - (uint64_t)dtype->exponent_bias) << 52);
    }
    uint64_t sign_bit = sb_dtype_sign_bit(dtype);
    if (dtype->coding == SB_CODING_ONE_ZERO && bits == sign_bit) {
        return NAN;
    }
    uint64_t code = bits & (sign_bit - 1);
    double magnitude = double_of_bits(code << (52 - dtype->fraction_bits)) *
                       double_of_bits((uint64_t)(2046 - dtype->exponent_bias) << 52);
    if (magnitude > dtype->largest) {
        magnitude = code & ((1U << dtype->fraction_bits) - 1) ? NAN : INFINITY;
    }
    return bits & sign_bit ? -magnitude : magnitude;
}

double sb_dtype_real(const sb_dtype *dtype, const void *array, size_t index) {
    uint64_t bits = sb_dtype_code(dtype, array, index);
    if (dtype->id == SB_FLOAT32) {
        float value;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    if (dtype->kind == SB_KIND_FLOAT) {
        return dtype->id == SB_FLOAT64 ? double_of_bits(bits) : decode_narrow(dtype, bits);
    }
    return dtype->kind == SB_KIND_SIGNED ? (double)(int64_t)sb_dtype_integer(dtype, array, index)
                                         : (double)bits;
}

sb_int128 sb_dtype_integer(const sb_dtype *dtype, const void *array, size_t index) {
    uint64_t bits = sb_dtype_code(dtype, array, index);
    int unused = 64 - dtype->bits;
    return dtype->kind == SB_KIND_SIGNED ? (sb_int128)((int64_t)(bits << unused) >> unused) : bits;
}
