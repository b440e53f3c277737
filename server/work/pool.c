#include "server/work/pool.h"

#include <limits.h>
#include <malloc.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#define WORKERS_BEFORE_TEAMS 4
/* The core never wants fewer than four threads unless it wants one, and libgomp ends and recreates
 * threads whenever a team's size changes. */
#define LARGEST_TEAM 4
/* Enough to keep the workers busy through a turn of the loop. */
#define JOBS_PER_WORKER 3
#define PARSE_RETRY_MS 4

struct sb_pool sb_pool;
static atomic_int large_parses;

/* libgomp's threads spin for milliseconds after each region unless told otherwise, and it reads
 * the setting before main. If the restart fails, the only loss is that CPU time. */
static void restart_without_spinning(char **argv) {
    char path[PATH_MAX];
    size_t size = sizeof path;
    if (!getenv("OMP_WAIT_POLICY") && setenv("OMP_WAIT_POLICY", "passive", 0) == 0 &&
        uv_exepath(path, &size) == 0) {
        execv(path, argv);
    }
}

void sb_pool_configure(int threads, char **argv) {
    sb_pool.team = SB_MAX(1, SB_MIN(threads / WORKERS_BEFORE_TEAMS, LARGEST_TEAM));
    sb_pool.workers = threads / sb_pool.team;
    if (sb_pool.team > 1) {
        restart_without_spinning(argv);
    }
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
static void retry_parse_later(sb_loop *loop) {
    if (!uv_is_active((uv_handle_t *)&loop->parse_timer) &&
        !STAILQ_EMPTY(&loop->lines[SB_JOB_LARGE_PARSE].waiting)) {
        uv_timer_start(&loop->parse_timer, retry_parse, PARSE_RETRY_MS, 0);
    }
}

static bool take_parse_turn(void) {
    if (++large_parses <= (sb_pool.workers + 1) / 2) {
        return true;
    }
    large_parses--;
    return false;
}

static void advance_line(sb_loop *loop, sb_job_kind kind) {
    sb_job_line *line = &loop->lines[kind];
    sb_job *first = STAILQ_FIRST(&line->waiting);
    if (first && line->in_pool < (size_t)sb_pool.workers * JOBS_PER_WORKER &&
        (kind != SB_JOB_LARGE_PARSE || take_parse_turn())) {
        STAILQ_REMOVE_HEAD(&line->waiting, link);
        line->in_pool++;
        uv_queue_work(&loop->uv, &first->work, run, done);
    }
    retry_parse_later(loop);
}

static void retry_parse(uv_timer_t *timer) {
    advance_line(timer->loop->data, SB_JOB_LARGE_PARSE);
}

static void done(uv_work_t *work, int status) {
    (void)status;
    sb_loop *loop = work->loop->data;
    sb_job *job = (sb_job *)work;
    loop->lines[job->kind].in_pool--;
    if (job->kind != SB_JOB_LARGE_PARSE) {
        advance_line(loop, job->kind);
    }
    job->done(job);
}

void sb_pool_submit(sb_loop *loop, sb_job *job) {
    sb_pool.waiting++;
    STAILQ_INSERT_TAIL(&loop->lines[job->kind].waiting, job, link);
    advance_line(loop, job->kind);
}

bool sb_pool_has_jobs_of(const sb_loop *loop) {
    for (size_t i = 0; i < SB_JOB_KINDS; i++) {
        if (loop->lines[i].in_pool || !STAILQ_EMPTY(&loop->lines[i].waiting)) {
            return true;
        }
    }
    return false;
}

static void do_nothing(uv_work_t *work) {
    (void)work;
}

void sb_pool_join(sb_loop *loop) {
    for (size_t i = 0; i < SB_JOB_KINDS; i++) {
        STAILQ_INIT(&loop->lines[i].waiting);
    }
    uv_timer_init(&loop->uv, &loop->parse_timer);
    static uv_work_t first;
    if (!first.loop) {
        uv_queue_work(&loop->uv, &first, do_nothing, NULL);
    }
}
