#include "api/work.h"

#include "api/reply/problem.h"

#include <stdlib.h>

static void free_work(sb_steps *steps) {
    sb_work *work = (sb_work *)steps;
    if (work->release) {
        work->release(work);
    }
    sb_arena_free(&work->arena);
    free(work);
}

static sb_outcome run(sb_work *work, sb_reply *reply, sb_error *error) {
    sb_arena *outer = sb_arena_enter(&work->arena);
    uint64_t deadline = sb_step_deadline();
    error->status = SB_OK;
    sb_outcome outcome;
    do {
        outcome = work->advance(work, reply, error);
    } while (outcome == SB_UNFINISHED && !work->arena.failed && sb_nanoseconds() < deadline);
    sb_arena_enter(outer);
    if (work->arena.failed) {
        sb_fail_no_memory(error);
        return SB_FAILED;
    }
    return outcome;
}

static bool step(sb_steps *steps, sb_reply *reply, int threads) {
    (void)threads;
    sb_error error;
    sb_outcome outcome = run((sb_work *)steps, reply, &error);
    if (outcome == SB_FAILED) {
        sb_reply_free(reply);
        sb_reply_refusal(reply, &error);
    }
    return outcome != SB_UNFINISHED;
}

static bool carry_on(sb_work *work, sb_reply *reply, sb_error *error) {
    reply->task = NULL;
    sb_outcome outcome = run(work, reply, error);
    if (outcome == SB_UNFINISHED) {
        reply->task = &work->steps;
    } else {
        free_work(&work->steps);
    }
    return outcome != SB_FAILED;
}

bool sb_work_start(sb_work *work, sb_reply *reply, sb_error *error) {
    work->steps.step = step;
    work->steps.free = free_work;
    work->arena = sb_arena_move();
    return carry_on(work, reply, error);
}

bool sb_work_finish(sb_reply *reply, sb_error *error) {
    while (reply->task && reply->task->step == step) {
        if (!carry_on((sb_work *)reply->task, reply, error)) {
            return false;
        }
    }
    return true;
}
