#include "api/base/arena.h"

#include <stdlib.h>

#ifdef SB_FUZZING /* A block per allocation lets AddressSanitizer see where each one ends. */
enum { GRAIN = 1, FIRST_BLOCK = 0, LARGEST_BLOCK = 0 };
#else
enum { GRAIN = 8, FIRST_BLOCK = 1000, LARGEST_BLOCK = 256 << 10 };
#endif

typedef struct sb_arena_block {
    struct sb_arena_block *previous;
    size_t used, capacity;
    _Alignas(16) char bytes[];
} block;

void *sb_arena_take(sb_arena *arena, size_t size) {
    /* Only a type whose size is a multiple of 16 can need that alignment. */
    size_t alignment = size % 16 ? GRAIN : 16;
    block *newest = arena->newest;
    size_t start = newest ? (newest->used + alignment - 1) / alignment * alignment : 0;
    if (!newest || start + size > newest->capacity) {
        size_t capacity = SB_MAX(size, SB_MIN(FIRST_BLOCK + arena->bytes, LARGEST_BLOCK));
        newest = malloc(sizeof *newest + capacity);
        if (!newest) {
            arena->failed = true;
            return NULL;
        }
        *newest = (block){.previous = arena->newest, .capacity = capacity};
        arena->newest = newest;
        arena->bytes += capacity;
        start = 0;
    }
    newest->used = start + size;
    return newest->bytes + start;
}

void *sb_take(size_t size, sb_arena *arena, sb_error *error) {
    void *memory = sb_arena_take(arena, size);
    if (!memory) {
        sb_fail_no_memory(error);
    }
    return memory;
}

bool sb_arena_free(sb_arena *arena) {
    while (arena->newest) {
        block *previous = arena->newest->previous;
        free(arena->newest);
        arena->newest = previous;
    }
    bool failed = arena->failed;
    *arena = (sb_arena){0};
    return !failed;
}
