#include "core/ops/draw.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void sb_draw_release(sb_draw *draw) {
    free(draw->values);
    free(draw->weights);
    draw->values = NULL;
    draw->weights = NULL;
}

bool sb_attr_is_integer(const sb_draw *draw, const sb_op_attr *attr) {
    if (attr->kind == SB_ATTR_REAL || attr->kind == SB_ATTR_INTEGER || attr->kind == SB_ATTR_FLAG ||
        attr->kind == SB_ATTR_REALS) {
        return attr->kind == SB_ATTR_INTEGER || attr->kind == SB_ATTR_FLAG;
    }
    return sb_dtype_is_integer(draw->dtype) || sb_attr_counts_codes(draw, attr);
}

bool sb_attr_identifies(const sb_draw *draw, const sb_op_attr *attr) {
    if (attr->presence == SB_DEFAULTED) {
        return true;
    }
    double value = draw->attr[attr->slot];
    bool is_default = sb_attr_is_integer(draw, attr)
                          ? (double)draw->integer[attr->slot] == attr->fallback
                          : value == attr->fallback && !signbit(value);
    return sb_attr_given(draw, attr->slot) && !is_default;
}

size_t sb_attr_count(const sb_draw *draw, const sb_op_attr *attr) {
    return attr->kind == SB_ATTR_VALUES  ? draw->value_count
           : attr->kind == SB_ATTR_REALS ? draw->weight_count
                                         : 1;
}

sb_scalar sb_attr_value(const sb_draw *draw, const sb_op_attr *attr, size_t index) {
    sb_scalar scalar = {.real = draw->attr[attr->slot], .integer = draw->integer[attr->slot]};
    bool is_integer = sb_attr_is_integer(draw, attr);
    if (attr->kind == SB_ATTR_REALS) {
        scalar.real = draw->weights[index];
        is_integer = scalar.real == floor(scalar.real) && fabs(scalar.real) <= INT32_MAX;
        scalar.integer = is_integer ? (int32_t)scalar.real : 0;
    } else if (attr->kind == SB_ATTR_VALUES) {
        const uint64_t *code = &draw->values[index];
        scalar.real = sb_dtype_real(draw->dtype, code, 0);
        scalar.integer = is_integer ? sb_dtype_integer(draw->dtype, code, 0) : *code;
    }
    scalar.kind = attr->kind == SB_ATTR_FLAG ? SB_SCALAR_FLAG
                  : is_integer               ? SB_SCALAR_INTEGER
                  : isnan(scalar.real)       ? SB_SCALAR_BITS
                                             : SB_SCALAR_REAL;
    return scalar;
}

sb_phrase sb_attr_field(const char *name) {
    sb_phrase field;
    snprintf(field.text, sizeof field.text, "attrs.%.80s", name);
    return field;
}

static const char *attr_name(const sb_draw *draw, sb_slot slot) {
    const sb_op_attr *attr = draw->op->attrs;
    while (attr->name && attr->slot != slot) {
        attr++;
    }
    return attr->name ? attr->name : "value";
}

bool sb_fail_attr(sb_error *error, const sb_draw *draw, sb_slot slot, const char *rule) {
    const char *name = attr_name(draw, slot);
    return sb_fail(error, sb_attr_field(name).text, "%s must be %s; got %s", name, rule,
                   sb_real_text(draw->attr[slot]).text);
}

bool sb_check_attr_finite(const sb_draw *draw, sb_slot slot, sb_error *error) {
    return isfinite(draw->attr[slot]) || sb_fail_attr(error, draw, slot, "finite");
}

bool sb_check_finite_span(sb_draw *draw, sb_error *error) {
    return sb_check_attr_finite(draw, SB_LOW, error) &&
           (isfinite(draw->attr[SB_HIGH] - draw->attr[SB_LOW]) ||
            sb_fail_attr(error, draw, SB_HIGH, "such that high - low is finite"));
}

bool sb_check_attr_range(const sb_draw *draw, sb_slot slot, sb_int128 least, sb_int128 most,
                         sb_error *error) {
    sb_int128 value = draw->integer[slot];
    const char *name = attr_name(draw, slot);
    return (value >= least && value <= most) ||
           sb_fail(error, sb_attr_field(name).text, "%s must lie in [%s, %s]; got %s", name,
                   sb_integer_text(least).text, sb_integer_text(most).text,
                   sb_integer_text(value).text);
}

bool sb_check_fits(const sb_dtype *dtype, const char *name, sb_int128 value, int excess,
                   sb_error *error) {
    sb_int128 least = sb_dtype_min(dtype) + excess, most = sb_dtype_max(dtype) + excess;
    return (value >= least && value <= most) ||
           sb_fail(error, sb_attr_field(name).text, "for %s, %s must lie in [%s, %s]%s; got %s",
                   dtype->name, name, sb_integer_text(least).text, sb_integer_text(most).text,
                   dtype->kind == SB_KIND_FLOAT ? ", where every integer is exact" : "",
                   sb_integer_text(value).text);
}
