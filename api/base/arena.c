#include "api/base/arena.h"

#include "core/base/error.h"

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

static _Thread_local sb_arena *entered;

sb_arena *sb_arena_enter(sb_arena *arena) {
    sb_arena *before = entered;
    entered = arena;
    return before;
}

sb_arena *sb_arena_entered(void) {
    return entered;
}

void *sb_arena_take_from(sb_arena *arena, size_t size) {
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

void *sb_arena_take(size_t size) {
    return sb_arena_take_from(entered, size);
}

sb_arena sb_arena_move(void) {
    sb_arena moved = *entered;
    *entered = (sb_arena){0};
    return moved;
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
