#include "server/http/listener.h"

#include "server/config/require.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ACCEPTS_PER_TURN 32
#define PAUSE_MS 20
/* Without this mark the kernel holds megabytes for each stalled reader, and a slow reader seems
 * stalled until it has taken a third of them. */
#define UNSENT_BYTES (512 << 10)

static struct {
    int fd;
    uv_poll_t poll;
    uv_timer_t pause;
    sb_stop_signals signals;
    sb_loop *loops;
    size_t loop_count, turn;
} listener;

static void on_acceptable(uv_poll_t *poll, int status, int events);

static void start_accepting(uv_timer_t *timer) {
    (void)timer;
    uv_poll_start(&listener.poll, UV_READABLE, on_acceptable);
}

/* Newcomers wait in the kernel's queue meanwhile. */
static void pause_accepting(void) {
    uv_poll_stop(&listener.poll);
    uv_timer_start(&listener.pause, start_accepting, PAUSE_MS, 0);
}

static void on_acceptable(uv_poll_t *poll, int status, int events) {
    (void)poll, (void)status, (void)events;
    for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
        if (sb_connections_open() >= sb_budgets.connections.limit + SB_SURPLUS_CONNECTIONS) {
            pause_accepting();
            return;
        }
        int fd = accept4(listener.fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (fd < 0) {
            if (errno != EAGAIN && errno != ECONNABORTED) {
                pause_accepting();
            }
            return;
        }
        size_t turn = listener.turn++ % listener.loop_count;
        (turn == 0 ? sb_loop_adopt : sb_loop_post)(&listener.loops[turn], fd);
    }
}

static void on_stop_signal(uv_signal_t *handle, int number) {
    (void)handle, (void)number;
    if (listener.fd >= 0) {
        uv_timer_stop(&listener.pause);
        uv_poll_stop(&listener.poll);
        close(listener.fd);
        listener.fd = -1;
    }
}

static bool set_option(int level, int name, int value) {
    return setsockopt(listener.fd, level, name, &value, sizeof value) == 0;
}

sb_address sb_listener_start(sb_address address, sb_loop *loops, size_t loop_count) {
    listener.loops = loops;
    listener.loop_count = loop_count;
    listener.fd = socket(address.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    socklen_t size = sb_address_size(&address);
    if (listener.fd < 0 || !set_option(SOL_SOCKET, SO_REUSEADDR, 1) ||
        bind(listener.fd, &address.any, size) || listen(listener.fd, SOMAXCONN) ||
        getsockname(listener.fd, &address.any, &size)) {
        const char *cause = errno == EADDRINUSE ? "port in use" : strerror(errno);
        sb_quit(EXIT_FAILURE, "cannot listen on %s: %s", sb_address_text(&address).text, cause);
    }
    /* Accepted sockets inherit it. Sandboxes that lack the option work without. */
    set_option(IPPROTO_TCP, TCP_NOTSENT_LOWAT, UNSENT_BYTES);

    uv_loop_t *uv = &loops[0].uv;
    sb_require(uv_poll_init(uv, &listener.poll, listener.fd), "watch the port");
    uv_timer_init(uv, &listener.pause);
    start_accepting(&listener.pause);
    sb_loop_watch_signals(&loops[0], &listener.signals, on_stop_signal);
    return address;
}
