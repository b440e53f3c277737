#include "core/plan/attrs.h"

#include "core/plan/infer.h"
#include "core/spelling.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

bool sb_attrs_are_whole(const sb_draw *draw) {
    return draw->op->id == SB_OP_RANDINT ||
           (draw->op->id == SB_OP_CONSTANT && draw->dtype->kind != SB_KIND_FLOAT);
}

static sb_phrase field_of(const char *attr_name) {
    sb_phrase field;
    snprintf(field.text, sizeof field.text, "attrs.%.80s", attr_name);
    return field;
}

bool sb_fail_unknown_attr(sb_error *error, const sb_op *op, const char *name) {
    sb_choices choices = {.given = name};
    for (const sb_op_attr *attr = op->attrs; attr->name; attr++) {
        sb_choices_add(&choices, attr->name);
    }
    char noun[64];
    snprintf(noun, sizeof noun, "%s attribute", op->name);
    return sb_fail_choice(error, field_of(name).text, noun, &choices);
}

static bool take_attr(const sb_attr *given, sb_draw *draw, sb_error *error) {
    const sb_op_attr *attr = sb_op_attr_find(draw->op, given->name);
    if (!attr) {
        return sb_fail_unknown_attr(error, draw->op, given->name);
    }
    if (draw->given & (1U << attr->slot)) {
        return sb_fail(error, field_of(attr->name).text, "%s is given twice, once as \"%s\"",
                       attr->name, given->name);
    }
    draw->given |= 1U << attr->slot;
    draw->attr[attr->slot] = given->offset ? given->value + (double)given->offset : given->value;
    if (isnan(given->value)) {
        return sb_fail_attr(error, draw, attr->slot, "a number");
    }
    if (sb_attrs_are_whole(draw)) {
        if (fabs(given->value) > 0x1p65 || given->value != floor(given->value)) {
            return sb_fail_attr(error, draw, attr->slot, "a whole number within 64 bits");
        }
        *(attr->slot == SB_HIGH ? &draw->high : &draw->low) =
            (sb_int128)given->value + given->offset;
    }
    return true;
}

static bool check_whole(const sb_draw *draw, const char *name, sb_int128 value, int excess,
                        sb_error *error) {
    sb_int128 least = sb_dtype_min(draw->dtype) + excess;
    sb_int128 most = sb_dtype_max(draw->dtype) + excess;
    if (value < least || value > most) {
        return sb_fail(error, field_of(name).text, "for %s, %s must lie in [%s, %s]; got %s",
                       draw->dtype->name, name, sb_whole_text(least).text, sb_whole_text(most).text,
                       sb_whole_text(value).text);
    }
    return true;
}

static bool check_range(const sb_draw *draw, sb_error *error) {
    if (draw->low >= draw->high) {
        return sb_fail(error, "attrs.high", "low must be below high; got low %s and high %s",
                       sb_whole_text(draw->low).text, sb_whole_text(draw->high).text);
    }
    return check_whole(draw, "low", draw->low, 0, error) &&
           check_whole(draw, "high", draw->high, 1, error);
}

static bool is_probability(double p) {
    return p >= 0 && p <= 1;
}

static bool fail_probability(const sb_shape *shape, uint64_t flat, double p, sb_error *error) {
    sb_shape index = *shape;
    uint64_t rest = flat;
    for (int axis = shape->rank; axis-- > 0;) {
        index.dims[axis] = (int64_t)(rest % (uint64_t)shape->dims[axis]);
        rest /= (uint64_t)shape->dims[axis];
    }
    return sb_fail(error, "x",
                   "each probability must lie in [0, 1]; x%s (flat index %" PRIu64 ") is %s",
                   sb_shape_text(&index).text, flat, sb_real_text(p).text);
}

static bool take_x(const sb_input *x, const sb_shape *shape, sb_draw *draw, sb_error *error) {
    if (draw->given & (1U << SB_P)) {
        return sb_fail(error, "attrs.p", "give the probability as p or as x, not both");
    }
    if (!x->data || !sb_shape_is_known(&x->shape)) {
        return sb_fail(error, "x", "x needs its data, and a known shape");
    }
    draw->x = x->data;
    for (uint64_t i = 0; i < draw->count; i++) {
        double p = sb_dtype_real(draw->x_dtype, x->data, i);
        if (!is_probability(p)) {
            return fail_probability(shape, i, p, error);
        }
    }
    return true;
}

bool sb_attrs_resolve(const sb_request *request, const sb_shape *shape, sb_draw *draw,
                      sb_error *error) {
    const sb_op *op = draw->op;
    draw->attr[SB_STD] = 1;
    for (size_t i = 0; i < request->attr_count; i++) {
        if (!take_attr(&request->attrs[i], draw, error)) {
            return false;
        }
    }
    if (request->x) {
        return take_x(request->x, shape, draw, error);
    }
    for (const sb_op_attr *attr = op->attrs; attr->name; attr++) {
        if (draw->given & (1U << attr->slot)) {
            continue;
        }
        if (attr->required) {
            return sb_fail(error, field_of(attr->name).text, "%s needs the attribute %s%s",
                           op->name, attr->name, attr->slot == SB_P ? ", or the input x" : "");
        }
        draw->attr[attr->slot] = attr->fallback;
    }
    switch (op->id) {
    case SB_OP_BERNOULLI:
        return is_probability(draw->attr[SB_P]) || sb_fail_attr(error, draw, SB_P, "in [0, 1]");
    case SB_OP_RANDINT:
        return check_range(draw, error);
    case SB_OP_CONSTANT:
        return !sb_attrs_are_whole(draw) || check_whole(draw, "value", draw->low, 0, error);
    case SB_OP_PERMUTATION:
        return (sb_int128)draw->count - 1 <= sb_dtype_max(draw->dtype) ||
               sb_fail(error, "dtype", "%s cannot hold a permutation of %" PRIu64 " elements",
                       draw->dtype->name, draw->count);
    default:
        return true;
    }
}
