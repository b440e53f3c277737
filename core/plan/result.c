#include "core/plan/result.h"

#include "core/base/shape.h"
#include "core/dtypes/blocks.h"
#include "core/plan/attrs.h"
#include "core/plan/corrections.h"

static bool check_integer_cast(const sb_plan *plan, sb_error *error) {
    const sb_dtype *from = sb_draw_dtype(&plan->draw), *to = plan->dtype;
    if (!sb_dtype_is_integer(from)) {
        return sb_fail(error, "cast",
                       "%s cannot be cast to %s, since frameworks disagree on the result; draw "
                       "integers with randint",
                       from->name, to->name);
    }
    sb_range range = sb_draw_range(&plan->draw);
    for (size_t i = 0; i < plan->patch_count; i++) {
        sb_range patched = sb_draw_range(&plan->patches[i].values);
        range = (sb_range){SB_MIN(range.least, patched.least), SB_MAX(range.most, patched.most)};
    }
    return (range.least >= sb_dtype_min(to) && range.most <= sb_dtype_max(to)) ||
           sb_fail(error, "cast", "the values may lie anywhere in [%s, %s], which %s cannot hold",
                   sb_integer_text(range.least).text, sb_integer_text(range.most).text, to->name);
}

static bool take_cast(const char *cast, sb_plan *plan, sb_error *error) {
    if (!sb_check_is_no_block(cast, "cast", error)) {
        return false;
    }
    const sb_dtype *from = sb_draw_dtype(&plan->draw);
    const sb_dtype *to = plan->dtype = cast ? sb_dtype_find(cast, "cast", error) : from;
    if (!to || to == from || to->kind == SB_KIND_BOOL) {
        return to != NULL;
    }
    if (to->kind == SB_KIND_COMPLEX) {
        return plan->draw.count / plan->draw.parts <= SB_MAX_ELEMENTS / 2 ||
               sb_fail(error, "cast", "%s is limited to 2^59 elements", to->name);
    }
    if (from->kind == SB_KIND_COMPLEX) {
        return sb_fail(error, "cast", "casting %s to %s would drop the imaginary parts", from->name,
                       to->name);
    }
    if (sb_dtype_is_integer(to)) {
        return check_integer_cast(plan, error);
    }
    return (sb_dtype_in(to, SB_FLOATS) && sb_dtype_nan_code(to)) ||
           sb_fail(error, "cast", "there is no agreed way to cast to %s; give it as dtype",
                   to->name);
}

static bool check_default_dtype(const sb_spec *spec, const sb_plan *plan, sb_error *error) {
    if (sb_spec_dtype(spec) || spec->x) {
        return true;
    }
    for (size_t i = 0; i < plan->patch_count; i++) {
        const sb_patch_spec *patch = &spec->patches[i];
        if (!sb_attrs_check_default_dtype(patch->attrs, patch->attr_count, &plan->patches[i].values,
                                          error)) {
            return sb_fail_within(error, "patches[%zu]", i);
        }
    }
    return sb_attrs_check_default_dtype(spec->attrs, spec->attr_count, &plan->draw, error);
}

static bool take_symmetric(const sb_shape *shape, sb_plan *plan, sb_error *error) {
    plan->symmetric = true;
    const int64_t *end = shape->dims + shape->rank;
    bool is_square = shape->rank >= 2 && (end[-1] == end[-2] || end[-1] < 0 || end[-2] < 0);
    return is_square || !sb_rank_is_known(shape) ||
           sb_fail(error, "symmetric", "symmetric needs two last axes of one size; got shape %s",
                   sb_shape_text(shape).text);
}

static bool take_transpose(const sb_shape *axes, const sb_shape *shape, sb_plan *plan,
                           sb_error *error) {
    int rank = sb_rank_is_known(shape) ? shape->rank : axes->rank;
    uint64_t seen = 0;
    for (int i = 0; i < axes->rank; i++) {
        int64_t axis = axes->dims[i] < 0 ? axes->dims[i] + rank : axes->dims[i];
        seen |= axis >= 0 && axis < rank ? (uint64_t)1 << axis : 0;
        if (sb_rank_is_known(shape)) {
            plan->order[i] = (uint8_t)axis;
            plan->transposed |= axis != i;
        }
    }
    return (axes->rank == rank && __builtin_popcountll(seen) == rank) ||
           sb_fail(error, "transpose", "transpose must list each axis of shape %s once; got %s",
                   sb_shape_text(shape).text, sb_shape_text(axes).text);
}

/* Blocks are not numbers, so all that can follow them is a slice of whole ones. */
static bool take_blocks(const sb_spec *spec, const sb_shape *shape, sb_plan *plan,
                        sb_error *error) {
    const sb_block *block = plan->draw.block;
    const char *stage = plan->patch_count ? "patches"
                        : spec->cast      ? "cast"
                        : spec->symmetric ? "symmetric"
                        : spec->transpose ? "transpose"
                                          : NULL;
    if (stage) {
        return sb_fail(error, stage, "%s is made in blocks, which take no %s; leave it out",
                       block->name, stage);
    }
    sb_shape weights = sb_shape_in_weights(block, *shape);
    sb_axis *row = &plan->axes[shape->rank - 1];
    if (!sb_slice_parse(spec->slice, &weights, plan->axes, error)) {
        return false;
    }
    if (row->dropped || row->start % block->weights ||
        (row->length > 0 && row->length % block->weights)) {
        return sb_fail(error, "slice",
                       "a slice of %s starts and stops at multiples of %u on the last axis",
                       block->name, block->weights);
    }
    *row = (sb_axis){sb_block_bytes(block, row->size), sb_block_bytes(block, row->start),
                     sb_block_bytes(block, row->length), false};
    return true;
}

bool sb_result_resolve(const sb_spec *spec, const sb_shape *shape, sb_plan *plan, sb_error *error) {
    for (int axis = 0; axis < shape->rank; axis++) {
        plan->order[axis] = (uint8_t)axis;
    }
    if ((plan->draw.block && !take_blocks(spec, shape, plan, error)) ||
        !check_default_dtype(spec, plan, error) || !take_cast(spec->cast, plan, error) ||
        (spec->symmetric && !take_symmetric(shape, plan, error)) ||
        (spec->transpose && !take_transpose(spec->transpose, shape, plan, error))) {
        return false;
    }
    sb_shape result; /* An initialiser would clear every dimension, which a small tensor feels. */
    result.rank = shape->rank;
    for (int axis = 0; axis < shape->rank; axis++) {
        result.dims[axis] = shape->dims[plan->order[axis]];
    }
    if (!plan->draw.block && !sb_slice_parse(spec->slice, &result, plan->axes, error)) {
        return false;
    }
    plan->count = plan->known;
    for (int axis = 0; axis < shape->rank; axis++) {
        plan->count *= (uint64_t)plan->axes[axis].length;
    }
    plan->corrections = sb_plan_corrections(plan);
    return true;
}
