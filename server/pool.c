#include "server/pool.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#define WORKERS_BEFORE_TEAMS 4
/* The core never wants fewer than four threads unless it wants one, and libgomp ends and recreates
 * threads whenever a team's size changes. */
#define LARGEST_TEAM 4
/* Enough to keep the workers busy through a turn of the loop. */
#define BULK_JOBS_PER_WORKER 3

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

static void enter_pool(sb_loop *loop, sb_job *job) {
    loop->jobs++;
    loop->bulk_jobs += job->is_bulk;
    uv_queue_work(&loop->uv, &job->work, run, done);
}

static void advance_line(sb_loop *loop) {
    sb_job *first = STAILQ_FIRST(&loop->bulk_line);
    if (first && loop->bulk_jobs < (size_t)sb_pool.workers * BULK_JOBS_PER_WORKER) {
        STAILQ_REMOVE_HEAD(&loop->bulk_line, link);
        enter_pool(loop, first);
    }
}

static void done(uv_work_t *work, int status) {
    (void)status;
    sb_loop *loop = work->loop->data;
    sb_job *job = (sb_job *)work;
    loop->jobs--;
    loop->bulk_jobs -= job->is_bulk;
    advance_line(loop);
    job->done(job);
}

void sb_pool_submit(sb_loop *loop, sb_job *job) {
    sb_pool.waiting++;
    if (job->is_bulk) {
        STAILQ_INSERT_TAIL(&loop->bulk_line, job, link);
        advance_line(loop);
    } else {
        enter_pool(loop, job);
    }
}

static void do_nothing(sb_job *job) {
    (void)job;
}

void sb_pool_start(sb_loop *loop) {
    static const atomic_bool unwanted = true;
    static sb_job first = {.done = do_nothing, .unwanted = &unwanted};
    sb_pool_submit(loop, &first);
}
