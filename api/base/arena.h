/* Memory that lasts while a request is worked on. Nothing in it is freed one by one, and one flag
 * tells whether any allocation failed. */
#ifndef SB_API_BASE_ARENA_H
#define SB_API_BASE_ARENA_H

#include "core/base/error.h"

/* Zeros are an empty one. */
typedef struct {
    struct sb_arena_block *newest;
    size_t bytes;
    bool failed;
} sb_arena;

/* Not cleared. NULL if memory runs out, which the second also reports. */
void *sb_arena_take(sb_arena *arena, size_t size);
void *sb_take(size_t size, sb_arena *arena, sb_error *error);

/* Leaves it empty. Returns false if an allocation failed meanwhile. */
bool sb_arena_free(sb_arena *arena);

#endif
