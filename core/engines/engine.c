#include "core/engines/engine.h"

#include "core/base/spelling.h"

const sb_engine *const sb_engines[] = {
#define SB_ENGINE(id) &sb_engine_##id,
#include "core/engines/engines.def"
#undef SB_ENGINE
    NULL};

const size_t sb_engine_count = sizeof sb_engines / sizeof(const sb_engine *) - 1;

const sb_engine *sb_engine_find(const char *spelling, sb_error *error) {
    for (size_t i = 0; i < sb_engine_count; i++) {
        if (!spelling || sb_spelled_as(spelling, sb_engines[i]->name)) {
            return sb_engines[i];
        }
    }
    for (size_t i = 0; i < sb_engine_count; i++) {
        if (sb_engines[i]->aliases && sb_spelled_as(spelling, sb_engines[i]->aliases)) {
            return sb_engines[i];
        }
    }
    sb_choices choices = {.given = spelling};
    for (size_t i = 0; i < sb_engine_count; i++) {
        sb_choices_add(&choices, sb_engines[i]->name);
    }
    sb_fail_choice(error, "engine", "engine", &choices);
    return NULL;
}

static sb_dtype_set dtypes_of_rows(const sb_engine *engine, sb_release release, sb_op_id op) {
    sb_dtype_set dtypes = 0;
    for (size_t i = 0; i < engine->sampler_count; i++) {
        const sb_sampler *row = &engine->samplers[i];
        dtypes |= row->op == op && sb_release_in(release, row->releases) ? row->dtypes : 0;
    }
    return dtypes;
}

static sb_op_id op_of_rows(const sb_engine *engine, sb_release release, const sb_op *op) {
    bool borrows = (op->traits & SB_IS_NORMAL) && !dtypes_of_rows(engine, release, op->id);
    return borrows ? SB_OP_NORMAL : op->id;
}

const sb_sampler *sb_engine_sampler(const sb_engine *engine, sb_release release, const sb_op *op,
                                    const sb_dtype *dtype) {
    sb_op_id wanted = op_of_rows(engine, release, op);
    for (size_t i = 0; i < engine->sampler_count; i++) {
        const sb_sampler *row = &engine->samplers[i];
        if (row->op == wanted && sb_release_in(release, row->releases) &&
            (!dtype || sb_dtype_in(dtype, row->dtypes))) {
            return row;
        }
    }
    return NULL;
}

sb_dtype_set sb_engine_dtypes(const sb_engine *engine, sb_release release, const sb_op *op) {
    return dtypes_of_rows(engine, release, op_of_rows(engine, release, op));
}
