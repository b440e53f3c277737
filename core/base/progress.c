#include "core/base/progress.h"

#include "core/platform/clock.h"

bool sb_tell_hook(sb_progress *progress, sb_error *error) {
    if (!progress || !progress->hook) {
        return true;
    }
    progress->was_stopped = progress->was_stopped || !progress->hook(progress);
    progress->turn_end = 0;
    return !progress->was_stopped || sb_fail(error, NULL, "the work was stopped");
}

bool sb_go_on(sb_progress *progress, sb_error *error) {
    if (!progress || !progress->hook) {
        return true;
    }
    uint64_t now = sb_nanoseconds();
    progress->turn_end = progress->turn_end ? progress->turn_end : now + SB_TURN_NANOSECONDS;
    return (now < progress->turn_end && !progress->was_stopped) || sb_tell_hook(progress, error);
}
