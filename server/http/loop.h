/* An event loop, with its daemon. All that belongs to one is touched by its thread alone, so
 * nothing here locks. */
#ifndef SB_LOOP_H
#define SB_LOOP_H

#include "server/http/daemon.h"

typedef struct {
    uv_signal_t terminate, interrupt, hang_up;
} sb_stop_signals;

typedef struct {
    uv_loop_t uv;
    uv_thread_t thread;
    sb_daemon daemon;
    uv_prepare_t before_waiting;
    int inbox[2]; /* a pipe of accepted sockets */
    uv_poll_t inbox_poll;
    sb_stop_signals signals;
    uv_timer_t grace_timer;
} sb_loop;

/* Exits on failure. */
void sb_loop_init(sb_loop *loop);

/* Serves until a stop signal comes, and then until its connections or the grace period end. */
void sb_loop_run(sb_loop *loop);

/* Gives the loop an accepted socket: on its own thread, and from another. */
void sb_loop_adopt(sb_loop *loop, int fd);
void sb_loop_post(sb_loop *loop, int fd);

void sb_loop_watch_signals(sb_loop *loop, sb_stop_signals *signals, uv_signal_cb on_signal);

#endif
