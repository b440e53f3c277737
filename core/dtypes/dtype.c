#include "core/dtypes/dtype.h"

#include "core/spelling.h"

#include <math.h>
#include <string.h>

const sb_dtype sb_dtypes[SB_DTYPE_COUNT] = {
#define SB_DTYPE(id, name, kind, ...) {SB_##id, SB_KIND_##kind, name, __VA_ARGS__},
#include "core/dtypes/dtypes.def"
#undef SB_DTYPE
};

const sb_dtype *sb_dtype_find(const char *spelling, const char *field, sb_error *error) {
    for (const sb_dtype *dtype = sb_dtypes; dtype < sb_dtypes + SB_DTYPE_COUNT; dtype++) {
        if (sb_spelled_as(spelling, dtype->name) || sb_spelled_as(spelling, dtype->aliases)) {
            return dtype;
        }
    }
    sb_choices choices = {.given = spelling};
    for (size_t i = 0; i < SB_DTYPE_COUNT; i++) {
        sb_choices_add(&choices, sb_dtypes[i].name);
    }
    if (sb_spelled_as(spelling, "float int uint long f8 fp8 float8")) {
        sb_fail(error, field, "dtype \"%s\" is ambiguous. Allowed: %s", spelling, choices.all.text);
    } else {
        sb_fail_choice(error, field, "dtype", &choices);
    }
    return NULL;
}

sb_phrase sb_dtype_set_text(sb_dtype_set set) {
    sb_phrase list = {""};
    for (size_t i = 0; i < SB_DTYPE_COUNT; i++) {
        if (sb_dtype_in(&sb_dtypes[i], set)) {
            sb_phrase_list(&list, sb_dtypes[i].name);
        }
    }
    return list;
}

sb_int128 sb_dtype_min(const sb_dtype *dtype) {
    return dtype->kind == SB_KIND_SIGNED ? -sb_dtype_max(dtype) - 1 : 0;
}

sb_int128 sb_dtype_max(const sb_dtype *dtype) {
    if (dtype->kind == SB_KIND_BOOL) {
        return 1;
    }
    return ((sb_int128)1 << (8 * dtype->size - (dtype->kind == SB_KIND_SIGNED))) - 1;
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

static uint64_t element_bits(const sb_dtype *dtype, const void *array, size_t index) {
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

/* Placed in a double's fields, the code is the value but for the difference in exponent bias. */
static double decode_narrow(const sb_dtype *dtype, uint64_t bits) {
    uint64_t sign_bit = (uint64_t)1 << (8 * dtype->size - 1);
    uint64_t code = bits & (sign_bit - 1);
    double magnitude = double_of_bits(code << (52 - dtype->fraction_bits)) *
                       double_of_bits((uint64_t)(2046 - dtype->exponent_bias) << 52);
    if (magnitude > dtype->largest) {
        magnitude = code & ((1U << dtype->fraction_bits) - 1) ? NAN : INFINITY;
    }
    return bits & sign_bit ? -magnitude : magnitude;
}

double sb_dtype_real(const sb_dtype *dtype, const void *array, size_t index) {
    uint64_t bits = element_bits(dtype, array, index);
    if (dtype->id == SB_FLOAT32) {
        float value;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    if (dtype->kind == SB_KIND_FLOAT) {
        return dtype->id == SB_FLOAT64 ? double_of_bits(bits) : decode_narrow(dtype, bits);
    }
    return dtype->kind == SB_KIND_SIGNED ? (double)(int64_t)sb_dtype_whole(dtype, array, index)
                                         : (double)bits;
}

sb_int128 sb_dtype_whole(const sb_dtype *dtype, const void *array, size_t index) {
    uint64_t bits = element_bits(dtype, array, index);
    size_t unused = 64 - 8 * dtype->size;
    return dtype->kind == SB_KIND_SIGNED ? (sb_int128)((int64_t)(bits << unused) >> unused) : bits;
}
