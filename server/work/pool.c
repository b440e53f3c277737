#include "server/work/pool.h"

#include "server/config/require.h"
#include "server/system/system.h"

typedef struct {
    sb_job_list waiting;
    uint64_t time_had; /* in nanoseconds */
} job_line;

/* The threads of one kind of job. */
typedef struct {
    job_line lines[SB_LINES];
    uint64_t least_time_had; /* among the lines that had jobs, when one was last taken */
    uv_cond_t has_job;
} job_crew;

struct sb_pool sb_pool;

static uv_mutex_t lock;
static job_crew crews[SB_JOB_KINDS];

/* NULL if no job waits. */
static job_line *least_served(job_crew *crew) {
    job_line *least = NULL;
    for (job_line *line = crew->lines; line < crew->lines + SB_LINES; line++) {
        if (!STAILQ_EMPTY(&line->waiting) && (!least || line->time_had < least->time_had)) {
            least = line;
        }
    }
    return least;
}

static sb_job *take_job(job_crew *crew) {
    uv_mutex_lock(&lock);
    job_line *line;
    while (!(line = least_served(crew))) {
        uv_cond_wait(&crew->has_job, &lock);
    }
    crew->least_time_had = line->time_had;
    sb_job *job = STAILQ_FIRST(&line->waiting);
    STAILQ_REMOVE_HEAD(&line->waiting, link);
    uv_mutex_unlock(&lock);
    sb_pool.waiting--;
    return job;
}

static void hand_back(sb_job *job, uint64_t nanoseconds) {
    sb_jobs *owner = job->owner;
    uv_mutex_lock(&lock);
    crews[job->kind].lines[job->line].time_had += nanoseconds;
    STAILQ_INSERT_TAIL(&owner->finished, job, link);
    uv_mutex_unlock(&lock);
    uv_async_send(&owner->wake);
}

/* Workers last as long as the process. */
static void work(void *crew) {
    if (crew != &crews[SB_JOB_SMALL]) {
        sb_become_batch_thread();
    }
    for (;;) {
        sb_job *job = take_job(crew);
        uint64_t started = uv_hrtime();
        bool is_bulk = job->kind == SB_JOB_BULK;
        sb_pool.busy += is_bulk;
        if (!job->unwanted || !*job->unwanted) {
            job->run(job);
        }
        sb_pool.busy -= is_bulk;
        hand_back(job, uv_hrtime() - started);
    }
}

static void start_crew(sb_job_kind kind, int threads) {
    job_crew *crew = &crews[kind];
    for (size_t i = 0; i < SB_LINES; i++) {
        STAILQ_INIT(&crew->lines[i].waiting);
    }
    sb_require(uv_cond_init(&crew->has_job), "start the workers");
    for (int i = 0; i < threads; i++) {
        uv_thread_t thread;
        sb_require(uv_thread_create(&thread, work, crew), "start as many --threads");
    }
}

void sb_pool_start(int workers, int team) {
    sb_pool.workers = workers;
    sb_pool.team = team;
    sb_require(uv_mutex_init(&lock), "start the workers");
    start_crew(SB_JOB_BULK, workers);
    start_crew(SB_JOB_SMALL, (workers + 1) / 2);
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
    job_crew *crew = &crews[job->kind];
    job_line *line = &crew->lines[job->line];
    job->owner = jobs;
    jobs->under_way++;
    sb_pool.waiting++;
    uv_mutex_lock(&lock);
    /* A line saves up no time while it is empty. */
    line->time_had = SB_MAX(line->time_had, crew->least_time_had);
    STAILQ_INSERT_TAIL(&line->waiting, job, link);
    uv_mutex_unlock(&lock);
    uv_cond_signal(&crew->has_job);
}
