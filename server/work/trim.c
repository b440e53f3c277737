#include "server/work/trim.h"

#include "server/system/system.h"

#define PERIOD_MS 1000
/* A trim locks the heaps, and so holds up the loops, for as long as it has pages to give back.
 * When a crowd leaves at once, their memory therefore goes in several short trims. */
#define MANY_CALLS 500
#define CHECK_MS 50

static atomic_uint calls; /* of sb_trim_soon, since the last trim */
static uint64_t last_trim;
static uv_timer_t timer;

static void trim(sb_job *job) {
    (void)job;
    calls = 0;
    malloc_trim(0);
}

static void on_timer(uv_timer_t *handle);

static void wait_for_next(sb_job *job) {
    (void)job;
    uv_timer_start(&timer, on_timer, CHECK_MS, 0);
}

static void on_timer(uv_timer_t *handle) {
    static sb_job job = {.run = trim, .done = wait_for_next, .kind = SB_JOB_BULK};
    uint64_t now = uv_now(handle->loop);
    if (calls >= MANY_CALLS || (calls && now - last_trim >= PERIOD_MS)) {
        last_trim = now;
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
    calls++;
}
