/* A bundle's body. It keeps the request and some 60 bytes for each tensor. A tensor's plan and its
 * piece of the header, which can take a hundred times its JSON, are made again when they are read.
 *
 * The segments are the header's opening, a piece of it for each part, its closing, and then the
 * entries in the file's order. */
#ifndef SB_API_BUNDLE_INDEX_H
#define SB_API_BUNDLE_INDEX_H

#include "api/body/body.h"
#include "api/bundle/request.h"

/* A dtype and a shape. Tensors that are alike share one. */
typedef struct sb_form {
    const sb_dtype *dtype;
    uint64_t size;
    size_t rank;
    int64_t dims[];
} sb_form;

/* It lives in the arena, which it takes over when planning ends. */
typedef struct {
    sb_segments body;
    sb_arena arena;
    sb_bundle bundle;

    const sb_entry **placed; /* in the file's order */
    size_t placed_count;
    uint64_t *ends; /* as the body's; until the header is measured, the data's count from 0 */

    /* These two are for `draws`, and are otherwise NULL. */
    size_t *parts; /* where in `placed` each named entry is */
    /* For each entry: under an engine that moves by arithmetic, the generator's offset; under any
     * other, the work of passing over the entries before it. */
    uint64_t *positions;

    sb_text metadata, opening, closing;
} sb_index;

extern const sb_layout sb_index_layout;

/* The plan of `placed[place]`. `resume` may be NULL unless the tensor is to be read. */
bool sb_index_plan(const sb_index *index, size_t place, const sb_checkpoint *resume,
                   sb_tensor *tensor, sb_error *error);

/* Adds a part's piece of the header. */
void sb_index_describe(const sb_index *index, size_t part, sb_text *piece);

/* Frees what it holds outside the arena. */
void sb_index_release(sb_index *index);

#endif
