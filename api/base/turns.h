/* Two hooks for a caller that must not block for long, as the server and sb_result_step must not.
 * Most requests are short, so it first makes an attempt on its own thread. If that is given up, it
 * begins again on a new thread, which runs a turn at a time. */
#ifndef SB_API_BASE_TURNS_H
#define SB_API_BASE_TURNS_H

#include "core/base/progress.h"
#include "core/platform/threads.h"

/* `progress.was_stopped` tells afterwards whether it was given up. */
typedef struct {
    sb_progress progress;
    uint64_t end;
} sb_attempt;

/* It is given up after so many turns, or once it would need much memory. With no turns, only work
 * that never calls the hook succeeds. */
sb_attempt sb_attempt_of(unsigned turns);

/* Zeros are work that has not begun, or has ended. Between turns, `progress` may be used. */
typedef struct {
    sb_progress progress;
    sb_coroutine *coroutine;
    bool must_stop;
} sb_turns;

/* `work` is to use `turns->progress`. Returns false if no thread can be had. */
bool sb_turns_begin(sb_turns *turns, void (*work)(void *context), void *context);

static inline bool sb_turns_are_left(const sb_turns *turns) {
    return turns->coroutine != NULL;
}

/* Blocks while the work has one turn. */
void sb_turns_give(sb_turns *turns, int threads);

/* Stops the work, if any is left, and waits for it to clean up. */
void sb_turns_stop(sb_turns *turns);

#endif
