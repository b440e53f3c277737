/* Long work is cut into steps, so that requests take turns and one can be dropped midway. */
#ifndef SB_API_STEP_H
#define SB_API_STEP_H

#include <stdint.h>
#include <time.h>

/* What a piece of work came to. A failure is described in the function's sb_error. */
typedef enum { SB_FAILED, SB_UNFINISHED, SB_FINISHED } sb_outcome;

#define SB_STEP_NANOSECONDS 3000000

/* The clock decides only where a step ends, never a byte of the result. */
static inline uint64_t sb_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline uint64_t sb_step_deadline(void) {
    return sb_nanoseconds() + SB_STEP_NANOSECONDS;
}

#endif
