/* A bundle's body. It keeps the request, the file's header and some 100 bytes for each tensor. A
 * tensor's plan, which can take a hundred times its JSON, is made again when it is read. */
#ifndef SB_API_BUNDLE_INDEX_H
#define SB_API_BUNDLE_INDEX_H

#include "api/body/body.h"
#include "api/bundle/request.h"

typedef struct sb_form {
    const sb_dtype *dtype;
    const sb_block *block;
    uint64_t size;
    size_t rank;
    int64_t dims[];
} sb_form;

/* It lives in the arena, which it takes over when planning ends. */
typedef struct {
    sb_body body;
    sb_arena arena;
    sb_bundle bundle;
    const sb_entry **placed; /* the entry of each segment */

    /* These two are for `draws`, and are otherwise NULL. */
    size_t *parts; /* the segment of each named entry */
    /* For each segment: under an engine that moves by arithmetic, the generator's offset; under any
     * other, the work of passing over the segments before it. */
    uint64_t *positions;
} sb_index;

/* An empty one. NULL if memory runs out. */
sb_index *sb_index_create(sb_arena *arena, sb_error *error);

/* Plans the segment's tensor, in the segment's arena. Its `resume` may be NULL unless the tensor is
 * to be read. `progress` may be NULL. */
bool sb_index_plan(const sb_index *index, sb_segment *segment, sb_progress *progress,
                   sb_error *error);

#endif
