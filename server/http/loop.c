#include "server/http/loop.h"

#include "server/config/address.h"
#include "server/http/connection.h"
#include "server/http/exchange.h"
#include "server/work/pool.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct sb_timeouts sb_timeouts = {.headers = 10000, .stall = 60000, .grace = 10000};

void sb_require(int status, const char *what) {
    if (status < 0) {
        sb_quit(EXIT_FAILURE, "cannot %s: %s", what, uv_strerror(status));
    }
}

static void on_daemon_ready(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    ((sb_loop *)poll->loop->data)->daemon_due = true;
}

static void on_daemon_timer(uv_timer_t *timer) {
    ((sb_loop *)timer->loop->data)->daemon_due = true;
}

/* The daemon runs here alone, once per turn of the loop. It sends one block per connection and
 * run, and asks for the next run through a timeout of 0. */
static void before_waiting(uv_prepare_t *prepare) {
    sb_loop *loop = prepare->loop->data;
    if (loop->daemon_due) {
        loop->daemon_due = false;
        MHD_run(loop->daemon);
        MHD_UNSIGNED_LONG_LONG timeout;
        if (MHD_get_timeout(loop->daemon, &timeout) == MHD_YES) {
            uv_timer_start(&loop->daemon_timer, on_daemon_timer, timeout, 0);
        } else {
            uv_timer_stop(&loop->daemon_timer);
        }
    }
    if (loop->draining && LIST_EMPTY(&loop->connections.all) && !sb_pool_has_jobs_of(loop)) {
        uv_stop(&loop->uv);
    }
}

void sb_loop_adopt(sb_loop *loop, int fd) {
    sb_address peer;
    socklen_t size = sizeof peer;
    if (getpeername(fd, &peer.any, &size) != 0) {
        close(fd);
        return;
    }
    /* It closes the socket if it fails. */
    MHD_add_connection(loop->daemon, fd, &peer.any, size);
    loop->daemon_due = true;
}

void sb_loop_post(sb_loop *loop, int fd) {
    if (write(loop->inbox[1], &fd, sizeof fd) < 0) {
        close(fd);
    }
}

static void on_inbox(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    sb_loop *loop = poll->loop->data;
    int fds[64];
    ssize_t size = read(loop->inbox[0], fds, sizeof fds);
    for (ssize_t i = 0; i < size / (ssize_t)sizeof *fds; i++) {
        sb_loop_adopt(loop, fds[i]);
    }
}

static void on_grace_ended(uv_timer_t *timer) {
    sb_connections_drop(timer->loop->data);
}

/* libuv tells every loop of a signal. A second one ends the grace period. */
static void on_stop_signal(uv_signal_t *handle, int number) {
    (void)number;
    sb_loop *loop = handle->loop->data;
    uv_timer_start(&loop->grace_timer, on_grace_ended, loop->draining ? 0 : sb_timeouts.grace, 0);
    loop->draining = true;
    sb_connections_drain(loop);
}

/* The api reads the target as it was sent, so the daemon's decoded copy is never used. */
static size_t leave_escaped(void *context, struct MHD_Connection *connection, char *text) {
    (void)context, (void)connection;
    return strlen(text);
}

static void start_daemon(sb_loop *loop) {
    /* clang-format off */
    loop->daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | MHD_USE_NO_LISTEN_SOCKET, 0, NULL, NULL,
        sb_exchange_on_request, NULL,
        MHD_OPTION_URI_LOG_CALLBACK, sb_exchange_on_target, NULL,
        MHD_OPTION_NOTIFY_COMPLETED, sb_exchange_on_completed, NULL,
        MHD_OPTION_NOTIFY_CONNECTION, sb_connection_on_change, loop,
        MHD_OPTION_UNESCAPE_CALLBACK, leave_escaped, NULL,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)INT_MAX, /* the budget is the limit */
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)((sb_timeouts.stall + 999) / 1000),
        MHD_OPTION_END);
    /* clang-format on */
    if (!loop->daemon) {
        sb_quit(EXIT_FAILURE, "cannot start libmicrohttpd");
    }
    int fd = MHD_get_daemon_info(loop->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    sb_require(uv_poll_init(&loop->uv, &loop->daemon_poll, fd), "watch libmicrohttpd");
    uv_poll_start(&loop->daemon_poll, UV_READABLE, on_daemon_ready);
    uv_timer_init(&loop->uv, &loop->daemon_timer);
    uv_prepare_init(&loop->uv, &loop->before_waiting);
    uv_prepare_start(&loop->before_waiting, before_waiting);
}

void sb_loop_watch_signals(sb_loop *loop, sb_stop_signals *signals, uv_signal_cb on_signal) {
    sb_require(uv_signal_init(&loop->uv, &signals->terminate), "watch signals");
    sb_require(uv_signal_init(&loop->uv, &signals->interrupt), "watch signals");
    sb_require(uv_signal_start(&signals->terminate, on_signal, SIGTERM), "watch SIGTERM");
    sb_require(uv_signal_start(&signals->interrupt, on_signal, SIGINT), "watch SIGINT");
}

void sb_loop_init(sb_loop *loop) {
    sb_require(uv_loop_init(&loop->uv), "start an event loop");
    loop->uv.data = loop;
    sb_pool_join(loop);
    sb_connections_init(loop);
    start_daemon(loop);

    sb_require(uv_pipe(loop->inbox, UV_NONBLOCK_PIPE, UV_NONBLOCK_PIPE), "open a pipe");
    sb_require(uv_poll_init(&loop->uv, &loop->inbox_poll, loop->inbox[0]), "watch a pipe");
    uv_poll_start(&loop->inbox_poll, UV_READABLE, on_inbox);

    uv_timer_init(&loop->uv, &loop->grace_timer);
    sb_loop_watch_signals(loop, &loop->signals, on_stop_signal);
}

/* The handles stay open until the process ends: closing the signals' would let a late SIGTERM
 * turn a clean exit into a kill. */
void sb_loop_run(sb_loop *loop) {
    uv_run(&loop->uv, UV_RUN_DEFAULT);
    uv_poll_stop(&loop->daemon_poll);
    MHD_stop_daemon(loop->daemon);
}
