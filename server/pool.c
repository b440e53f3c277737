#include "server/pool.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#define WORKERS_BEFORE_TEAMS 4
/* The core never wants fewer than four threads unless it wants one, and libgomp ends and recreates
 * threads whenever a team's size changes. */
#define LARGEST_TEAM 4
/* Enough to keep the workers busy through a turn of the loop. */
#define JOBS_PER_WORKER 3

struct sb_pool sb_pool;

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

static void run(uv_work_t *work) {
    sb_job *job = (sb_job *)work;
    sb_pool.waiting--;
    if (!*job->unwanted) {
        job->run(job);
    }
}

static void done(uv_work_t *work, int status);

static sb_job_line *line_of(sb_loop *loop, const sb_job *job) {
    return job->is_bulk ? &loop->bulk_line : &loop->small_line;
}

static void advance_line(sb_loop *loop, sb_job_line *line) {
    sb_job *first = STAILQ_FIRST(&line->waiting);
    if (first && line->in_pool < (size_t)sb_pool.workers * JOBS_PER_WORKER) {
        STAILQ_REMOVE_HEAD(&line->waiting, link);
        line->in_pool++;
        uv_queue_work(&loop->uv, &first->work, run, done);
    }
}

static void done(uv_work_t *work, int status) {
    (void)status;
    sb_loop *loop = work->loop->data;
    sb_job *job = (sb_job *)work;
    line_of(loop, job)->in_pool--;
    advance_line(loop, line_of(loop, job));
    job->done(job);
}

void sb_pool_submit(sb_loop *loop, sb_job *job) {
    sb_pool.waiting++;
    STAILQ_INSERT_TAIL(&line_of(loop, job)->waiting, job, link);
    advance_line(loop, line_of(loop, job));
}

static void do_nothing(sb_job *job) {
    (void)job;
}

void sb_pool_start(sb_loop *loop) {
    static const atomic_bool unwanted = true;
    static sb_job first = {.done = do_nothing, .unwanted = &unwanted};
    sb_pool_submit(loop, &first);
}
