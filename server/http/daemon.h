/* libmicrohttpd, run from an event loop. Its callbacks lead each request through request.c and
 * upload.c, which read it, answer.c, which computes the reply, and response.c, which sends it. */
#ifndef SB_DAEMON_H
#define SB_DAEMON_H

#include "server/http/connection.h"
#include "server/work/pool.h"

typedef struct {
    struct MHD_Daemon *mhd;
    uv_poll_t poll;
    uv_timer_t timer;
    sb_connections connections;
    sb_jobs jobs;
} sb_daemon;

/* Exits on failure. */
void sb_daemon_start(sb_daemon *daemon, uv_loop_t *uv);

/* Takes over an accepted socket. */
void sb_daemon_adopt(sb_daemon *daemon, int fd);

/* Does what has become due. Call it once per turn of the loop, before the loop waits. */
void sb_daemon_run(sb_daemon *daemon);

/* Whether it has neither connections nor jobs. Only then may it be stopped. */
bool sb_daemon_is_idle(const sb_daemon *daemon);
void sb_daemon_stop(sb_daemon *daemon);

#endif
