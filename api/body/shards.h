/* Files that each hold some of a body's tensors. */
#ifndef SB_API_BODY_SHARDS_H
#define SB_API_BODY_SHARDS_H

#include "api/body/body.h"

/* A header of its own, which the caller frees whatever the outcome, and a stretch of the body. */
typedef struct {
    sb_text header;
    uint64_t offset, size;
} sb_excerpt;

/* One tensor in the body's format, which is what its single request would give. */
bool sb_part_file(const sb_body *body, size_t index, sb_excerpt *file, sb_error *error);

/* The parts from `first` up to `end` as safetensors, with the bundle's metadata. */
bool sb_shard_file(const sb_body *body, size_t first, size_t end, sb_excerpt *file,
                   sb_error *error);

/* The `end` of a shard that starts at `first`. It takes at least one part, and more while their
 * bytes stay within `most_bytes`. */
size_t sb_shard_end(const sb_body *body, size_t first, uint64_t most_bytes);

/* The same for the first of `left` shards, which are to be about as large as each other. There must
 * be that many parts from `first` on. */
size_t sb_even_shard_end(const sb_body *body, size_t first, size_t left);

#endif
