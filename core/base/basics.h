/* The few macros, types and helpers that every file may use. */
#ifndef SB_BASE_BASICS_H
#define SB_BASE_BASICS_H

#include "core/seedbed.h"

#include <string.h>

#define SB_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define SB_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define SB_CACHE_LINE 64
#define SB_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SB_MAX(a, b) ((a) > (b) ? (a) : (b))

/* The most elements that a sampler or a conversion is given at once. */
#define SB_TILE 1024

/* Calls function(size, ...) with an element's size as a constant, which inlines its copies. */
#define SB_WITH_CONSTANT_SIZE(size, function, ...)                                                 \
    ((size) == 4   ? function(4, __VA_ARGS__)                                                      \
     : (size) == 2 ? function(2, __VA_ARGS__)                                                      \
     : (size) == 1 ? function(1, __VA_ARGS__)                                                      \
     : (size) == 8 ? function(8, __VA_ARGS__)                                                      \
                   : function(16, __VA_ARGS__))

__extension__ typedef __int128 sb_int128;
__extension__ typedef unsigned __int128 sb_uint128;

static inline bool sb_starts_with(const char *string, const char *start) {
    return strncmp(string, start, strlen(start)) == 0;
}

#endif
