/* Sentences about a request that is accepted, but is probably not what its author meant. */
#ifndef SB_API_WARNINGS_H
#define SB_API_WARNINGS_H

#include "core/error.h"

/* They are sent as headers, and proxies allow some 4 KiB for all of those. */
#define SB_MAX_WARNINGS 6
#define SB_WARNING_SIZE 272

/* Set the first two members to 0 to start one. */
typedef struct {
    size_t count;
    /* The place, from 1, of the one that says that `name` does nothing. A caller may have a use for
     * the name, and leave that one out. */
    size_t of_unused_name;
    char text[SB_MAX_WARNINGS][SB_WARNING_SIZE]; /* printable ASCII */
} sb_warnings;

/* Adds a sentence, unless it is there already. A byte that is not printable
 * ASCII is written as \xNN. When there are too many, the last one says so. */
void sb_warn(sb_warnings *warnings, const char *format, ...) SB_PRINTF(2);

#endif
