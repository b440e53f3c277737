/* What an engine provides: a table of samplers, and how its generator is seeded and moved. */
#ifndef SB_ENGINES_ENGINE_H
#define SB_ENGINES_ENGINE_H

#include "core/dtypes/arithmetic.h"
#include "core/dtypes/cast.h"
#include "core/engines/sampler.h"

/* The ways to write a seed, beyond one integer of 64 bits. */
typedef enum {
    SB_SEED_LIST = 1,
    SB_SEED_WIDE = 2,   /* up to 256 bits */
    SB_SEED_SIGNED = 4, /* -1 is another seed than 2^64 - 1 */
    SB_SEED_PAIR = 8,   /* a list of two stands for seed and seed2 */
    SB_SEED_INT64 = 16, /* both seeds are written with a sign, and lie below 2^63 */
} sb_seed_form;

/* A request's `device`: a name, or else the two figures. */
typedef struct {
    const char *name;
    sb_device geometry;
} sb_device_spec;

/* What a request's `version` may name: the releases that were compared. */
typedef struct {
    const sb_engine *engine; /* which takes those that have no engine name of their own */
    sb_release first, last;
    bool patches_agree; /* then 2.9.1 counts as 2.9.0 */
} sb_versions;

typedef struct sb_word_source sb_word_source;

struct sb_engine {
    const char *name;
    const char *aliases;   /* separated by spaces, or NULL */
    const char *reference; /* the framework and version that it equals */
    const char *seeding;   /* the Python that comes before a sampler's `call` */
    const char *quirks;
    unsigned stream_version; /* in every ETag; sb_correction changes only some */
    unsigned seed_forms;     /* sb_seed_form */
    bool takes_after;        /* then it has `advance`, or all its samplers are sequential */
    bool takes_offset, takes_spare;
    bool like_lends_dtype;       /* even to an op that follows ONNX */
    bool dtypes_count_bytes;     /* in its framework, so i8 and u8 could mean two types */
    const sb_word_source *words; /* only for a stream of seedbed's own; see words.h */
    /* For a request with no `version`. 0 suits a table with no ranges. A sampler reads its draw's
     * release, and never this. */
    sb_release release;
    /* Optional; without it `version` is refused. Engines that share it are one engine, named at
     * different releases. */
    const sb_versions *versions;
    const sb_cast_rule *cast;
    sb_arithmetic_rule arithmetic;
    const sb_sampler *samplers;
    size_t sampler_count;
    /* Why an op that the framework has, and no row does, is not offered; or NULL. */
    const char *why_not[SB_OP_COUNT];

    /* Optional. Gives the seeds that a request left out their meaning, where that is not 0. */
    void (*default_seeds)(sb_draw *draw, bool has_seed, bool has_seed2);
    /* Optional. Refuses seeds that the framework does not take. Runs before `prepare`. */
    bool (*check_seeds)(const sb_draw *draw, sb_error *error);
    /* Optional; without it `device` is refused. Runs only if the request has one. */
    bool (*find_device)(const sb_device_spec *given, sb_device *device, sb_error *error);
    /* Optional. Gives `random_` with no attributes the bounds of its dtype. */
    bool (*take_bare_random)(sb_draw *draw, sb_error *error);
    /* For a generator that moves by arithmetic, in place of a replay. `next->offset` starts as
     * `earlier->offset`, and is to be moved past all repeats of `earlier`, which may be empty. Runs
     * before `check_seeds` and `prepare` of `next`. */
    bool (*advance)(const sb_draw *earlier, sb_draw *next, sb_error *error);
    /* For sequential samplers. `draw` is the one asked for, not one of `after`. The generator must
     * come to stand at `draw->offset`, and hold back `draw->spare`. */
    size_t generator_size;
    void (*seed_generator)(void *generator, const sb_draw *draw);
    /* Optional. The offset and spare from which `seed_generator` would make this generator. */
    sb_position (*tell)(const void *generator);
};

/* Such an engine follows no framework. It derives streams from names, and its patches take ops. */
static inline bool sb_has_own_stream(const sb_engine *engine) {
    return engine->words != NULL;
}

#define SB_ENGINE(id) extern const sb_engine sb_engine_##id;
#include "core/engines/engines.def"
#undef SB_ENGINE

extern const sb_engine *const sb_engines[];
extern const size_t sb_engine_count;

/* A NULL spelling is the default engine. */
const sb_engine *sb_engine_find(const char *spelling, sb_error *error);

/* Moves to a release, and to the engine that is named for it if there is one. So a release has one
 * canonical URL, however it was spelled. */
bool sb_engine_take_version(const char *version, sb_draw *draw, sb_error *error);

/* The row for an op and dtype, or with a NULL dtype the op's first row; NULL if there is none. */
const sb_sampler *sb_engine_sampler(const sb_engine *engine, sb_release release, const sb_op *op,
                                    const sb_dtype *dtype);
sb_dtype_set sb_engine_dtypes(const sb_engine *engine, sb_release release, const sb_op *op);

static inline const sb_cast_rule *sb_draw_cast_rule(const sb_draw *draw) {
    return sb_cast_rule_at(draw->engine->cast, draw->release);
}

#endif
