/* What the work on one request is given. */
#ifndef SB_API_BASE_CONTEXT_H
#define SB_API_BASE_CONTEXT_H

#include "api/base/arena.h"
#include "api/base/limits.h"
#include "core/base/progress.h"

typedef struct {
    const sb_limits *limits;
    sb_progress *progress;
    sb_arena *arena;
} sb_context;

/* For loops whose memory grows: checks the limit on it, and goes on as sb_go_on does. */
static inline bool sb_go_on_holding(const sb_context *context, uint64_t bytes, sb_error *error) {
    context->progress->memory_bytes = bytes;
    return sb_check_memory(context->limits, bytes, NULL, error) &&
           sb_go_on(context->progress, error);
}

#endif
