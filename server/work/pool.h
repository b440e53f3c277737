/* libuv's thread pool, which all event loops share. Long work is cut into jobs of some
 * milliseconds, which take turns. Each kind of job waits in its own line, and each line has only a
 * few in libuv's queue, so no kind can starve another. */
#ifndef SB_POOL_H
#define SB_POOL_H

#include "server/http/loop.h"

#include <stdatomic.h>

typedef struct sb_job {
    uv_work_t work;
    void (*run)(struct sb_job *job);  /* on a worker; it must not call libmicrohttpd */
    void (*done)(struct sb_job *job); /* on the loop */
    const atomic_bool *unwanted;      /* if it is set by then, `run` is left out */
    STAILQ_ENTRY(sb_job) link;
    sb_job_kind kind;
} sb_job;

extern struct sb_pool {
    int workers;
    int team; /* OpenMP threads that each worker fills with */
    _Atomic uint64_t waiting;
} sb_pool;

/* Divides the threads into workers and teams. It may restart the program with `argv`. */
void sb_pool_configure(int threads, char **argv);

/* Opens the loop's lines, and starts the workers so that no request has to. */
void sb_pool_join(sb_loop *loop);

bool sb_pool_has_jobs_of(const sb_loop *loop);

void sb_pool_submit(sb_loop *loop, sb_job *job);

#endif
