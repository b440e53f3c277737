#include "server/work/pool.h"

#include "core/error.h"

#include <malloc.h>
#include <sched.h>
#include <stdlib.h>

/* Enough to keep the workers busy through a turn of the loop. */
#define JOBS_PER_WORKER 3
#define PARSE_RETRY_MS 4

struct sb_pool sb_pool;
static atomic_int large_parses;

void sb_pool_configure(int workers, int team) {
    sb_pool.workers = workers;
    sb_pool.team = team;
    setenv("UV_THREADPOOL_SIZE", sb_whole_text(sb_pool.workers).text, 1);
}

/* A batch thread keeps its share of the CPU, but on waking does not push aside the loop that has
 * just given it a job and has more to send. */
static void stop_preempting(void) {
    static _Thread_local bool stopped;
    if (!stopped && sched_getscheduler(0) == SCHED_OTHER) {
        sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    }
    stopped = true;
}

static void run(uv_work_t *work) {
    stop_preempting();
    sb_job *job = (sb_job *)work;
    sb_pool.waiting--;
    if (!*job->unwanted) {
        job->run(job);
    }
    if (job->kind == SB_JOB_LARGE_PARSE) {
        malloc_trim(0); /* or each worker's heap would keep its own peak */
        large_parses--;
    }
}

static void done(uv_work_t *work, int status);

static void retry_parse(uv_timer_t *timer);

/* Loops do not wake each other, so those that wait for a turn ask again. */
static void retry_parse_later(sb_jobs *jobs) {
    if (!uv_is_active((uv_handle_t *)&jobs->parse_timer) &&
        !STAILQ_EMPTY(&jobs->lines[SB_JOB_LARGE_PARSE].waiting)) {
        uv_timer_start(&jobs->parse_timer, retry_parse, PARSE_RETRY_MS, 0);
    }
}

static bool take_parse_turn(void) {
    if (++large_parses <= (sb_pool.workers + 1) / 2) {
        return true;
    }
    large_parses--;
    return false;
}

static void advance_line(sb_jobs *jobs, sb_job_kind kind) {
    sb_job_line *line = &jobs->lines[kind];
    sb_job *first = STAILQ_FIRST(&line->waiting);
    if (first && line->in_pool < (size_t)sb_pool.workers * JOBS_PER_WORKER &&
        (kind != SB_JOB_LARGE_PARSE || take_parse_turn())) {
        STAILQ_REMOVE_HEAD(&line->waiting, link);
        line->in_pool++;
        uv_queue_work(jobs->uv, &first->work, run, done);
    }
    retry_parse_later(jobs);
}

static void retry_parse(uv_timer_t *timer) {
    advance_line(timer->data, SB_JOB_LARGE_PARSE);
}

static void done(uv_work_t *work, int status) {
    (void)status;
    sb_jobs *jobs = work->data;
    sb_job *job = (sb_job *)work;
    jobs->lines[job->kind].in_pool--;
    if (job->kind != SB_JOB_LARGE_PARSE) {
        advance_line(jobs, job->kind);
    }
    job->done(job);
}

void sb_jobs_submit(sb_jobs *jobs, sb_job *job) {
    sb_pool.waiting++;
    job->work.data = jobs;
    STAILQ_INSERT_TAIL(&jobs->lines[job->kind].waiting, job, link);
    advance_line(jobs, job->kind);
}

bool sb_jobs_are_done(const sb_jobs *jobs) {
    for (size_t i = 0; i < SB_JOB_KINDS; i++) {
        if (jobs->lines[i].in_pool || !STAILQ_EMPTY(&jobs->lines[i].waiting)) {
            return false;
        }
    }
    return true;
}

static void do_nothing(uv_work_t *work) {
    (void)work;
}

void sb_jobs_init(sb_jobs *jobs, uv_loop_t *uv) {
    jobs->uv = uv;
    jobs->parse_timer.data = jobs;
    for (size_t i = 0; i < SB_JOB_KINDS; i++) {
        STAILQ_INIT(&jobs->lines[i].waiting);
    }
    uv_timer_init(jobs->uv, &jobs->parse_timer);
    static uv_work_t first;
    if (!first.loop) {
        uv_queue_work(jobs->uv, &first, do_nothing, NULL);
    }
}
