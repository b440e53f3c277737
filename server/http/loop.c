#include "server/http/loop.h"

#include "server/config/require.h"

#include <unistd.h>

static void before_waiting(uv_prepare_t *prepare) {
    sb_loop *loop = prepare->loop->data;
    sb_daemon_run(&loop->daemon);
    if (loop->daemon.connections.draining && sb_daemon_is_idle(&loop->daemon)) {
        uv_stop(&loop->uv);
    }
}

void sb_loop_adopt(sb_loop *loop, int fd) {
    sb_daemon_adopt(&loop->daemon, fd);
}

void sb_loop_post(sb_loop *loop, int fd) {
    if (write(loop->inbox[1], &fd, sizeof fd) < 0) {
        close(fd);
    }
}

static void on_inbox(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    sb_loop *loop = poll->loop->data;
    int fds[256];
    ssize_t size = read(loop->inbox[0], fds, sizeof fds);
    for (ssize_t i = 0; i < size / (ssize_t)sizeof *fds; i++) {
        sb_loop_adopt(loop, fds[i]);
    }
}

static void on_grace_ended(uv_timer_t *timer) {
    sb_loop *loop = timer->loop->data;
    sb_connections_drop(&loop->daemon.connections);
}

/* libuv tells every loop of a signal. A second one ends the grace period, unless it is SIGHUP, of
 * which a closing terminal may send two. */
static void on_stop_signal(uv_signal_t *handle, int number) {
    sb_loop *loop = handle->loop->data;
    if (number == SIGHUP && loop->daemon.connections.draining) {
        return;
    }
    uint64_t grace = loop->daemon.connections.draining ? 0 : sb_timeouts.grace;
    uv_timer_start(&loop->grace_timer, on_grace_ended, grace, 0);
    sb_connections_drain(&loop->daemon.connections);
}

static void watch_signal(sb_loop *loop, uv_signal_t *handle, uv_signal_cb on_signal, int number) {
    sb_require(uv_signal_init(&loop->uv, handle), "watch signals");
    sb_require(uv_signal_start(handle, on_signal, number), "watch signals");
}

void sb_loop_watch_signals(sb_loop *loop, sb_stop_signals *signals, uv_signal_cb on_signal) {
    watch_signal(loop, &signals->terminate, on_signal, SIGTERM);
    watch_signal(loop, &signals->interrupt, on_signal, SIGINT);
    struct sigaction inherited;
    sigaction(SIGHUP, NULL, &inherited);
    if (inherited.sa_handler != SIG_IGN) { /* as it is under nohup */
        watch_signal(loop, &signals->hang_up, on_signal, SIGHUP);
    }
}

void sb_loop_init(sb_loop *loop) {
    sb_require(uv_loop_init(&loop->uv), "start an event loop");
    loop->uv.data = loop;
    sb_daemon_start(&loop->daemon, &loop->uv);
    uv_prepare_init(&loop->uv, &loop->before_waiting);
    uv_prepare_start(&loop->before_waiting, before_waiting);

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
    sb_daemon_stop(&loop->daemon);
}
