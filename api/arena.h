/* Memory that lasts for one call. All of jansson's comes from here, so nothing needs freeing one
 * by one, and one flag tells whether any allocation failed. */
#ifndef SB_API_ARENA_H
#define SB_API_ARENA_H

#include <jansson.h>
#include <stdbool.h>

void sb_arena_open(void);

/* Frees everything. Returns false if an allocation failed meanwhile. */
bool sb_arena_close(void);

/* Not cleared. NULL if memory runs out. */
void *sb_arena_take(size_t size);

/* json_loadb. jansson's lexer carries on after a failed allocation, with part of a token, so a
 * failure jumps straight out of it. */
json_t *sb_arena_load_json(const char *text, size_t size, size_t flags, json_error_t *error);

#endif
