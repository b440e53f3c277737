#include "core/plan/patches.h"

#include "core/base/shape.h"
#include "core/distributions/subsets.h"
#include "core/engines/words.h"
#include "core/plan/resolve.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Each patch has three streams of its own. */
enum { VALUES_STREAM, CHANCE_STREAM, SUBSETS_STREAM, STREAMS };

typedef struct {
    const sb_patch_spec *spec;
    const sb_shape *shape;
    const sb_plan *plan;
    size_t index;
    sb_patch *patch;
    sb_error *error;
} context;

/* A framework's engine admits only constants, which philox makes with no use for the seeds. */
static bool resolve_own_draw(const context *c, int stream, sb_spec spec, sb_draw *draw) {
    const sb_draw *base = &c->plan->draw;
    sb_shape shape;
    spec.has_seed2 = true;
    *draw = (sb_draw){.engine = &sb_engine_philox, .seed = base->seed};
    if (sb_has_own_stream(base->engine)) {
        draw->engine = base->engine;
        draw->seed2 = sb_substream(base, SB_PATCH_PLANE, STREAMS * c->index + (size_t)stream);
    }
    return sb_resolve_draw(&spec, NULL, draw, &shape, c->error);
}

static bool check_rank(const context *c, const char *key, int least) {
    return !sb_rank_is_known(c->shape) || c->shape->rank >= least ||
           sb_fail(c->error, key, "%s needs a tensor of rank %d or more; got shape %s", key, least,
                   sb_shape_text(c->shape).text);
}

static bool take_chance(const context *c) {
    const sb_patch_spec *spec = c->spec;
    sb_shape grid = *c->shape;
    sb_shape block = spec->keys & SB_WHERE_BLOCK ? spec->block : (sb_shape){0};
    if (!(spec->p >= 0 && spec->p <= 1)) {
        return sb_fail(c->error, "p", "p must be in [0, 1]; got %s", sb_real_text(spec->p).text);
    }
    if (!check_rank(c, "block", block.rank)) {
        return false;
    }
    c->patch->keys &= ~(unsigned)SB_WHERE_BLOCK;
    c->patch->block = block;
    for (int i = 0; i < block.rank; i++) {
        if (block.dims[i] < 1) {
            return sb_fail(c->error, "block", "each side of a block must be 1 or more; got %s",
                           sb_shape_text(&block).text);
        }
        c->patch->keys |= block.dims[i] > 1 ? SB_WHERE_BLOCK : 0;
        int axis = grid.rank - block.rank + i;
        if (axis >= 0 && grid.dims[axis] > 0) {
            grid.dims[axis] = (grid.dims[axis] - 1) / block.dims[i] + 1;
        }
    }
    sb_spec_attr p = {.name = "p", .number = {.value = spec->p + 0.0}};
    sb_spec bernoulli = {
        .op = "bernoulli", .dtype = "uint32", .shape = &grid, .attrs = &p, .attr_count = 1};
    return resolve_own_draw(c, CHANCE_STREAM, bernoulli, &c->patch->chance);
}

static bool take_band(const context *c) {
    memcpy(c->patch->band, c->spec->band, sizeof c->patch->band);
    return check_rank(c, "band", 2) &&
           (c->spec->band[0] <= c->spec->band[1] ||
            sb_fail(c->error, "band", "band is [lo, hi], and its lo is above its hi"));
}

static bool take_n_of_m(const context *c) {
    int64_t n = c->spec->n_of_m[0], m = c->spec->n_of_m[1];
    if (n < 0 || n > m || m < 1 || m > SB_LARGEST_SUBSET_GROUP) {
        return sb_fail(c->error, "n_of_m",
                       "n_of_m is [n, m], with n from 0 to m and m from 1 to %d; got [%" PRId64
                       ", %" PRId64 "]",
                       SB_LARGEST_SUBSET_GROUP, n, m);
    }
    if (!check_rank(c, "n_of_m", 1)) {
        return false;
    }
    sb_shape groups = *c->shape;
    int64_t *last = &groups.dims[groups.rank - 1];
    if (*last > 0 && *last % m) {
        return sb_fail(c->error, "n_of_m",
                       "the last dimension, %" PRId64 ", must be a multiple of m, %" PRId64, *last,
                       m);
    }
    *last /= *last > 0 ? m : 1;
    c->patch->n = (int)n;
    c->patch->m = (int)m;
    sb_spec_attr high = {.name = "high", .number = {.value = sb_subset_count((int)n, (int)m)}};
    sb_spec randint = {
        .op = "randint", .dtype = "uint32", .shape = &groups, .attrs = &high, .attr_count = 1};
    return resolve_own_draw(c, SUBSETS_STREAM, randint, &c->patch->subsets);
}

/* The lengths are made as they are needed, so a batch of any size costs nothing to plan. */
static bool check_lengths(const sb_plan *lengths, sb_error *error) {
    if (lengths->rank != 1 || lengths->axes[0].dropped || !lengths->known ||
        !sb_dtype_is_integer(lengths->draw.dtype)) {
        sb_shape shape = sb_plan_shape(lengths);
        return sb_fail(error, "beyond",
                       "beyond's request must give integers of rank 1; got %s of shape %s",
                       lengths->dtype->name, sb_shape_text(&shape).text);
    }
    bool is_plain = !sb_plan_is_sequential(lengths) && !lengths->draw.x_dtype &&
                    lengths->dtype == lengths->draw.dtype;
    return is_plain ||
           sb_fail(error, "beyond",
                   "beyond's request must be one whose slices are direct, as under engine "
                   "philox, with no cast or x; otherwise give its values as a list");
}

static bool copy_lengths(const context *c) {
    size_t count = c->spec->beyond_count;
    if (count > SB_LONGEST_BEYOND) {
        return sb_fail(c->error, "beyond",
                       "beyond lists %zu lengths; the limit is %d. Give a request in its place",
                       count, SB_LONGEST_BEYOND);
    }
    c->patch->beyond = malloc(SB_MAX(count, 1) * sizeof *c->patch->beyond);
    if (!c->patch->beyond) {
        return sb_fail_no_memory(c->error);
    }
    for (size_t i = 0; i < count; i++) {
        c->patch->beyond[i] = c->spec->beyond[i];
    }
    c->patch->beyond_count = count;
    return true;
}

static bool take_beyond(const context *c) {
    sb_patch *patch = c->patch;
    if (!(patch->lengths ? check_lengths(patch->lengths, c->error) : copy_lengths(c)) ||
        !check_rank(c, "beyond", 2)) {
        return false;
    }
    if (!sb_rank_is_known(c->shape)) {
        return true;
    }
    int rank = c->shape->rank;
    int64_t axis = c->spec->keys & SB_WHERE_AXIS ? c->spec->axis : -1;
    if (axis <= -rank || axis >= rank || !axis) {
        return sb_fail(c->error, "axis",
                       "axis must be an axis of shape %s other than the first, which chooses the "
                       "length; got %" PRId64,
                       sb_shape_text(c->shape).text, axis);
    }
    patch->axis = (int)(axis < 0 ? axis + rank : axis);
    patch->keys &= patch->axis == rank - 1 ? ~(unsigned)SB_WHERE_AXIS : ~0U;
    uint64_t count = patch->lengths ? patch->lengths->count : patch->beyond_count;
    return c->shape->dims[0] < 0 || count == (uint64_t)c->shape->dims[0] ||
           sb_fail(c->error, "beyond",
                   "beyond has %" PRIu64 " lengths, but shape %s needs one for each first index",
                   count, sb_shape_text(c->shape).text);
}

static bool take_region(const context *c) {
    unsigned keys = c->spec->keys;
    if ((keys & SB_WHERE_BLOCK) && !(keys & SB_WHERE_P)) {
        return sb_fail(c->error, "block", "block is the unit in which p is drawn, so it needs p");
    }
    if ((keys & SB_WHERE_AXIS) && !(keys & SB_WHERE_BEYOND)) {
        return sb_fail(c->error, "axis", "axis says where beyond cuts, so it needs beyond");
    }
    if (!sb_has_own_stream(c->plan->engine) && (keys & (SB_WHERE_P | SB_WHERE_N_OF_M))) {
        const char *key = keys & SB_WHERE_P ? "p" : "n_of_m";
        return sb_fail(c->error, key, "%s is random, so it needs engine philox, not %s", key,
                       c->plan->engine->name);
    }
    return (!(keys & SB_WHERE_P) || take_chance(c)) && (!(keys & SB_WHERE_BAND) || take_band(c)) &&
           (!(keys & SB_WHERE_N_OF_M) || take_n_of_m(c)) &&
           (!(keys & SB_WHERE_BEYOND) || take_beyond(c)) &&
           (!(keys & SB_WHERE_SLICE) ||
            sb_slice_parse(c->spec->slice, c->shape, c->patch->slice, c->error));
}

static bool take_values(const context *c) {
    const sb_patch_spec *spec = c->spec;
    if (!spec->op) {
        return sb_fail(c->error, "value", "a patch needs a value, or an op");
    }
    const sb_op *op = sb_op_find(spec->op, c->error);
    if (op && op->id != SB_OP_CONSTANT && !sb_has_own_stream(c->plan->engine)) {
        return sb_fail(c->error, "op",
                       "under engine %s a patch takes only a value; %s needs engine philox",
                       c->plan->engine->name, op->name);
    }
    sb_spec values = {.op = spec->op,
                      .dtype = sb_draw_dtype(&c->plan->draw)->name,
                      .shape = c->shape,
                      .attrs = spec->attrs,
                      .attr_count = spec->attr_count};
    return op && resolve_own_draw(c, VALUES_STREAM, values, &c->patch->values);
}

bool sb_patch_resolve(const sb_patch_spec *spec, const sb_shape *shape, sb_plan *plan, size_t index,
                      sb_error *error) {
    context c = {spec, shape, plan, index, &plan->patches[index], error};
    c.patch->keys = spec->keys;
    c.patch->inverted = spec->inverted;
    c.patch->shape = *shape;
    return (take_region(&c) || sb_fail_within(error, "where")) && take_values(&c);
}
