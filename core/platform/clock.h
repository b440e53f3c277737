/* The clock decides only where a turn ends, never a byte of a result. */
#ifndef SB_PLATFORM_CLOCK_H
#define SB_PLATFORM_CLOCK_H

#include "core/platform/system.h"

/* A turn is how long a request computes before others may, or before it can be stopped. */
#define SB_TURN_NANOSECONDS ((uint64_t)3000000)

/* Of a turn that starts now. */
static inline uint64_t sb_turn_end(void) {
    return sb_nanoseconds() + SB_TURN_NANOSECONDS;
}

#endif
