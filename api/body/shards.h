/* A reply's tensors one by one, and files that each hold some of them. All of this takes a finished
 * reply whose status is 200. */
#ifndef SB_API_BODY_SHARDS_H
#define SB_API_BODY_SHARDS_H

#include "api/formats/format.h"
#include "api/reply/reply.h"

/* One for a single tensor, and none for a reply that is text. */
size_t sb_part_count(const sb_reply *reply);

/* Parts stand in the body's order. Reading them in that order costs what reading the body does. */
sb_part sb_part_at(const sb_reply *reply, size_t index);

/* For a bundle that was not asked for `by_parts` (api.h), safetensors or indexed. */
const sb_format *sb_parts_format(const sb_reply *reply);

/* The two functions below make `file` a reply whose body is read like any other. It reads through
 * `reply`, so free it first, and use one such file at a time. After an error there is nothing to
 * free. */

/* One tensor in the reply's format, which is what its single request would give. */
bool sb_part_file(const sb_reply *reply, size_t index, sb_reply *file, sb_error *error);

/* The parts from `first` up to `end` as safetensors, with the bundle's metadata. */
bool sb_shard_file(const sb_reply *reply, size_t first, size_t end, sb_reply *file,
                   sb_error *error);

/* The `end` of a shard that starts at `first`. It takes at least one part, and more while their
 * bytes stay within `most_bytes`. */
size_t sb_shard_end(const sb_reply *reply, size_t first, uint64_t most_bytes);

#endif
