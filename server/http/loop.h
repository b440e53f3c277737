/* An event loop and the libmicrohttpd daemon that it drives. All that belongs to one is touched by
 * its thread alone, so nothing here locks. */
#ifndef SB_LOOP_H
#define SB_LOOP_H

#include "server/config/flags.h"

#include <microhttpd.h>
#include <sys/queue.h>
#include <uv.h>

/* Milliseconds. */
extern struct sb_timeouts { uint64_t headers, stall, grace; } sb_timeouts;

/* The connections of a loop; connection.c keeps them. */
typedef struct {
    LIST_HEAD(, sb_connection) all;
    uv_timer_t sweep_timer;
    uint64_t next_sweep; /* 0 if none is due */
    int watched;         /* an epoll set: for the end of input, and for input while lingering */
    uv_poll_t watched_poll;
} sb_connection_set;

typedef struct {
    uv_signal_t terminate, interrupt;
} sb_stop_signals;

typedef enum {
    SB_JOB_SMALL,
    SB_JOB_BULK,
    /* It cannot be cut into steps and may take 100 MiB, so at most half the workers run one. */
    SB_JOB_LARGE_PARSE,
    SB_JOB_KINDS,
} sb_job_kind;

/* pool.c keeps these. */
typedef struct {
    STAILQ_HEAD(, sb_job) waiting;
    size_t in_pool;
} sb_job_line;

typedef struct sb_loop {
    uv_loop_t uv;
    uv_thread_t thread;
    struct MHD_Daemon *daemon;
    uv_poll_t daemon_poll;
    uv_timer_t daemon_timer;
    uv_prepare_t before_waiting;
    int inbox[2]; /* a pipe of accepted sockets */
    uv_poll_t inbox_poll;
    sb_stop_signals signals;
    uv_timer_t grace_timer;
    bool daemon_due, draining;
    sb_job_line lines[SB_JOB_KINDS];
    uv_timer_t parse_timer;
    sb_connection_set connections;
} sb_loop;

/* Exits on failure. */
void sb_loop_init(sb_loop *loop);

/* Serves until SIGTERM or SIGINT, then until its connections end or the grace period does. */
void sb_loop_run(sb_loop *loop);

/* Gives the loop an accepted socket: on its own thread, and from another. */
void sb_loop_adopt(sb_loop *loop, int fd);
void sb_loop_post(sb_loop *loop, int fd);

void sb_loop_watch_signals(sb_loop *loop, sb_stop_signals *signals, uv_signal_cb on_signal);

/* Exits with libuv's message if `status` is an error. For start-up only. */
void sb_require(int status, const char *what);

#endif
