#include "core/plan/attrs.h"

#include "core/base/spelling.h"
#include "core/dtypes/encode.h"
#include "core/dtypes/named.h"

#include <math.h>
#include <stdlib.h>

/* A number as a draw keeps it. */
typedef struct {
    double real;
    sb_int128 integer;
} reading;

static bool fail_number(sb_error *error, const sb_op_attr *attr, const sb_number *number,
                        const char *rule) {
    return sb_fail(error, sb_attr_field(attr->name).text, "%s must be %s; got %.80s", attr->name,
                   rule, number->name ? number->name : sb_real_text(number->value).text);
}

/* A lone number is a list of one. */
static size_t count_of(const sb_spec_attr *given) {
    return given->is_list ? given->count : 1;
}

static const sb_number *numbers_of(const sb_spec_attr *given) {
    return given->is_list ? given->list : &given->number;
}

static bool gives_elements(const sb_op_attr *attr) {
    return attr->kind == SB_ATTR_VALUE || attr->kind == SB_ATTR_VALUES;
}

static bool takes_names(const sb_op_attr *attr) {
    return attr->kind == SB_ATTR_NUMBER || gives_elements(attr);
}

static bool read_named(const sb_draw *draw, const sb_op_attr *attr, const sb_number *number,
                       reading *read, sb_error *error) {
    const char *name = number->name           ? number->name
                       : isnan(number->value) ? "nan"
                       : number->value > 0    ? "inf"
                                              : "-inf";
    uint64_t code;
    if (!sb_named_code(draw->dtype, name, sb_attr_field(attr->name).text, &code, error)) {
        return false;
    }
    bool as_code = !sb_dtype_is_integer(draw->dtype) || sb_attr_counts_codes(draw, attr);
    *read = (reading){sb_dtype_real(draw->dtype, &code, 0),
                      as_code ? code : sb_dtype_integer(draw->dtype, &code, 0)};
    return attr->kind != SB_ATTR_NUMBER || sb_attr_is_integer(draw, attr) || !isnan(read->real) ||
           fail_number(error, attr, number, "a number");
}

/* The types of a byte or less are meant to saturate. */
static bool check_in_range(const sb_dtype *dtype, const sb_op_attr *attr, double value,
                           sb_error *error) {
    const char *sign = value < 0 ? "-" : "";
    return dtype->bits < 16 || isfinite(sb_dtype_round(dtype, value)) ||
           sb_fail(error, sb_attr_field(attr->name).text,
                   "%s lies beyond the range of %s, which ends at %s; write %smax or %sinf, or "
                   "give a wider dtype",
                   sb_real_text(value).text, dtype->name,
                   sb_real_text(copysign(dtype->largest, value)).text, sign, sign);
}

/* A finite value becomes the nearest finite element. */
static bool round_to_element(const sb_dtype *dtype, const sb_op_attr *attr, const sb_number *number,
                             reading *read, sb_error *error) {
    double real =
        fabs(read->real) > dtype->largest ? copysign(dtype->largest, read->real) : read->real;
    uint64_t code = 0;
    SB_KERNEL(sb_store_doubles)(dtype, &real, 1, &code);
    read->integer = code;
    return dtype->coding != SB_CODING_EXPONENT || sb_dtype_real(dtype, &code, 0) == read->real ||
           fail_number(error, attr, number, "a power of two from 2^-127 to 2^127 in this dtype");
}

static bool read_number(const sb_draw *draw, const sb_op_attr *attr, const sb_number *number,
                        reading *read, sb_error *error) {
    if (takes_names(attr) && (number->name || !isfinite(number->value))) {
        return read_named(draw, attr, number, read, error);
    }
    if (attr->kind == SB_ATTR_FLAG &&
        (number->name || (number->value != 0 && number->value != 1))) {
        return fail_number(error, attr, number, "true or false");
    }
    if (number->name || isnan(number->value)) {
        return fail_number(error, attr, number, "a number");
    }
    bool is_element = gives_elements(attr);
    *read = (reading){number->offset ? number->value + (double)number->offset : number->value, 0};
    if (!sb_attr_is_integer(draw, attr)) {
        bool is_start = draw->op->id == SB_OP_IOTA && attr->slot == SB_START;
        return (!(is_element || is_start) ||
                check_in_range(draw->dtype, attr, read->real, error)) &&
               (!is_element || round_to_element(draw->dtype, attr, number, read, error));
    }
    if (fabs(number->value) > 0x1p65 || number->value != floor(number->value)) {
        bool for_dtype = takes_names(attr) && !sb_attr_counts_codes(draw, attr);
        return fail_number(error, attr, number,
                           for_dtype ? "a whole number within 64 bits, unless dtype is a float type"
                                     : "a whole number within 64 bits");
    }
    read->integer = (sb_int128)number->value + number->offset;
    read->real += 0.0; /* An integer has no -0. */
    return !is_element || sb_check_fits(draw->dtype, attr->name, read->integer, 0, error);
}

static bool take_list(sb_draw *draw, const sb_op_attr *attr, const sb_spec_attr *given,
                      sb_error *error) {
    bool is_values = attr->kind == SB_ATTR_VALUES;
    const sb_number *numbers = numbers_of(given);
    size_t count = count_of(given);
    if (!count || count > SB_LONGEST_LIST) {
        return sb_fail(error, sb_attr_field(attr->name).text,
                       "%s must have from 1 to %d entries; got %zu", attr->name, SB_LONGEST_LIST,
                       count);
    }
    void *list = malloc(SB_MAX(count, SB_MAX_SPECIALS) * sizeof(uint64_t));
    if (!list) {
        return sb_fail_no_memory(error);
    }
    if (is_values) {
        draw->values = list;
    } else {
        draw->weights = list;
    }
    if (is_values && count == 1 && numbers->name && sb_spelled_as(numbers->name, "special")) {
        draw->value_count = sb_special_codes(draw->dtype, list);
        return true;
    }
    *(is_values ? &draw->value_count : &draw->weight_count) = count;
    for (size_t i = 0; i < count; i++) {
        reading read = {0};
        if (!read_number(draw, attr, &numbers[i], &read, error)) {
            return false;
        }
        if (is_values) {
            draw->values[i] = (uint64_t)read.integer & sb_dtype_code_mask(draw->dtype);
        } else {
            draw->weights[i] = read.real;
        }
    }
    return true;
}

static bool take_attr(sb_draw *draw, const sb_op_attr *attr, const sb_spec_attr *given,
                      sb_error *error) {
    draw->given |= 1U << attr->slot;
    if (sb_attr_is_list(attr)) {
        return take_list(draw, attr, given, error);
    }
    if (given->is_list) {
        return sb_fail(error, sb_attr_field(attr->name).text, "%s must be one value, not a list",
                       attr->name);
    }
    reading read = {0};
    if (!read_number(draw, attr, &given->number, &read, error)) {
        return false;
    }
    draw->attr[attr->slot] = read.real;
    draw->integer[attr->slot] = read.integer;
    return true;
}

static bool take_default(sb_draw *draw, const sb_op_attr *attr, sb_error *error) {
    bool x_would_do = draw->op->traits & SB_X_GIVES_P;
    if (attr->presence == SB_REQUIRED && !(x_would_do && draw->x_dtype)) {
        return sb_fail(error, sb_attr_field(attr->name).text, "%s needs the attribute %s%s",
                       draw->op->name, attr->name, x_would_do ? ", or the input x" : "");
    }
    if (!isnan(attr->fallback)) {
        draw->attr[attr->slot] = attr->fallback;
        draw->integer[attr->slot] = (int64_t)attr->fallback;
    }
    return true;
}

/* The op's attribute, or NULL. As in NumPy, `a` is a population's size or the list of it. */
static const sb_op_attr *attr_named(const sb_op *op, const sb_spec_attr *given) {
    const sb_op_attr *attr = sb_op_attr_find(op, given->name);
    bool lists_population =
        attr && given->is_list && attr->slot == SB_N && (op->traits & SB_X_WEIGHS);
    return lists_population ? sb_op_attr_find(op, "values") : attr;
}

bool sb_attrs_have_reals(const sb_spec *spec, const sb_op *op) {
    for (size_t i = 0; i < spec->attr_count; i++) {
        const sb_spec_attr *given = &spec->attrs[i];
        const sb_op_attr *attr = attr_named(op, given);
        for (size_t k = 0; attr && attr->slot == SB_VALUES && k < count_of(given); k++) {
            const sb_number *number = &numbers_of(given)[k];
            if (number->name || isinf(number->value) || number->value != floor(number->value)) {
                return true;
            }
        }
    }
    return false;
}

bool sb_attrs_resolve(const sb_spec *spec, sb_draw *draw, sb_error *error) {
    const sb_op *op = draw->op;
    const sb_spec_attr *given[SB_SLOT_COUNT] = {NULL};
    sb_spec_attr preset = {.name = spec->op};
    if (op->id == SB_OP_CONSTANT && sb_op_preset(spec->op, &preset.number.value)) {
        given[SB_VALUE] = &preset;
    }
    for (size_t i = 0; i < spec->attr_count; i++) {
        const char *name = spec->attrs[i].name;
        const sb_op_attr *attr = attr_named(op, &spec->attrs[i]);
        if (!attr) {
            return sb_fail_unknown_attr(error, op, name);
        }
        if (given[attr->slot]) {
            return sb_fail(error, sb_attr_field(attr->name).text,
                           "%s is given twice, as \"%.80s\" and as \"%.80s\"", attr->name,
                           given[attr->slot]->name, name);
        }
        given[attr->slot] = &spec->attrs[i];
    }
    draw->attr[SB_STD] = 1;
    for (const sb_op_attr *attr = op->attrs; attr->name; attr++) {
        if (!(given[attr->slot] ? take_attr(draw, attr, given[attr->slot], error)
                                : take_default(draw, attr, error))) {
            return false;
        }
    }
    return true;
}

/* A round figure such as 1e12 is a size, and float32 keeps all of its six digits or fewer. */
static bool is_rounded_integer(const sb_number *number) {
    if (number->name || !(fabs(number->value) <= 0x1p64) || number->value != floor(number->value)) {
        return false;
    }
    sb_int128 integer = (sb_int128)number->value + number->offset, digits = integer;
    while (digits && digits % 10 == 0) {
        digits /= 10;
    }
    return (sb_int128)(float)number->value != integer && (digits > 999999 || digits < -999999);
}

bool sb_attrs_check_default_dtype(const sb_spec_attr *attrs, size_t count, const sb_draw *draw,
                                  sb_error *error) {
    for (size_t i = 0; draw->dtype->id == SB_FLOAT32 && i < count; i++) {
        const sb_op_attr *attr = attr_named(draw->op, &attrs[i]);
        const sb_number *numbers = numbers_of(&attrs[i]);
        for (size_t k = 0; gives_elements(attr) && k < count_of(&attrs[i]); k++) {
            if (is_rounded_integer(&numbers[k])) {
                return sb_fail(
                    error, sb_attr_field(attr->name).text,
                    "the default dtype, float32, would round %s to %s; give a dtype that holds "
                    "it, such as int64 or float64, or give float32 to round it",
                    sb_integer_text((sb_int128)numbers[k].value + numbers[k].offset).text,
                    sb_integer_text((sb_int128)(float)numbers[k].value).text);
            }
        }
    }
    return true;
}
