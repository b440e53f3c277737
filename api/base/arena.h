/* Memory that lasts while a request is worked on. Nothing in it is freed one by one, and one flag
 * tells whether any allocation failed. */
#ifndef SB_API_BASE_ARENA_H
#define SB_API_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

/* Zeros are an empty one. */
typedef struct {
    struct sb_arena_block *newest;
    size_t bytes;
    bool failed;
} sb_arena;

/* Makes `arena` the one that this thread takes from. Returns the one before it, which the caller
 * enters again when it is done. */
sb_arena *sb_arena_enter(sb_arena *arena);

sb_arena *sb_arena_entered(void);

/* Not cleared. NULL if memory runs out. The first takes from the entered arena. */
void *sb_arena_take(size_t size);
void *sb_arena_take_from(sb_arena *arena, size_t size);

/* Empties the entered arena into the result, for work that outlasts it. */
sb_arena sb_arena_move(void);

/* Leaves it empty. Returns false if an allocation failed meanwhile. */
bool sb_arena_free(sb_arena *arena);

#endif
