#include "api/arena.h"

#include "core/error.h"

#include <setjmp.h>
#include <stdlib.h>

#ifdef SB_FUZZING /* A block per allocation lets AddressSanitizer see where each one ends. */
enum { GRAIN = 1, FIRST_BLOCK = 0, LARGEST_BLOCK = 0 };
#else
enum { GRAIN = 8, FIRST_BLOCK = 8 << 10, LARGEST_BLOCK = 1 << 20 };
#endif

typedef struct block {
    struct block *previous;
    size_t used, capacity;
    _Alignas(8) char bytes[];
} block;

static _Thread_local struct {
    bool open, failed, may_jump;
    block *newest;
    jmp_buf escape;
} arena;

void *sb_arena_take(size_t size) {
    size = (size + GRAIN - 1) / GRAIN * GRAIN;
    block *newest = arena.newest;
    if (!newest || size > newest->capacity - newest->used) {
        size_t usual = newest ? SB_MIN(2 * newest->capacity, LARGEST_BLOCK) : FIRST_BLOCK;
        size_t capacity = SB_MAX(size, usual);
        newest = malloc(sizeof *newest + capacity);
        if (!newest) {
            arena.failed = true;
            if (arena.may_jump) {
                longjmp(arena.escape, 1);
            }
            return NULL;
        }
        *newest = (block){.previous = arena.newest, .capacity = capacity};
        arena.newest = newest;
    }
    newest->used += size;
    return newest->bytes + newest->used - size;
}

static void *jansson_take(size_t size) {
    return arena.open ? sb_arena_take(size) : malloc(size);
}

static void jansson_release(void *memory) {
    if (!arena.open) {
        free(memory);
    }
}

__attribute__((constructor)) static void serve_jansson(void) {
    json_set_alloc_funcs(jansson_take, jansson_release);
}

void sb_arena_open(void) {
    arena.open = true;
    arena.failed = false;
}

bool sb_arena_close(void) {
    while (arena.newest) {
        block *previous = arena.newest->previous;
        free(arena.newest);
        arena.newest = previous;
    }
    arena.open = false;
    return !arena.failed;
}

json_t *sb_arena_load_json(const char *text, size_t size, size_t flags, json_error_t *error) {
    if (setjmp(arena.escape)) {
        arena.may_jump = false;
        return NULL;
    }
    arena.may_jump = true;
    json_t *value = json_loadb(text, size, flags, error);
    arena.may_jump = false;
    return value;
}
