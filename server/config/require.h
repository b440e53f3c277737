/* For start-up, where a failure ends the program. */
#ifndef SB_REQUIRE_H
#define SB_REQUIRE_H

#include "server/config/quit.h"

#include <stdlib.h>
#include <uv.h>

/* Exits with libuv's message if `status` is an error. */
static inline void sb_require(int status, const char *what) {
    if (status < 0) {
        sb_quit(EXIT_FAILURE, "cannot %s: %s", what, uv_strerror(status));
    }
}

#endif
