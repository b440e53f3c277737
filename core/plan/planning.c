/* From a spec to a plan: the earlier draws, the draw, its steps and patches, and then the result.
 */
#include "core/base/shape.h"
#include "core/base/spelling.h"
#include "core/plan/patches.h"
#include "core/plan/resolve.h"
#include "core/plan/result.h"
#include "core/plan/steps.h"
#include "core/plan/x_values.h"
#include "core/platform/fp_mode.h"

#include <stdlib.h>
#include <string.h>

static sb_plan *make_plan(const sb_spec *spec, sb_error *error);

/* Moves `*items` to memory of the plan's own. */
static bool keep(const void **items, size_t size, void **kept, sb_error *error) {
    *kept = size ? malloc(size) : NULL;
    if (size && !*kept) {
        return sb_fail_no_memory(error);
    }
    *items = size ? memcpy(*kept, *items, size) : NULL;
    return true;
}

static bool start_generator(const sb_spec *spec, sb_plan *plan, sb_error *error) {
    sb_draw *draw = &plan->draw;
    if (!sb_resolve_generator(spec, draw, error)) {
        return false;
    }
    plan->engine = draw->engine;
    plan->offset = spec->offset;
    plan->resume = spec->resume;
    if (spec->resume && spec->resume->last.engine != plan->engine) {
        return sb_fail(error, "engine", "one generator cannot go from engine %s to engine %s",
                       spec->resume->last.engine->name, plan->engine->name);
    }
    if (spec->resume && spec->resume->last.release != draw->release) {
        return sb_fail(error, "version", "one generator cannot change its version");
    }
    return keep((const void **)&draw->key_path, draw->key_path_count * sizeof(sb_key_step),
                &plan->key_path, error) &&
           keep((const void **)&draw->full_seed.entries,
                draw->full_seed.count * sizeof(sb_wide_integer), &plan->seeds, error);
}

static const sb_draw *last_draw(const sb_plan *plan) {
    if (!plan->after_count) {
        return plan->resume ? &plan->resume->last : NULL;
    }
    return &plan->after[plan->after_count - 1];
}

static const sb_input *input_of(const sb_outline *outline, sb_input *room) {
    if (!outline->dims) {
        return NULL;
    }
    *room = (sb_input){.shape.rank = outline->rank, .dtype = outline->dtype};
    /* A C caller's rank may be out of range, which is refused later. */
    size_t rank = (size_t)SB_MIN(SB_MAX(outline->rank, 0), SB_MAX_RANK);
    memcpy(room->shape.dims, outline->dims, rank * sizeof *outline->dims);
    return room;
}

/* Short forms count bits here, and bytes in NumPy. Only these two are valid both ways. */
static bool check_short_form(const char *dtype, const char *field, const sb_engine *engine,
                             sb_error *error) {
    if (!engine->dtypes_count_bytes || !dtype ||
        (strcmp(dtype, "i8") != 0 && strcmp(dtype, "u8") != 0)) {
        return true;
    }
    const char *kind = *dtype == 'u' ? "uint" : "int";
    return sb_fail(error, field, "%s is %s64 in NumPy, and %s8 elsewhere; write one of those",
                   dtype, kind, kind);
}

static bool check_short_forms(const sb_spec *spec, const sb_engine *engine, sb_error *error) {
    return check_short_form(spec->dtype, "dtype", engine, error) &&
           check_short_form(spec->like ? spec->like->dtype : NULL, "like.dtype", engine, error) &&
           check_short_form(spec->cast, "cast", engine, error);
}

static bool resolve_earlier(const sb_earlier_spec *earlier, const sb_plan *plan, sb_draw *draw,
                            sb_error *error) {
    sb_input shaped, like, x;
    sb_spec spec = {.op = earlier->op,
                    .dtype = earlier->dtype,
                    .shape = input_of(&earlier->shape, &shaped) ? &shaped.shape : NULL,
                    .like = input_of(&earlier->like, &like),
                    .x = input_of(&earlier->x, &x),
                    .attrs = earlier->attrs,
                    .attr_count = earlier->attr_count,
                    .repeat = earlier->repeat};
    sb_shape shape;
    return check_short_forms(&spec, plan->engine, error) &&
           sb_resolve_draw(&spec, last_draw(plan), draw, &shape, error) &&
           (sb_shape_is_known(&shape) ||
            sb_fail(error, "shape", "an earlier draw needs a known shape; got %s",
                    sb_shape_text(&shape).text));
}

static bool add_earlier(const sb_earlier_spec *earlier, sb_plan *plan, sb_error *error) {
    sb_draw draw = plan->draw;
    draw.is_earlier = true;
    bool resolved = resolve_earlier(earlier, plan, &draw, error);
    if (!resolved || earlier->never) {
        sb_draw_release(&draw);
        return resolved;
    }
    plan->after[plan->after_count++] = draw;
    plan->uses_libm |= draw.count && draw.uses_libm;
    return true;
}

/* Under an engine that takes no `after`, the draw itself words the refusal. */
static bool resolve_after(const sb_spec *spec, sb_plan *plan, sb_error *error) {
    if (!spec->after_count || !plan->engine->takes_after) {
        return true;
    }
    plan->after = malloc(spec->after_count * sizeof *plan->after);
    if (!plan->after) {
        return sb_fail_no_memory(error);
    }
    for (size_t i = 0; i < spec->after_count; i++) {
        if (!sb_go_on(spec->progress, error) || !add_earlier(&spec->after[i], plan, error)) {
            bool is_shared =
                sb_spelled_as(error->field, "seed seed2 version device offset spare after") ||
                sb_starts_with(error->field, "key_path");
            return !is_shared && sb_fail_within(error, "after[%zu]", i);
        }
    }
    return true;
}

static bool resolve_lengths(const sb_spec *spec, sb_plan *plan, sb_patch *patch, sb_error *error) {
    if (spec->patch_count) {
        return sb_fail(error, "where.beyond", "beyond's request cannot have patches of its own");
    }
    patch->lengths = make_plan(spec, error);
    plan->uses_libm |= patch->lengths && patch->lengths->uses_libm;
    return patch->lengths || sb_fail_within(error, "where.beyond");
}

static bool resolve_patches(const sb_spec *spec, const sb_shape *shape, sb_plan *plan,
                            sb_error *error) {
    if (spec->patch_count > SB_MAX_PATCHES) {
        return sb_fail(error, "patches", "there are %zu patches; the limit is %d",
                       spec->patch_count, SB_MAX_PATCHES);
    }
    plan->patches = spec->patch_count ? calloc(spec->patch_count, sizeof *plan->patches) : NULL;
    if (spec->patch_count && !plan->patches) {
        return sb_fail_no_memory(error);
    }
    plan->patch_count = spec->patch_count;
    for (size_t i = 0; i < plan->patch_count; i++) {
        const sb_patch_spec *patch = &spec->patches[i];
        if ((patch->beyond_request &&
             !resolve_lengths(patch->beyond_request, plan, &plan->patches[i], error)) ||
            !sb_patch_resolve(patch, shape, plan, i, error)) {
            return sb_fail_within(error, "patches[%zu]", i);
        }
    }
    return true;
}

static bool resolve_plan(const sb_spec *spec, sb_plan *plan, sb_error *error) {
    sb_shape shape;
    if (!start_generator(spec, plan, error) || !check_short_forms(spec, plan->engine, error) ||
        !resolve_after(spec, plan, error) ||
        !sb_resolve_draw(spec, last_draw(plan), &plan->draw, &shape, error)) {
        return false;
    }
    plan->known = sb_shape_is_known(&shape);
    plan->uses_libm |= plan->draw.uses_libm;
    plan->rank = shape.rank;
    plan->axes = malloc((size_t)SB_MAX(shape.rank, 1) * sizeof *plan->axes);
    return (plan->axes || sb_fail_no_memory(error)) && sb_steps_resolve(spec, plan, error) &&
           resolve_patches(spec, &shape, plan, error) &&
           sb_result_resolve(spec, &shape, plan, error) &&
           sb_check_x_values(plan, spec->progress, error);
}

static sb_plan *make_plan(const sb_spec *spec, sb_error *error) {
    if (spec->x && !spec->x->data) {
        sb_fail(error, "x", "x needs its data, and a known shape");
        return NULL;
    }
    sb_plan *plan = malloc(sizeof *plan); /* calloc would miss glibc's cache of small blocks */
    if (!plan) {
        sb_fail_no_memory(error);
        return NULL;
    }
    *plan = (sb_plan){0};
    if (!resolve_plan(spec, plan, error)) {
        sb_plan_free(plan);
        return NULL;
    }
    return plan;
}

sb_plan *sb_plan_infer(const sb_spec *spec, sb_error *error) {
    sb_fp_mode callers = sb_fp_mode_enter();
    error->status = SB_OK;
    sb_plan *plan = make_plan(spec, error);
    sb_fp_mode_leave(&callers);
    return plan;
}
