#include "api/tensor/ending.h"

#include "core/fill/reader.h"
#include "core/plan/cost.h"

bool sb_check_can_finish(const sb_limits *limits, const sb_plan *plan, uint64_t elements_read,
                         sb_error *error) {
    const sb_engine *engine = plan->draw.engine;
    if (!engine->takes_after) {
        return sb_fail(error, "engine",
                       "engine %s has no generator that goes on from draw to draw; give each draw "
                       "its own seeds or key_path",
                       engine->name);
    }
    double work = SB_MIN(SB_MAX(sb_finish_work(plan) - (double)elements_read, 0), 0x1p126);
    return sb_check_limit(limits, &limits->replay_draws, (sb_uint128)work, "shape", error);
}

sb_checkpoint *sb_find_ending(const sb_plan *plan, sb_progress *progress, sb_error *error) {
    sb_reader *reader = sb_reader_open(plan);
    bool goes_on = reader || sb_fail_no_memory(error);
    while (goes_on && !sb_reader_finish(reader)) {
        goes_on = sb_go_on(progress, error);
    }
    sb_checkpoint *ending = goes_on ? sb_reader_checkpoint(reader) : NULL;
    sb_reader_close(reader);
    if (goes_on && !ending) {
        sb_fail_no_memory(error);
    }
    return ending;
}
