#include "core/engines/engine.h"

#include "core/base/spelling.h"

const sb_engine *const sb_engines[] = {
#define SB_ENGINE(id) &sb_engine_##id,
#include "core/engines/engines.def"
#undef SB_ENGINE
};

const size_t sb_engine_count = sizeof sb_engines / sizeof(const sb_engine *);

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

bool sb_engine_take_version(const char *version, sb_draw *draw, sb_error *error) {
    const sb_engine *named = draw->engine;
    const sb_versions *versions = named->versions;
    sb_release release;
    if (!sb_release_parse(version, &release, error)) {
        return false;
    }
    if (release < versions->first || release > versions->last) {
        return sb_fail(error, "version",
                       "engine %s was compared with the releases from %s to %s; got %s",
                       versions->engine->name, sb_release_text(versions->first).text,
                       sb_release_text(versions->last).text, sb_release_text(release).text);
    }
    if (named != versions->engine &&
        sb_release_without_patch(release) != sb_release_without_patch(named->release)) {
        return sb_fail(error, "version", "%s names another release than %s; give the engine as %s",
                       named->name, sb_release_text(release).text, versions->engine->name);
    }
    draw->release = versions->patches_agree ? sb_release_without_patch(release) : release;
    draw->engine = versions->engine;
    for (size_t i = 0; i < sb_engine_count; i++) {
        if (sb_engines[i]->versions == versions && sb_engines[i]->release == draw->release) {
            draw->engine = sb_engines[i];
        }
    }
    return true;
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
