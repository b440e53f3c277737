#include "core/plan/infer.h"

#include <inttypes.h>

bool sb_shape_is_known(const sb_shape *shape) {
    for (int axis = 0; axis < shape->rank; axis++) {
        if (shape->dims[axis] < 0) {
            return false;
        }
    }
    return true;
}

uint64_t sb_shape_count(const sb_shape *shape) {
    uint64_t count = 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        count *= shape->dims[axis] < 0 ? 0 : (uint64_t)shape->dims[axis];
    }
    return count;
}

bool sb_fail_rank(sb_error *error, const char *field, size_t rank) {
    return sb_fail(error, field, "%s has rank %zu; the limit is %d", field, rank, SB_MAX_RANK);
}

bool sb_shape_check(const sb_shape *shape, const char *field, sb_error *error) {
    if (shape->rank < 0 || shape->rank > SB_MAX_RANK) {
        return sb_fail_rank(error, field, (size_t)shape->rank);
    }
    sb_uint128 count = 1;
    for (int axis = 0; sb_rank_is_known(shape) && axis < shape->rank; axis++) {
        int64_t dim = shape->dims[axis];
        if (dim < SB_UNKNOWN_DIM) {
            return sb_fail(error, field,
                           "dimension %d of %s is %" PRId64 "; it must be 0 or more, or -1 if "
                           "unknown ([-2] alone is an unknown rank)",
                           axis, field, dim);
        }
        count *= dim < 0 ? 1 : (uint64_t)dim;
        count = SB_MIN(count, SB_MAX_ELEMENTS + 1);
    }
    if (count > SB_MAX_ELEMENTS) {
        return sb_fail(error, field, "%s %s has more elements than the limit of 2^60 (%" PRIu64 ")",
                       field, sb_shape_text(shape).text, SB_MAX_ELEMENTS);
    }
    return true;
}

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

/* Completes `shape` with what `other` knows. Returns false if they disagree. */
static bool unify(sb_shape *shape, const sb_shape *other) {
    if (!sb_rank_is_known(shape) || !sb_rank_is_known(other)) {
        *shape = sb_rank_is_known(shape) ? *shape : *other;
        return true;
    }
    for (int axis = 0; shape->rank == other->rank && axis < shape->rank; axis++) {
        int64_t *dim = &shape->dims[axis];
        if (*dim >= 0 && other->dims[axis] >= 0 && *dim != other->dims[axis]) {
            return false;
        }
        *dim = SB_MAX(*dim, other->dims[axis]);
    }
    return shape->rank == other->rank;
}

static bool shape_from_inputs(const sb_op *op, const sb_request *request, sb_shape *shape,
                              sb_error *error) {
    const sb_input *input = request->x ? request->x : request->like;
    const char *input_name = request->x ? "x" : "like";
    if (request->x && request->like) {
        return sb_fail(error, "like", "x gives the shape, so like would be ignored; leave it out");
    }
    if (request->shape && !sb_shape_check(request->shape, "shape", error)) {
        return false;
    }
    if (!input) {
        if (!request->shape) {
            return sb_fail(error, "shape", "a shape is required: give shape or like%s",
                           op->id == SB_OP_BERNOULLI ? " with p, or give x" : "");
        }
        *shape = *request->shape;
        return true;
    }
    if (!sb_shape_check(&input->shape, input_name, error)) {
        return false;
    }
    *shape = input->shape;
    if (request->shape && op->id != SB_OP_RANDOM_NORMAL && !unify(shape, request->shape)) {
        return sb_fail(error, "shape", "shape %s disagrees with the shape of %s, %s",
                       sb_shape_text(request->shape).text, input_name,
                       sb_shape_text(&input->shape).text);
    }
    return sb_shape_check(shape, "shape", error);
}

bool sb_infer_shape(const sb_op *op, const sb_request *request, sb_shape *shape, sb_error *error) {
    if (!shape_from_inputs(op, request, shape, error)) {
        return false;
    }
    if (op->id == SB_OP_PERMUTATION && shape->rank != 1) {
        return sb_fail(error, "shape", "permutation takes a shape [n]; got %s",
                       sb_shape_text(shape).text);
    }
    return true;
}

static bool fail_op_not_offered(const sb_engine *engine, const sb_op *op, sb_error *error) {
    sb_phrase offered = {""};
    for (size_t i = 0; i < SB_OP_COUNT; i++) {
        if (sb_engine_dtypes(engine, &sb_ops[i])) {
            sb_phrase_list(&offered, sb_ops[i].name);
        }
    }
    const char *reason = engine->why_not[op->id];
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

bool sb_infer_dtype(const sb_engine *engine, const sb_request *request, sb_draw *draw,
                    sb_error *error) {
    const sb_op *op = draw->op;
    const sb_sampler *first = sb_engine_sampler(engine, op, NULL);
    if (!first) {
        return fail_op_not_offered(engine, op, error);
    }
    sb_dtype_set offered = sb_engine_dtypes(engine, op);
    const char *origin = "";
    draw->dtype = &sb_dtypes[first->default_dtype];
    if (request->x) {
        if (!infer_x_dtype(request->x, draw, error)) {
            return false;
        }
        draw->dtype = sb_dtype_in(draw->x_dtype, offered) ? draw->x_dtype : draw->dtype;
    }
    if (request->like && request->like->dtype) {
        const sb_dtype *like = sb_dtype_find(request->like->dtype, "like.dtype", error);
        if (!like) {
            return false;
        }
        draw->dtype = op->id == SB_OP_RANDOM_NORMAL ? draw->dtype : like;
        origin = request->dtype ? "" : " (the dtype of like; give dtype to override it)";
    }
    if (request->dtype) {
        draw->dtype = sb_dtype_find(request->dtype, "dtype", error);
        if (!draw->dtype) {
            return false;
        }
    }
    draw->sampler = sb_engine_sampler(engine, op, draw->dtype);
    if (!draw->sampler) {
        return sb_fail(error, "dtype", "%s under engine %s does not come as %s%s. Offered: %s",
                       op->name, engine->name, draw->dtype->name, origin,
                       sb_dtype_set_text(offered).text);
    }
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
