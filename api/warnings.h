/* Sentences about a request that is accepted, but is probably not what its author meant. */
#ifndef SB_API_WARNINGS_H
#define SB_API_WARNINGS_H

#include "core/error.h"

/* They are sent as headers, and proxies allow some 4 KiB for all of those. */
#define SB_MAX_WARNINGS 6
#define SB_WARNING_SIZE 272

/* Set `count` to 0 to start one. */
typedef struct {
    size_t count;
    char text[SB_MAX_WARNINGS][SB_WARNING_SIZE]; /* printable ASCII */
} sb_warnings;

/* Adds a sentence, unless it is there already or `warnings` is NULL. A byte that is not printable
 * ASCII is written as \xNN. When there are too many, the last one says so. */
void sb_warn(sb_warnings *warnings, const char *format, ...) SB_PRINTF(2);

#endif
