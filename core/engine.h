/* What an engine provides: a table of samplers, one per op and group of dtypes.
 *
 * A random-access sampler computes any element alone, and is run in parallel. A sequential one
 * walks through its draw in order, on generator state that a reader keeps between calls. Every
 * refusal belongs in `prepare`: nothing after it may fail or allocate. */
#ifndef SB_ENGINE_H
#define SB_ENGINE_H

#include "core/dtypes/dtype.h"
#include "core/op.h"

/* The most elements that a sampler is asked for at once. */
#define SB_TILE 1024

/* Work is counted in draws: about what generating one element costs. A step that can be cancelled
 * should stay near this many. */
#define SB_STEP_DRAWS ((uint64_t)1 << 18)

typedef struct sb_sampler sb_sampler;

/* One call of a framework's function, with every default filled in. */
typedef struct {
    const sb_op *op;
    const sb_sampler *sampler;
    const sb_dtype *dtype;
    uint64_t count; /* elements before slicing; 0 while a dimension is unknown */
    uint64_t repeat;
    uint64_t seed;
    uint64_t seed2;
    const sb_key_step *key_path;
    size_t key_path_count;

    /* Attributes are never NaN. An op without mean and std has 0 and 1. */
    double attr[SB_SLOT_COUNT];
    unsigned given; /* bit `slot` is set where the request named the attribute */
    /* Exact, for randint and for an integer constant (`low`). low and high - 1 fit the dtype. */
    sb_int128 low, high;
    /* bernoulli's input, or NULL. Its values, like p, lie in [0, 1]. */
    const void *x;
    const sb_dtype *x_dtype;

    /* The rest is for `prepare` to set. */
    bool uses_libm;       /* starts as the sampler's `libm_dtypes` says */
    size_t scratch_bytes; /* what `build` needs */
    uint64_t build_draws; /* what `build` costs */
    _Alignas(16) unsigned char params[160];
} sb_draw;

/* Views a byte array of sb_draw or sb_walk as the sampler's own struct. */
#define SB_VIEW(type, bytes)                                                                       \
    ((void)sizeof(char[sizeof(type) <= sizeof(bytes) ? 1 : -1]), (type *)(bytes))
#define SB_PARAMS(type, draw) SB_VIEW(type, (draw)->params)

/* Quad q is elements 4q to 4q + 3. A list of quads lets one call serve many narrow runs of a slice.
 * `count` is a multiple of SB_QUAD_MULTIPLE, at most SB_TILE / 4, so quads may lie past the
 * tensor's end. */
#define SB_QUAD_MULTIPLE 16
typedef struct {
    uint64_t first; /* of consecutive quads, when `list` is NULL */
    const uint64_t *list;
    size_t count;
} sb_quads;

static inline uint64_t sb_quad_at(const sb_quads *quads, size_t i) {
    return quads->list ? quads->list[i] : quads->first + i;
}

/* A sequential draw in progress. The reader advances `position` after each call. */
typedef struct {
    const sb_draw *draw;
    uint64_t position;
    void *generator; /* the engine's state, which carries on from draw to draw */
    void *scratch;   /* `scratch_bytes`, not cleared */
    _Alignas(16) unsigned char local[256]; /* the sampler's own; zero when a draw begins */
} sb_walk;

typedef enum {
    SB_TAKES_SEED2 = 1,
    SB_TAKES_KEY_PATH = 2,
    SB_TAKES_X = 4,
} sb_takes;

typedef enum {
    SB_SLICE_DIRECT, /* in proportion to the slice */
    SB_SLICE_JUMP,   /* a jump of the generator per run */
    SB_SLICE_REPLAY, /* all that comes before it */
    SB_SLICE_WHOLE,  /* the whole tensor, in memory */
} sb_slice_cost;

struct sb_sampler {
    sb_op_id op;
    sb_dtype_set dtypes;
    sb_dtype_id default_dtype; /* read from the op's first row */
    sb_dtype_set libm_dtypes;
    unsigned takes; /* sb_takes */
    sb_slice_cost slice_cost;
    const char *call; /* the Python that it equals, with {seed}, {shape}, {dtype}, {low}, ... */
    const char *note; /* a quirk, or NULL */

    /* Checks the attributes and derives `params`. It runs for every request, so it is quick. */
    bool (*prepare)(sb_draw *draw, sb_error *error);

    /* Random access: set one of these two. `out` need not be aligned beyond its element type. */
    void (*fill_quads)(const sb_draw *draw, const sb_quads *quads, void *out);
    void (*fill)(const sb_draw *draw, uint64_t first, size_t count, void *out);

    /* Sequential: `next` writes the next `count` elements, at most SB_TILE. Once `position`
     * reaches the draw's end, by `next` or `skip`, the generator must be as the framework leaves
     * it. None of these is called for an empty draw. */
    void (*next)(sb_walk *walk, size_t count, void *out);
    /* Optional. Works one step on the whole tensor, in `scratch`, before any `next` or `skip`.
     * Returns true when it is done. */
    bool (*build)(sb_walk *walk);
    /* Optional, where `next` is not the cheapest way. Passes over 1 to `count` elements in one
     * step, and returns how many. */
    uint64_t (*skip)(sb_walk *walk, uint64_t count);
    /* Optional. What passing over `count` elements costs in draws, if less than `count`. */
    uint64_t (*skip_draws)(const sb_draw *draw, uint64_t count);
};

typedef struct {
    const char *name;
    const char *reference; /* the framework and version that it equals */
    const char *seeding;   /* the Python that comes before a sampler's `call` */
    const char *quirks;
    unsigned stream_version; /* in every ETag: raise it when a wrong result is corrected */
    bool takes_after;        /* then all its samplers are sequential */
    const sb_sampler *samplers;
    size_t sampler_count;
    /* Why an op that the framework has is not offered, or NULL. */
    const char *why_not[SB_OP_COUNT];

    /* Optional. Refuses seeds that the framework does not take. Runs before `prepare`. */
    bool (*check_seeds)(const sb_draw *draw, sb_error *error);
    /* For sequential samplers. `draw` is the one asked for, not one of `after`. */
    size_t generator_size;
    void (*seed_generator)(void *generator, const sb_draw *draw);
} sb_engine;

#define SB_ENGINE(id) extern const sb_engine sb_engine_##id;
#include "core/engines.def"
#undef SB_ENGINE

extern const sb_engine *const sb_engines[];
extern const size_t sb_engine_count;

const sb_engine *sb_engine_find(const char *spelling, sb_error *error);

/* The row for an op and dtype, or with a NULL dtype the op's first row; NULL if there is none.
 * standard_normal falls back on normal. */
const sb_sampler *sb_engine_sampler(const sb_engine *engine, const sb_op *op,
                                    const sb_dtype *dtype);
sb_dtype_set sb_engine_dtypes(const sb_engine *engine, const sb_op *op);

/* Refuses an attribute: "std must be <rule>; got -1". */
bool sb_fail_attr(sb_error *error, const sb_draw *draw, sb_slot slot, const char *rule);

#endif
