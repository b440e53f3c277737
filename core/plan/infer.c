#include "core/plan/infer.h"

#include "core/base/spelling.h"
#include "core/dtypes/blocks.h"
#include "core/plan/attrs.h"

#include <inttypes.h>

bool sb_infer_shape_tensor(const char *dtype, int tensor_rank, const sb_shape *values,
                           const char *field, sb_shape *shape, sb_error *error) {
    const sb_dtype *found = sb_dtype_find(dtype, field, error);
    if (!found) {
        return false;
    }
    if (!sb_dtype_in(found, SB_ONLY(INT32) | SB_ONLY(INT64))) {
        return sb_fail(error, field, "a shape tensor must be int32 or int64; got %s", found->name);
    }
    if (tensor_rank > 1) {
        return sb_fail(error, field, "a shape tensor must have rank 0 or 1; got rank %d",
                       tensor_rank);
    }
    *shape = values ? *values : (sb_shape){1, {SB_UNKNOWN_RANK}};
    for (int axis = 0; axis < shape->rank; axis++) {
        if (shape->dims[axis] > sb_dtype_max(found)) {
            return sb_fail(error, field, "%" PRId64 " does not fit the shape tensor's dtype, %s",
                           shape->dims[axis], found->name);
        }
    }
    return true;
}

static bool check_agreement(const sb_spec *spec, sb_shape *shape, const char *origin,
                            sb_error *error) {
    sb_shape given = *shape;
    if (spec->shape && !sb_shape_unify(shape, spec->shape)) {
        return sb_fail(error, "shape", "shape %s disagrees with the shape of %s, %s",
                       sb_shape_text(spec->shape).text, origin, sb_shape_text(&given).text);
    }
    return sb_shape_check(shape, "shape", error);
}

/* One element for each row of x, or as many sets of them as `shape` has room for. */
static bool infer_from_rows(const sb_spec *spec, sb_shape *shape, sb_error *error) {
    sb_shape rows = spec->x->shape;
    if (!sb_shape_check(&rows, "x", error)) {
        return false;
    }
    if (!rows.rank--) {
        return sb_fail(error, "x", "x must be a list, or have lists as its rows");
    }
    *shape = spec->shape ? *spec->shape : rows;
    int first = 0, added = shape->rank - rows.rank;
    while (first < rows.rank && rows.dims[first] == 1) {
        first++;
    }
    bool ends_alike = added >= 0;
    for (int axis = first; ends_alike && axis < rows.rank; axis++) {
        ends_alike = shape->dims[added + axis] == rows.dims[axis];
    }
    return ends_alike ||
           sb_fail(error, "shape",
                   "shape %s must end in %s, the shape of x without its last axis; to draw from a "
                   "row several times in turn, repeat it in x",
                   sb_shape_text(shape).text, sb_shape_text(&rows).text);
}

bool sb_infer_shape(const sb_op *op, const sb_spec *spec, sb_shape *shape, sb_error *error) {
    const sb_input *input = spec->x ? spec->x : spec->like;
    const char *input_name = spec->x ? "x" : "like";
    if (spec->x && spec->like) {
        return sb_fail(error, "like", "x gives the shape, so like would be ignored; leave it out");
    }
    if ((op->traits & SB_RESHAPES_X) && !spec->x) {
        return sb_fail(error, "x", "%s needs the input x", op->name);
    }
    if (spec->shape && !sb_shape_check(spec->shape, "shape", error)) {
        return false;
    }
    if (spec->x && (op->traits & SB_X_WEIGHS)) {
        return infer_from_rows(spec, shape, error);
    }
    if (!input) {
        if (!spec->shape) {
            return sb_fail(error, "shape", "a shape is required: give shape or like%s",
                           op->traits & SB_X_GIVES_P ? " with p, or give x" : "");
        }
        *shape = *spec->shape;
        return true;
    }
    *shape = input->shape;
    return sb_shape_check(shape, input_name, error) &&
           ((op->traits & (SB_FOLLOWS_ONNX | SB_RESHAPES_X)) ||
            check_agreement(spec, shape, input_name, error));
}

bool sb_infer_reshaped(const sb_op *op, const sb_spec *spec, sb_shape *shape, sb_error *error) {
    return !(op->traits & SB_RESHAPES_X) || check_agreement(spec, shape, "the result", error);
}

static bool fail_op_not_offered(const sb_draw *draw, sb_error *error) {
    const sb_engine *engine = draw->engine;
    const sb_op *op = draw->op;
    sb_phrase offered = {""};
    for (size_t i = 0; i < SB_OP_COUNT; i++) {
        if (sb_engine_dtypes(engine, draw->release, &sb_ops[i])) {
            sb_phrase_list(&offered, sb_ops[i].name);
        }
    }
    const char *reason = engine->why_not[op->id];
    if (!reason && sb_engine_dtypes(&sb_engine_philox, sb_engine_philox.release, op)) {
        reason = "engine philox does, with no framework's numbers, and a bundle can name it for a "
                 "rule or a tensor";
    }
    return sb_fail(error, "op", "engine %s does not offer %s%s%s. Offered: %s", engine->name,
                   op->name, reason ? ": " : "", reason ? reason : "", offered.text);
}

static bool infer_x_dtype(const sb_input *x, sb_draw *draw, sb_error *error) {
    draw->x_dtype = sb_dtype_find(x->dtype ? x->dtype : "float32", "x", error);
    if (draw->x_dtype && !sb_dtype_in(draw->x_dtype, SB_WIDE_FLOATS)) {
        return sb_fail(error, "x", "x must be float32 or float64; got %s", draw->x_dtype->name);
    }
    return draw->x_dtype != NULL;
}

static bool infer_block(const sb_spec *spec, const sb_sampler *sampler, sb_draw *draw,
                        sb_error *error) {
    sb_choices choices = {.given = sb_spec_dtype(spec)};
    draw->block = choices.given ? sb_block_find(choices.given) : sb_blocks;
    draw->sampler = sampler;
    draw->dtype = draw->working = &sb_dtypes[SB_UINT8];
    draw->parts = 1;
    for (size_t i = 0; !draw->block && i < SB_BLOCK_COUNT; i++) {
        sb_choices_add(&choices, sb_blocks[i].name);
    }
    return draw->block || sb_fail_choice(error, "dtype", "block type", &choices);
}

const sb_dtype *sb_default_float(const sb_engine *engine) {
    const sb_sampler *row =
        sb_engine_sampler(engine, engine->release, &sb_ops[SB_OP_UNIFORM], NULL);
    return &sb_dtypes[row ? row->default_dtype : SB_FLOAT32];
}

bool sb_infer_dtype(const sb_spec *spec, sb_draw *draw, sb_error *error) {
    const sb_engine *engine = draw->engine;
    const sb_op *op = draw->op;
    const sb_sampler *first = sb_engine_sampler(engine, draw->release, op, NULL);
    if (!first) {
        return fail_op_not_offered(draw, error);
    }
    if (first->dtypes == SB_BLOCK_TYPES) {
        return infer_block(spec, first, draw, error);
    }
    if (!sb_check_is_no_block(spec->dtype, "dtype", error)) {
        return false;
    }
    sb_dtype_set allowed = spec->x ? ~SB_COMPLEX : SB_ANY_DTYPE;
    const char *origin = "";
    draw->dtype = &sb_dtypes[first->default_dtype];
    if ((first->takes & SB_TAKES_POPULATION) && sb_attrs_have_reals(spec, op)) {
        draw->dtype = sb_default_float(engine);
    }
    if (spec->x) {
        if (!infer_x_dtype(spec->x, draw, error)) {
            return false;
        }
        bool lends_dtype = !(op->traits & SB_X_WEIGHS) &&
                           sb_engine_sampler(engine, draw->release, op, draw->x_dtype);
        draw->dtype = lends_dtype ? draw->x_dtype : draw->dtype;
    }
    if (spec->like && spec->like->dtype) {
        const sb_dtype *like = sb_dtype_find(spec->like->dtype, "like.dtype", error);
        if (!like) {
            return false;
        }
        draw->dtype =
            (op->traits & SB_FOLLOWS_ONNX) && !engine->like_lends_dtype ? draw->dtype : like;
        origin = spec->dtype ? "" : " (the dtype of like; give dtype to override it)";
    }
    if (spec->dtype) {
        draw->dtype = sb_dtype_find(spec->dtype, "dtype", error);
        if (!draw->dtype) {
            return false;
        }
    }
    draw->sampler = sb_engine_sampler(engine, draw->release, op, draw->dtype);
    if (!draw->sampler || !sb_dtype_in(draw->dtype, allowed)) {
        return sb_fail(
            error, "dtype", "%s under engine %s does not come as %s%s. Offered: %s", op->name,
            engine->name, draw->dtype->name, origin,
            sb_dtype_set_text(sb_engine_dtypes(engine, draw->release, op) & allowed).text);
    }
    draw->parts = draw->dtype->kind == SB_KIND_COMPLEX ? 2 : 1;
    draw->dtype = sb_dtype_part(draw->dtype);
    draw->working = draw->sampler->working ? draw->sampler->working : draw->dtype;
    draw->uses_libm = sb_dtype_in(draw->dtype, draw->sampler->libm_dtypes);
    return true;
}

void sb_infer_lowering(const sb_draw *draw, const char *ops[3]) {
    size_t count = 0;
    ops[1] = ops[2] = NULL;
    ops[count++] = "standard_normal";
    if (draw->attr[SB_STD] != 1) {
        ops[count++] = "mul";
    }
    if (draw->attr[SB_MEAN] != 0) {
        ops[count] = "add";
    }
}
