#include "server/work/trim.h"

#include <malloc.h>

#define PERIOD_MS 1000

static atomic_bool wanted;
static uv_timer_t timer;

static void trim(sb_job *job) {
    (void)job;
    wanted = false;
    malloc_trim(0);
}

static void on_timer(uv_timer_t *handle);

static void wait_for_next(sb_job *job) {
    (void)job;
    uv_timer_start(&timer, on_timer, PERIOD_MS, 0);
}

static void on_timer(uv_timer_t *handle) {
    static sb_job job = {.run = trim, .done = wait_for_next, .kind = SB_JOB_SLOW};
    if (wanted) {
        sb_jobs_submit(handle->data, &job);
    } else {
        wait_for_next(&job);
    }
}

void sb_trim_start(sb_jobs *jobs) {
    uv_timer_init(jobs->wake.loop, &timer);
    timer.data = jobs;
    wait_for_next(NULL);
}

void sb_trim_soon(void) {
    wanted = true;
}
