/* libuv's thread pool, which all event loops share. Long work is cut into jobs of some
 * milliseconds, which take turns. Each kind of job waits in its own line, and each line has only a
 * few in libuv's queue, so no kind can starve another. */
#ifndef SB_POOL_H
#define SB_POOL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/queue.h>
#include <uv.h>

typedef enum {
    SB_JOB_SMALL,
    SB_JOB_BULK,
    /* It cannot be cut into steps and may take 100 MiB, so at most half the workers run one. */
    SB_JOB_LARGE_PARSE,
    SB_JOB_KINDS,
} sb_job_kind;

typedef struct sb_job {
    uv_work_t work;
    void (*run)(struct sb_job *job);  /* on a worker; it must not call libmicrohttpd */
    void (*done)(struct sb_job *job); /* on the loop */
    const atomic_bool *unwanted;      /* if it is set by then, `run` is left out */
    STAILQ_ENTRY(sb_job) link;
    sb_job_kind kind;
} sb_job;

typedef struct {
    STAILQ_HEAD(, sb_job) waiting;
    size_t in_pool;
} sb_job_line;

/* The jobs of one event loop. */
typedef struct {
    uv_loop_t *uv;
    sb_job_line lines[SB_JOB_KINDS];
    uv_timer_t parse_timer;
} sb_jobs;

extern struct sb_pool {
    int workers;
    int team; /* OpenMP threads that each worker fills with */
    _Atomic uint64_t waiting;
} sb_pool;

/* Call it once, before sb_jobs_init. */
void sb_pool_configure(int workers, int team);

/* The first call also starts the workers, so that no request has to. */
void sb_jobs_init(sb_jobs *jobs, uv_loop_t *uv);

void sb_jobs_submit(sb_jobs *jobs, sb_job *job);

bool sb_jobs_are_done(const sb_jobs *jobs);

#endif
