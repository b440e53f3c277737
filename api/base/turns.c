#include "api/base/turns.h"

#include "core/platform/clock.h"

static bool may_try_on(sb_progress *progress) {
    return sb_nanoseconds() < ((sb_attempt *)progress)->end &&
           progress->memory_bytes <= SB_LITTLE_MEMORY && !progress->changes_body;
}

sb_attempt sb_attempt_of(unsigned turns) {
    return (sb_attempt){{.hook = may_try_on, .threads = 1},
                        turns ? sb_nanoseconds() + turns * SB_TURN_NANOSECONDS : 0};
}

static bool await_turn(sb_progress *progress) {
    sb_turns *turns = (sb_turns *)progress;
    if (!turns->must_stop) {
        sb_coroutine_pause(turns->coroutine);
    }
    return !turns->must_stop;
}

bool sb_turns_begin(sb_turns *turns, void (*work)(void *context), void *context) {
    *turns = (sb_turns){.progress.hook = await_turn};
    turns->coroutine = sb_coroutine_create(work, context);
    return sb_turns_are_left(turns);
}

void sb_turns_give(sb_turns *turns, int threads) {
    turns->progress.threads = threads;
    if (!sb_coroutine_resume(turns->coroutine)) {
        turns->coroutine = NULL;
    }
}

void sb_turns_stop(sb_turns *turns) {
    if (sb_turns_are_left(turns)) {
        turns->must_stop = true;
        sb_turns_give(turns, 1);
    }
}
