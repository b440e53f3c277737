#include "core/dtypes/named.h"

#include "core/base/spelling.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BITS_PREFIX "bits:"

static uint64_t integer_code(const sb_dtype *dtype, sb_int128 value) {
    return (uint64_t)value & sb_dtype_code_mask(dtype);
}

/* Whether a float type holds a value of that sign and size, given that its digits fit. */
static bool holds(const sb_dtype *dtype, double value) {
    if (dtype->coding == SB_CODING_EXPONENT) {
        return value > 0 && isfinite(value);
    }
    bool negative_zero = value == 0 && signbit(value);
    return isinf(value) ? sb_dtype_has_infinity(dtype)
                        : !negative_zero || dtype->coding != SB_CODING_ONE_ZERO;
}

/* float8_e8m0fnu has no subnormals: its exponent field of 0 is an ordinary power of two. */
static double min_normal(const sb_dtype *dtype) {
    return ldexp(1, (dtype->coding != SB_CODING_EXPONENT) - dtype->exponent_bias);
}

/* Returns 0, which no name stands for, if the type has no such magnitude. */
static double float_magnitude(const sb_dtype *dtype, const char *name) {
    return sb_spelled_as(name, "inf infinity") ? INFINITY
           : sb_spelled_as(name, "max")        ? dtype->largest
           : sb_spelled_as(name, "min_normal") ? min_normal(dtype)
           : sb_spelled_as(name, "eps")        ? sb_dtype_spacing(dtype, 1)
           : sb_spelled_as(name, "min_subnormal") && dtype->fraction_bits
               ? sb_dtype_spacing(dtype, 0)
               : 0;
}

static bool float_code(const sb_dtype *dtype, const char *name, bool negative, uint64_t *code) {
    if (sb_spelled_as(name, "nan")) {
        *code = sb_dtype_nan_code(dtype);
        bool exists = *code;
        *code |= negative ? sb_dtype_sign_bit(dtype) : 0;
        return exists;
    }
    double value = copysign(float_magnitude(dtype, name), negative ? -1 : 1);
    if (value == 0 || !holds(dtype, value)) {
        return false;
    }
    *code = sb_dtype_code_of(dtype, value);
    return true;
}

static bool bits_code(const sb_dtype *dtype, const char *digits, const char *field, uint64_t *code,
                      sb_error *error) {
    char *end;
    errno = 0;
    *code = strtoull(digits, &end, 16);
    uint64_t most = sb_dtype_code_mask(dtype);
    bool is_hex = digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X') && !*end;
    return (is_hex && !errno && *code <= most) ||
           sb_fail(error, field,
                   "a bit pattern of %s lies from bits:0x0 to bits:0x%llx; got bits:%.80s",
                   dtype->name, (unsigned long long)most, digits);
}

bool sb_named_code(const sb_dtype *dtype, const char *name, const char *field, uint64_t *code,
                   sb_error *error) {
    if (sb_starts_with(name, BITS_PREFIX)) {
        return bits_code(dtype, name + strlen(BITS_PREFIX), field, code, error);
    }
    bool negative = *name == '-';
    const char *bare = name + (negative || *name == '+');
    if (!sb_spelled_as(bare, "nan inf infinity max min_normal min_subnormal eps")) {
        return sb_fail(error, field,
                       "\"%.80s\" is neither a number nor a named value. Allowed: nan, inf, -inf, "
                       "max, -max, min_normal, min_subnormal, eps, bits:0x...",
                       name);
    }
    if (dtype->kind == SB_KIND_FLOAT && float_code(dtype, bare, negative, code)) {
        return true;
    }
    if (sb_dtype_is_integer(dtype) && sb_spelled_as(bare, "max") &&
        (!negative || dtype->kind == SB_KIND_SIGNED)) {
        *code = integer_code(dtype, negative ? -sb_dtype_max(dtype) : sb_dtype_max(dtype));
        return true;
    }
    return sb_fail(error, field, "%s has no %.80s", dtype->name, name);
}

static size_t add_once(uint64_t *codes, size_t count, uint64_t code) {
    for (size_t i = 0; i < count; i++) {
        if (codes[i] == code) {
            return count;
        }
    }
    codes[count] = code;
    return count + 1;
}

size_t sb_special_codes(const sb_dtype *dtype, uint64_t codes[SB_MAX_SPECIALS]) {
    size_t count = 0;
    if (sb_dtype_is_integer(dtype)) {
        sb_int128 least = sb_dtype_min(dtype);
        const sb_int128 values[] = {0, 1, least ? -1 : 0, least, least + 1, sb_dtype_max(dtype)};
        for (size_t i = 0; i < SB_COUNT_OF(values); i++) {
            count = add_once(codes, count, integer_code(dtype, values[i]));
        }
        return count;
    }
    if (sb_dtype_nan_code(dtype)) {
        codes[count++] = sb_dtype_nan_code(dtype);
    }
    const double magnitudes[] = {
        0, INFINITY, dtype->largest, min_normal(dtype), float_magnitude(dtype, "min_subnormal"), 1};
    for (size_t i = 0; i < 2 * SB_COUNT_OF(magnitudes); i++) {
        double value = i % 2 ? -magnitudes[i / 2] : magnitudes[i / 2];
        if (holds(dtype, value)) {
            count = add_once(codes, count, sb_dtype_code_of(dtype, value));
        }
    }
    return count;
}
