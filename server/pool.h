/* libuv's thread pool, which all event loops share. Long work is cut into jobs of some
 * milliseconds, which take turns. Bulk jobs and those of small requests wait in separate lines, and
 * each line has only a few in libuv's queue, so neither kind can starve the other. */
#ifndef SB_POOL_H
#define SB_POOL_H

#include "server/loop.h"

#include <stdatomic.h>

typedef struct sb_job {
    uv_work_t work;
    void (*run)(struct sb_job *job);  /* on a worker; it must not call libmicrohttpd */
    void (*done)(struct sb_job *job); /* on the loop */
    const atomic_bool *unwanted;      /* if it is set by then, `run` is left out */
    STAILQ_ENTRY(sb_job) link;
    bool is_bulk;
} sb_job;

extern struct sb_pool {
    int workers;
    int team; /* OpenMP threads that each worker fills with */
    _Atomic uint64_t waiting;
} sb_pool;

/* Divides the threads into workers and teams. It may restart the program with `argv`. */
void sb_pool_configure(int threads, char **argv);

/* Starts the workers, so that no request has to. */
void sb_pool_start(sb_loop *loop);

void sb_pool_submit(sb_loop *loop, sb_job *job);

#endif
