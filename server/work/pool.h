/* The threads that compute, which all event loops share. Long work is cut into jobs of some
 * milliseconds, which take turns. Small jobs have threads of their own, so they never wait for
 * bulk ones. libuv's own pool has only one line. */
#ifndef SB_POOL_H
#define SB_POOL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/queue.h>
#include <uv.h>

typedef enum {
    SB_JOB_BULK,  /* a turn of a long request */
    SB_JOB_SMALL, /* all of a small request, or one of its few turns */
    SB_JOB_KINDS,
} sb_job_kind;

/* A job waits only behind those in its own line: the lines of a kind share its threads' time
 * equally, however long each is. So a stream of short requests cannot starve one that needs a
 * thousand turns, and a crowd of endless ones cannot hold up a short one. */
typedef enum {
    SB_LINE_EARLY,    /* a request's first turns at making its result */
    SB_LINE_LATE,     /* its further turns */
    SB_LINE_PLANNING, /* parsing and planning, whose work is bounded by the request's size */
    SB_LINES,
} sb_line;

#define SB_EARLY_TURNS 32

static inline sb_line sb_line_after(uint64_t turns) {
    return turns < SB_EARLY_TURNS ? SB_LINE_EARLY : SB_LINE_LATE;
}

typedef struct sb_jobs sb_jobs;

typedef struct sb_job {
    void (*run)(struct sb_job *job);  /* on a worker; it must not call libmicrohttpd */
    void (*done)(struct sb_job *job); /* on the loop */
    const atomic_bool *unwanted;      /* may be NULL; if it is set by then, `run` is left out */
    sb_job_kind kind;
    sb_line line;
    sb_jobs *owner;
    STAILQ_ENTRY(sb_job) link;
} sb_job;

typedef STAILQ_HEAD(sb_job_list, sb_job) sb_job_list;

/* The jobs of one event loop. */
struct sb_jobs {
    uv_async_t wake;
    sb_job_list finished; /* under the pool's lock */
    size_t under_way;
};

extern struct sb_pool {
    int workers;      /* for bulk jobs */
    int team;         /* OpenMP threads that each of those fills with */
    _Atomic int busy; /* of those workers */
    _Atomic uint64_t waiting;
} sb_pool;

/* Starts the workers, and half as many for small jobs. This and the next exit on failure. */
void sb_pool_start(int workers, int team);

void sb_jobs_init(sb_jobs *jobs, uv_loop_t *uv);

void sb_jobs_submit(sb_jobs *jobs, sb_job *job);

#endif
