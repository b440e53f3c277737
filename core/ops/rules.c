/* What each op demands of its attributes and shape, under every engine. */
#include "core/ops/rules.h"

#include "core/base/shape.h"
#include "core/dtypes/blocks.h"

#include <math.h>

/* Fills in a default that depends on the request. Naming it changes nothing, the ETag included. */
static void default_to(sb_draw *draw, sb_slot slot, sb_int128 value) {
    if (!sb_attr_given(draw, slot) || draw->integer[slot] == value) {
        draw->given &= ~(1U << slot);
        draw->integer[slot] = value;
        draw->attr[slot] = (double)value;
    }
}

bool sb_probability_rule(sb_draw *draw, sb_shape *shape, sb_error *error) {
    (void)shape;
    if (!draw->x_dtype) {
        double p = draw->attr[SB_P];
        return (p >= 0 && p <= 1) || sb_fail_attr(error, draw, SB_P, "in [0, 1]");
    }
    return !sb_attr_given(draw, SB_P) ||
           sb_fail(error, "attrs.p", "give the probability as p or as x, not both");
}

sb_range sb_mask_range(const sb_draw *draw) {
    (void)draw;
    return (sb_range){0, 1};
}

bool sb_randint_rule(sb_draw *draw, sb_shape *shape, sb_error *error) {
    (void)shape;
    if (draw->low >= draw->high) {
        return sb_fail(error, "attrs.high", "low must be below high; got low %s and high %s",
                       sb_integer_text(draw->low).text, sb_integer_text(draw->high).text);
    }
    return sb_check_fits(draw->dtype, "low", draw->low, 0, error) &&
           sb_check_fits(draw->dtype, "high", draw->high, 1, error);
}

sb_range sb_randint_range(const sb_draw *draw) {
    return (sb_range){draw->low, draw->high - 1};
}

bool sb_permutation_rule(sb_draw *draw, sb_shape *shape, sb_error *error) {
    if (!shape->rank) {
        return sb_fail(error, "shape", "permutation takes a shape [n], or [..., k]; got []");
    }
    default_to(draw, SB_N, draw->row_length);
    return sb_check_attr_range(draw, SB_N, draw->row_length, SB_MAX_ELEMENTS, error) &&
           (draw->integer[SB_N] - 1 <= sb_dtype_max(draw->dtype) ||
            sb_fail(error, "dtype", "%s cannot hold a permutation of %s elements",
                    draw->dtype->name, sb_integer_text(draw->integer[SB_N]).text));
}

sb_range sb_permutation_range(const sb_draw *draw) {
    return (sb_range){0, SB_MAX(draw->integer[SB_N] - 1, 0)};
}

sb_range sb_constant_range(const sb_draw *draw) {
    return (sb_range){draw->integer[SB_VALUE], draw->integer[SB_VALUE]};
}

/* NumPy multiplies by the scale and PyTorch divides by the rate, so the one given is kept exact. */
bool sb_exponential_rule(sb_draw *draw, sb_shape *shape, sb_error *error) {
    (void)shape;
    double *rate = &draw->attr[SB_RATE], *scale = &draw->attr[SB_SCALE];
    if (!sb_attr_given(draw, SB_SCALE)) {
        *scale = 1 / *rate;
        return *rate > 0 || sb_fail_attr(error, draw, SB_RATE, "above 0");
    }
    if (sb_attr_given(draw, SB_RATE)) {
        return sb_fail(error, "attrs.scale", "scale is 1 / rate; give one of them, not both");
    }
    *rate = 1 / *scale;
    if (1 / *rate == *scale) {
        draw->given = 1U << SB_RATE;
    }
    return (!signbit(*scale) && isfinite(*scale)) ||
           sb_fail_attr(error, draw, SB_SCALE, "finite, and 0 or more");
}

bool sb_multinomial_rule(sb_draw *draw, sb_shape *shape, sb_error *error) {
    if (shape->rank < 1 || shape->rank > 2 || !draw->row_length) {
        return sb_fail(error, "x", "x must be one row of weights, or a list of rows; got shape %s",
                       sb_shape_text(shape).text);
    }
    uint64_t most = draw->integer[SB_REPLACEMENT] ? SB_MAX_ELEMENTS : draw->row_length;
    if (!sb_check_attr_range(draw, SB_SAMPLES, 1, most, error)) {
        return false;
    }
    shape->dims[shape->rank - 1] = (int64_t)draw->integer[SB_SAMPLES];
    return true;
}

sb_range sb_multinomial_range(const sb_draw *draw) {
    return (sb_range){0, draw->row_length - 1};
}

bool sb_floats_rule(sb_draw *draw, sb_shape *shape, sb_error *error) {
    (void)shape;
    const sb_dtype *dtype = draw->dtype;
    const double widest[] = {[SB_LOW] = sb_dtype_lowest(dtype), [SB_HIGH] = dtype->largest};
    for (sb_slot slot = SB_LOW; slot <= SB_HIGH; slot++) {
        if (!sb_attr_given(draw, slot) || draw->attr[slot] == widest[slot]) {
            draw->given &= ~(1U << slot);
            draw->attr[slot] = widest[slot];
        }
    }
    return sb_dtype_sign_bit(dtype) || !draw->integer[SB_SIGNED] ||
           sb_fail(error, "attrs.signed", "%s has no sign", dtype->name);
}

static bool take_population(sb_draw *draw, sb_error *error) {
    if (draw->x_dtype && (draw->weights || draw->x_count != draw->row_length)) {
        return sb_fail(error, "x", "give one list of weights, as x or as weights");
    }
    uint64_t weights = draw->x_dtype ? draw->x_count : draw->weight_count;
    if (draw->values && sb_attr_given(draw, SB_N)) {
        return sb_fail(error, "attrs.n", "give values, or n for indices; not both");
    }
    if (!draw->values && !sb_attr_given(draw, SB_N)) {
        return sb_fail(error, "attrs.values",
                       "%s needs the attribute values, or under a framework's engine n",
                       draw->op->name);
    }
    if (draw->values) {
        default_to(draw, SB_N, draw->value_count);
    }
    return !sb_draw_has_weights(draw) || draw->integer[SB_N] == weights ||
           sb_fail(error, draw->x_dtype ? "x" : "attrs.weights",
                   "there are %s weights for %s values", sb_integer_text(weights).text,
                   sb_integer_text(draw->integer[SB_N]).text);
}

bool sb_choice_rule(sb_draw *draw, sb_shape *shape, sb_error *error) {
    if (draw->op->id != SB_OP_CHOICE) {
        draw->integer[SB_REPLACE] = draw->op->id == SB_OP_CHOICES;
    }
    draw->is_empty = !draw->count && sb_shape_is_known(shape);
    if (!take_population(draw, error) ||
        !sb_check_attr_range(draw, SB_N, !draw->is_empty, INT64_MAX, error)) {
        return false;
    }
    sb_int128 n = draw->integer[SB_N];
    return draw->integer[SB_REPLACE] || draw->count <= n ||
           sb_fail(error, "shape", "%s elements cannot be taken from %s without replacement",
                   sb_integer_text(draw->count).text, sb_integer_text(n).text);
}

static sb_range values_range(const sb_draw *draw) {
    sb_range range = {sb_dtype_max(draw->dtype), sb_dtype_min(draw->dtype)};
    for (size_t i = 0; i < draw->value_count; i++) {
        sb_int128 value = sb_dtype_integer(draw->dtype, &draw->values[i], 0);
        range = (sb_range){SB_MIN(range.least, value), SB_MAX(range.most, value)};
    }
    return range;
}

sb_range sb_choice_range(const sb_draw *draw) {
    return draw->values ? values_range(draw) : sb_permutation_range(draw);
}

bool sb_categorical_rule(sb_draw *draw, sb_shape *shape, sb_error *error) {
    (void)shape;
    return draw->x_count ||
           sb_fail(error, "x", "categorical needs the input x, with logits in its rows");
}

static sb_int128 iota_last(const sb_draw *draw) {
    sb_int128 entry = draw->count ? (draw->count - 1) / draw->integer[SB_EACH] : 0;
    return draw->integer[SB_START] +
           SB_MIN(entry, draw->integer[SB_PERIOD] - 1) * draw->integer[SB_STEP];
}

static bool check_iota_steps(const sb_draw *draw, sb_error *error) {
    const sb_dtype *dtype = draw->dtype;
    if (draw->integer[SB_AS_BITS]) {
        return sb_check_attr_range(draw, SB_START, 0, sb_dtype_code_mask(dtype), error);
    }
    if (dtype->coding == SB_CODING_EXPONENT) {
        return sb_fail(error, "dtype", "%s holds only powers of two; give values or as_bits",
                       dtype->name);
    }
    if (!sb_dtype_is_integer(dtype)) {
        return sb_check_attr_finite(draw, SB_START, error) &&
               sb_check_attr_finite(draw, SB_STEP, error);
    }
    sb_int128 last = iota_last(draw);
    return sb_check_fits(dtype, "start", draw->integer[SB_START], 0, error) &&
           ((last >= sb_dtype_min(dtype) && last <= sb_dtype_max(dtype)) ||
            sb_fail(
                error, "dtype",
                "iota reaches %s, which %s cannot hold; give a period, or as_bits to wrap around",
                sb_integer_text(last).text, dtype->name));
}

bool sb_iota_rule(sb_draw *draw, sb_shape *shape, sb_error *error) {
    (void)shape;
    uint64_t longest = draw->values ? draw->value_count : SB_MAX_ELEMENTS;
    default_to(draw, SB_PERIOD, longest);
    if (!sb_check_attr_range(draw, SB_EACH, 1, SB_MAX_ELEMENTS, error) ||
        !sb_check_attr_range(draw, SB_PERIOD, 1, longest, error)) {
        return false;
    }
    if (!draw->values) {
        return check_iota_steps(draw, error);
    }
    return !(sb_attr_given(draw, SB_START) || sb_attr_given(draw, SB_STEP) ||
             draw->integer[SB_AS_BITS]) ||
           sb_fail(error, "attrs.values", "give values, or start, step and as_bits; not both");
}

sb_range sb_iota_range(const sb_draw *draw) {
    if (draw->values) {
        return values_range(draw);
    }
    if (draw->integer[SB_AS_BITS]) {
        return (sb_range){sb_dtype_min(draw->dtype), sb_dtype_max(draw->dtype)};
    }
    sb_int128 first = draw->integer[SB_START], last = iota_last(draw);
    return (sb_range){SB_MIN(first, last), SB_MAX(first, last)};
}

bool sb_offsets_rule(sb_draw *draw, sb_shape *shape, sb_error *error) {
    if (shape->rank != 1 || !shape->dims[0]) {
        return sb_fail(error, "shape", "offsets takes a shape [B + 1], for B gaps; got %s",
                       sb_shape_text(shape).text);
    }
    sb_int128 total = draw->integer[SB_TOTAL];
    default_to(draw, SB_LONGEST, total);
    if (!sb_check_attr_range(draw, SB_TOTAL, 0, INT64_MAX, error) ||
        !sb_check_fits(draw->dtype, "total", total, 0, error) ||
        !sb_check_attr_range(draw, SB_LONGEST, 0, INT64_MAX, error) ||
        !sb_check_attr_range(draw, SB_SHORTEST, 0, draw->integer[SB_LONGEST], error)) {
        return false;
    }
    sb_int128 gaps = shape->dims[0] - 1;
    sb_int128 shortest = draw->integer[SB_SHORTEST], longest = draw->integer[SB_LONGEST];
    return gaps < 0 || (total >= gaps * shortest && total <= gaps * longest) ||
           sb_fail(error, "attrs.total", "%s gaps from %s to %s long cannot sum to %s",
                   sb_integer_text(gaps).text, sb_integer_text(shortest).text,
                   sb_integer_text(longest).text, sb_integer_text(total).text);
}

sb_range sb_offsets_range(const sb_draw *draw) {
    return (sb_range){0, draw->integer[SB_TOTAL]};
}

bool sb_codes_rule(sb_draw *draw, sb_shape *shape, sb_error *error) {
    return sb_shape_to_bytes(draw->block, shape, error);
}
