/* Long work is ordinary blocking code, whose loops call sb_go_on. About once a turn that calls the
 * caller's hook, which may wait, or stop the work. */
#ifndef SB_BASE_PROGRESS_H
#define SB_BASE_PROGRESS_H

#include "core/base/error.h"

/* Work that occupies no more than this need not tell of it. */
#define SB_LITTLE_MEMORY (64 << 10)

/* Zeros let the work run to its end. */
typedef struct sb_progress sb_progress;
struct sb_progress {
    bool (*hook)(sb_progress *progress); /* returns false to stop the work */
    int threads;                         /* that the work may use; 0 is all */

    /* What the work tells the hook. */
    uint64_t memory_bytes; /* that it occupies, or is about to */
    double fraction;       /* of a text that has been made, from 0 to 1 */
    bool has_read_body;    /* the call's body is no longer needed */
    bool changes_body;     /* so the work cannot be begun again */
    bool has_planned;      /* every check is passed, and what is left makes the result */

    bool was_stopped;
    uint64_t turn_end;
};

/* These return false, with an error, if the work is to stop. `progress` may be NULL. */
bool sb_go_on(sb_progress *progress, sb_error *error);

/* Calls the hook even if the turn is not over, so that it hears news before the work acts on it. */
bool sb_tell_hook(sb_progress *progress, sb_error *error);

static inline bool sb_tell_memory(sb_progress *progress, uint64_t bytes, sb_error *error) {
    progress->memory_bytes = bytes;
    return bytes <= SB_LITTLE_MEMORY || sb_tell_hook(progress, error);
}

#endif
