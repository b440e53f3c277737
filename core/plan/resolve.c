#include "core/plan/resolve.h"

#include "core/base/spelling.h"
#include "core/plan/arguments.h"
#include "core/plan/attrs.h"
#include "core/plan/infer.h"
#include "core/plan/weights.h"

#include <inttypes.h>

/* Whether it lies in [-2^63, 2^64), so that its low 64 bits can stand for it. */
static bool fits_64_bits(const sb_wide_integer *seed, uint64_t *bits) {
    uint64_t magnitude = (uint64_t)seed->words[1] << 32 | seed->words[0];
    *bits = seed->negative ? -magnitude : magnitude;
    for (size_t i = 2; i < SB_SEED_WORDS; i++) {
        if (seed->words[i]) {
            return false;
        }
    }
    return !seed->negative || magnitude <= (uint64_t)1 << 63;
}

static bool fail_past_int64(const sb_engine *engine, const char *field, uint64_t bits,
                            sb_error *error) {
    return sb_fail(error, field,
                   "under engine %s, %s must lie below 2^63; got %" PRIu64 ". If that stands for "
                   "a negative seed, write %" PRId64,
                   engine->name, field, bits, (int64_t)bits);
}

static bool take_pair(const sb_spec *spec, sb_draw *draw, sb_error *error) {
    const sb_full_seed *pair = &spec->full_seed;
    if (spec->has_seed2) {
        return sb_fail(error, "seed2", "seed is a pair, which gives seed2 too; leave seed2 out");
    }
    for (size_t i = 0; pair->count == 2 && i < 2 && (draw->engine->seed_forms & SB_SEED_INT64);
         i++) {
        uint64_t bits;
        if (!pair->entries[i].negative && fits_64_bits(&pair->entries[i], &bits) &&
            bits > INT64_MAX) {
            return fail_past_int64(draw->engine, "seed", bits, error);
        }
    }
    return (pair->count == 2 && fits_64_bits(&pair->entries[0], &draw->seed) &&
            fits_64_bits(&pair->entries[1], &draw->seed2)) ||
           sb_fail(error, "seed",
                   "under engine %s, a seed that is a list must be two 64-bit integers",
                   draw->engine->name);
}

static bool take_full_seed(const sb_spec *spec, sb_draw *draw, sb_error *error) {
    const sb_full_seed *seed = &spec->full_seed;
    unsigned forms = draw->engine->seed_forms;
    if (seed->is_list && (forms & SB_SEED_PAIR)) {
        return take_pair(spec, draw, error);
    }
    if (seed->is_list && !(forms & SB_SEED_LIST)) {
        return sb_fail(error, "seed", "engine %s takes one integer as its seed, not a list",
                       draw->engine->name);
    }
    if (!seed->is_list && fits_64_bits(seed->entries, &draw->seed)) {
        if (!seed->entries->negative || !(forms & SB_SEED_SIGNED)) {
            return true;
        }
    } else if (!seed->is_list && !(forms & SB_SEED_WIDE)) {
        return sb_fail(error, "seed", "under engine %s, seed must lie in [%s, %s]",
                       draw->engine->name, sb_integer_text(INT64_MIN).text,
                       sb_integer_text(UINT64_MAX).text);
    }
    draw->full_seed = *seed;
    return true;
}

static bool take_seeds(const sb_spec *spec, sb_draw *draw, sb_error *error) {
    const sb_engine *engine = draw->engine;
    /* A stored URL may give a pair of negative seeds as seed and seed2, in two's complement. */
    bool is_url_pair = (engine->seed_forms & SB_SEED_PAIR) && spec->has_seed && spec->has_seed2;
    bool is_signed = (engine->seed_forms & SB_SEED_INT64) && !is_url_pair;
    if (is_signed && spec->seed_passes_int64) {
        return fail_past_int64(engine, "seed", spec->seed, error);
    }
    if (is_signed && spec->seed2_passes_int64) {
        return fail_past_int64(engine, "seed2", spec->seed2, error);
    }
    if (engine->default_seeds) {
        engine->default_seeds(draw, spec->has_seed, spec->has_seed2 || spec->seed2);
    }
    return !sb_has_full_seed(&spec->full_seed) || take_full_seed(spec, draw, error);
}

bool sb_resolve_generator(const sb_spec *spec, sb_draw *draw, sb_error *error) {
    const sb_engine *engine = sb_engine_find(spec->engine, error);
    *draw = (sb_draw){.engine = engine,
                      .seed = spec->seed,
                      .seed2 = spec->seed2,
                      .key_path = spec->key_path,
                      .key_path_count = spec->key_path_count,
                      .offset = spec->offset,
                      .has_spare = spec->has_spare,
                      .spare = spec->spare};
    if (!engine) {
        return false;
    }
    draw->release = engine->release;
    const char *ignored = spec->device && !engine->find_device        ? "device"
                          : spec->version && !engine->versions        ? "version"
                          : spec->has_offset && !engine->takes_offset ? "offset"
                          : spec->has_spare && !engine->takes_spare   ? "spare"
                                                                      : NULL;
    if (ignored) {
        return sb_fail(error, ignored, "engine %s takes no %s; leave it out", engine->name,
                       ignored);
    }
    return (!spec->version || sb_engine_take_version(spec->version, draw, error)) &&
           take_seeds(spec, draw, error) &&
           (!spec->device || engine->find_device(spec->device, &draw->device, error));
}

static bool fail_ignored(const sb_draw *draw, const char *field, const char *name,
                         sb_error *error) {
    return sb_fail(error, field, "%s under engine %s takes no %s; leave it out", draw->op->name,
                   draw->engine->name, name);
}

static bool check_fields_taken(const sb_spec *spec, const sb_draw *draw, sb_error *error) {
    unsigned takes = draw->sampler->takes;
    const char *ignored = (spec->has_seed2 || spec->seed2) && !(takes & SB_TAKES_SEED2) ? "seed2"
                          : spec->key_path && !(takes & SB_TAKES_KEY_PATH)              ? "key_path"
                          : spec->x && !(takes & SB_TAKES_X)                            ? "x"
                          : (spec->after || spec->resume) && !draw->engine->takes_after ? "after"
                                                                                        : NULL;
    return !ignored || fail_ignored(draw, ignored, ignored, error);
}

static bool check_attrs_taken(const sb_draw *draw, const sb_shape *shape, sb_error *error) {
    for (const sb_op_attr *attr = draw->op->attrs; attr->name; attr++) {
        if (!(attr->needs & ~draw->sampler->takes)) {
            continue;
        }
        if (sb_attr_identifies(draw, attr)) {
            return fail_ignored(draw, sb_attr_field(attr->name).text, attr->name, error);
        }
        if (attr->needs == SB_TAKES_ROWS && shape->rank != 1) {
            return sb_fail(error, "shape", "%s under engine %s takes a shape [n]; got %s",
                           draw->op->name, draw->engine->name, sb_shape_text(shape).text);
        }
    }
    return true;
}

static bool take_count(const sb_shape *shape, sb_draw *draw, sb_error *error) {
    draw->count = sb_shape_count(shape) * draw->parts;
    return draw->count <= SB_MAX_ELEMENTS ||
           sb_fail(error, "shape", "shape %s has more elements than the limit of 2^59 for %s",
                   sb_shape_text(shape).text, sb_draw_dtype(draw)->name);
}

static bool take_shape_and_x(const sb_spec *spec, sb_draw *draw, sb_shape *shape, sb_error *error) {
    if (!sb_infer_shape(draw->op, spec, shape, error) || !take_count(shape, draw, error)) {
        return false;
    }
    draw->row_length = shape->rank ? (uint64_t)SB_MAX(shape->dims[shape->rank - 1], 0) : 1;
    if (!spec->x) {
        return true;
    }
    draw->x = spec->x->data;
    draw->x_count = draw->count;
    if (draw->op->traits & SB_X_WEIGHS) {
        const sb_shape *x = &spec->x->shape;
        draw->x_count = sb_shape_count(x);
        draw->row_length = (uint64_t)SB_MAX(x->dims[x->rank - 1], 0);
    }
    return sb_shape_is_known(&spec->x->shape) ||
           sb_fail(error, "x", "x needs its data, and a known shape");
}

static bool take_attrs(const sb_spec *spec, sb_draw *draw, sb_error *error) {
    if (!draw->engine->take_bare_random || spec->attr_count || draw->op->id != SB_OP_RANDINT ||
        !sb_spelled_as(sb_without_module(spec->op), "random_")) {
        return sb_attrs_resolve(spec, draw, error);
    }
    if (!sb_spec_dtype(spec)) {
        return sb_fail(error, "dtype",
                       "random_ with no bounds takes them from the tensor's dtype; give dtype");
    }
    return draw->engine->take_bare_random(draw, error);
}

bool sb_resolve_draw(const sb_spec *spec, const sb_draw *earlier, sb_draw *draw, sb_shape *shape,
                     sb_error *error) {
    const sb_engine *engine = draw->engine;
    draw->repeat = SB_MAX(spec->repeat, 1);
    sb_arguments room;
    spec = sb_arguments_read(spec, &room, draw, error);
    if (!spec || !sb_infer_dtype(spec, draw, error) || !check_fields_taken(spec, draw, error) ||
        !take_shape_and_x(spec, draw, shape, error) || !take_attrs(spec, draw, error) ||
        (draw->op->rule && !draw->op->rule(draw, shape, error)) ||
        !sb_infer_reshaped(draw->op, spec, shape, error) || !take_count(shape, draw, error) ||
        !check_attrs_taken(draw, shape, error)) {
        return false;
    }
    if ((draw->op->traits & SB_FOLLOWS_ONNX) && (draw->sampler->takes & SB_TAKES_SEED2) &&
        !spec->has_seed2 && !draw->seed2) {
        draw->seed2 = draw->seed;
    }
    if (earlier && engine->advance) {
        draw->offset = earlier->offset;
        if (!engine->advance(earlier, draw, error)) {
            return false;
        }
    }
    /* Seeds can be long lists, and they are those of the draw before unless that moved them. */
    bool were_checked = earlier && !spec->resume && !engine->advance;
    return (were_checked || !engine->check_seeds || engine->check_seeds(draw, error)) &&
           (!draw->sampler->prepare || draw->sampler->prepare(draw, error)) &&
           sb_check_population(draw, spec->progress, error);
}
