#include "server/work/pool.h"

#include "server/config/require.h"

#include <sched.h>

typedef struct {
    sb_job_list waiting;
    uv_cond_t has_job;
} job_line;

struct sb_pool sb_pool;

static uv_mutex_t lock;
static job_line lines[SB_JOB_KINDS];

static sb_job *take_job(job_line *line) {
    uv_mutex_lock(&lock);
    while (STAILQ_EMPTY(&line->waiting)) {
        uv_cond_wait(&line->has_job, &lock);
    }
    sb_job *job = STAILQ_FIRST(&line->waiting);
    STAILQ_REMOVE_HEAD(&line->waiting, link);
    uv_mutex_unlock(&lock);
    sb_pool.waiting--;
    return job;
}

static void hand_back(sb_job *job) {
    sb_jobs *owner = job->owner;
    uv_mutex_lock(&lock);
    STAILQ_INSERT_TAIL(&owner->finished, job, link);
    uv_mutex_unlock(&lock);
    uv_async_send(&owner->wake);
}

/* Workers last as long as the process. */
static void work(void *line) {
    /* A batch thread keeps its share of the CPU, but on waking does not push aside the loop that
     * has just given it a job and has more to send. */
    if (line != &lines[SB_JOB_SMALL] && sched_getscheduler(0) == SCHED_OTHER) {
        sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    }
    for (;;) {
        sb_job *job = take_job(line);
        if (!job->unwanted || !*job->unwanted) {
            job->run(job);
        }
        hand_back(job);
    }
}

void sb_pool_staff(sb_job_kind kind, int threads) {
    STAILQ_INIT(&lines[kind].waiting);
    sb_require(uv_cond_init(&lines[kind].has_job), "start the workers");
    for (int i = 0; i < threads; i++) {
        uv_thread_t thread;
        sb_require(uv_thread_create(&thread, work, &lines[kind]), "start as many --threads");
    }
}

void sb_pool_configure(int workers, int team) {
    sb_pool.workers = workers;
    sb_pool.team = team;
    sb_require(uv_mutex_init(&lock), "start the workers");
    sb_pool_staff(SB_JOB_BULK, workers);
}

static void on_finished(uv_async_t *wake) {
    sb_jobs *jobs = wake->data;
    uv_mutex_lock(&lock);
    sb_job *next = STAILQ_FIRST(&jobs->finished);
    STAILQ_INIT(&jobs->finished);
    uv_mutex_unlock(&lock);
    while (next) {
        sb_job *job = next;
        next = STAILQ_NEXT(job, link); /* `done` may free the job, or submit it again */
        jobs->under_way--;
        job->done(job);
    }
}

void sb_jobs_init(sb_jobs *jobs, uv_loop_t *uv) {
    STAILQ_INIT(&jobs->finished);
    jobs->wake.data = jobs;
    sb_require(uv_async_init(uv, &jobs->wake, on_finished), "hear from the workers");
}

void sb_jobs_submit(sb_jobs *jobs, sb_job *job) {
    job_line *line = &lines[job->kind];
    job->owner = jobs;
    jobs->under_way++;
    sb_pool.waiting++;
    uv_mutex_lock(&lock);
    STAILQ_INSERT_TAIL(&line->waiting, job, link);
    uv_mutex_unlock(&lock);
    uv_cond_signal(&line->has_job);
}
