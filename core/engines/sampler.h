/* A sampler makes the values of one op, in a group of dtypes, under one engine.
 *
 * A random-access sampler computes any element alone, and is run in parallel. A sequential one
 * walks through its draw in order, on generator state that a reader keeps between calls. Every
 * refusal belongs in `prepare`: nothing after it may fail or allocate. Both kinds write values of
 * the draw's `working` type, which the stage after them encodes. */
#ifndef SB_ENGINES_SAMPLER_H
#define SB_ENGINES_SAMPLER_H

#include "core/base/shape.h"
#include "core/ops/draw.h"

/* A unit of work is about what making one element costs. A step that can be cancelled should stay
 * near this many. */
#define SB_STEP_WORK ((uint64_t)1 << 18)

/* The work of `count` steps that cost `each`, where any that is too much for a limit is alike. */
static inline uint64_t sb_work_of(uint64_t count, uint64_t each) {
    return (uint64_t)SB_MIN((sb_uint128)count * each, SB_MAX_ELEMENTS);
}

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

/* The consecutive quads that cover `count` elements, where first % 4 + count <= SB_TILE. */
static inline sb_quads sb_quads_over(uint64_t first, size_t count) {
    const size_t batch = (size_t)4 * SB_QUAD_MULTIPLE;
    size_t batches = (first % 4 + count + batch - 1) / batch;
    return (sb_quads){.first = first / 4, .count = batches * SB_QUAD_MULTIPLE};
}

/* A sequential draw in progress. The reader advances `position` after each call. To share a draw
 * among threads it copies the walk and the generator, so neither may point into itself. */
typedef struct {
    const sb_draw *draw;
    uint64_t position;
    void *generator; /* the engine's state, which carries on from draw to draw */
    void *scratch;   /* `scratch_bytes`, not cleared */
    _Alignas(16) unsigned char local[256]; /* the sampler's own; zero when a draw begins */
} sb_walk;

typedef enum {
    SB_SLICE_DIRECT, /* in proportion to the slice */
    SB_SLICE_JUMP,   /* a jump of the generator per run */
    SB_SLICE_REPLAY, /* all that comes before it */
    SB_SLICE_WHOLE,  /* the whole tensor, in memory */
} sb_slice_cost;

/* Of weights that are finite, none negative and not all 0. */
typedef struct {
    const char *field; /* in which they came */
    double sum, least; /* the least above 0 */
    uint64_t positives;
} sb_weight_tally;

struct sb_sampler {
    /* No two rows of a table share an op, a dtype and a release. */
    sb_op_id op;
    sb_dtype_set dtypes;
    sb_releases releases;
    sb_dtype_id default_dtype; /* read from the op's first row at a release */
    sb_dtype_set libm_dtypes;
    unsigned takes; /* sb_takes */
    sb_slice_cost slice_cost;
    /* For a GPU's engine, the dtypes in which the row was matched to a real card's output. */
    sb_dtype_set matched_dtypes;
    unsigned ulp;            /* how far it may lie from the framework, where that is not 0 */
    const sb_dtype *working; /* what it writes, or NULL for the draw's own dtype */
    const char *call; /* the Python that it equals, with {seed}, {shape}, {dtype}, {low}, ... */
    const char *note; /* a quirk, or NULL */

    /* Checks the attributes and derives `params`. It runs for every request, so it is quick. */
    bool (*prepare)(sb_draw *draw, sb_error *error);
    /* Optional. Goes on from `prepare`, once a population's weights have been read. */
    bool (*take_weights)(sb_draw *draw, const sb_weight_tally *tally, sb_error *error);

    /* Random access: set one of these two. `out` need not be aligned beyond its element type. */
    void (*fill_quads)(const sb_draw *draw, const sb_quads *quads, void *out);
    void (*fill)(const sb_draw *draw, uint64_t first, size_t count, void *out);
    /* Optional, where one block of the generator serves elements that lie far apart. A long run
     * that needs no later stage is written by `shares` calls, in any order. */
    void (*fill_share)(const sb_draw *draw, uint64_t first, size_t count, size_t share,
                       size_t shares, void *out);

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
    /* Optional. The work of passing over `count` elements, if less than `count`. Where it is at
     * most half, a long read is shared among threads. */
    uint64_t (*skip_work)(const sb_draw *draw, uint64_t count);
};

#endif
