#include "server/http/listener.h"

#include "server/config/require.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ACCEPTS_PER_TURN 256
#define CROWDED_PAUSE_MS 1 /* while the loops close their oldest surplus connections */
#define FAILED_PAUSE_MS 20
/* Without this mark the kernel holds megabytes for each stalled reader, and a slow reader seems
 * stalled until it has taken a third of them. */
#define UNSENT_BYTES (512 << 10)

typedef struct {
    int fd;
    sb_address address;
    uv_poll_t poll;
    uv_timer_t pause;
} listener;

static listener listeners[SB_MOST_ADDRESSES];
static size_t listener_count;
static sb_stop_signals signals;
static struct {
    sb_loop *loops;
    size_t count, turn;
} dealer;

static bool set_option(int fd, int level, int name, int value) {
    return setsockopt(fd, level, name, &value, sizeof value) == 0;
}

static void on_acceptable(uv_poll_t *poll, int status, int events);

static void start_accepting(uv_timer_t *pause) {
    listener *door = pause->data;
    uv_poll_start(&door->poll, UV_READABLE, on_acceptable);
}

/* Newcomers wait in the kernel's queue meanwhile. */
static void pause_accepting(listener *door, uint64_t milliseconds) {
    uv_poll_stop(&door->poll);
    uv_timer_start(&door->pause, start_accepting, milliseconds, 0);
}

static void on_acceptable(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    listener *door = poll->data;
    for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
        if (sb_connections_are_crowded()) {
            pause_accepting(door, CROWDED_PAUSE_MS);
            return;
        }
        int fd = accept4(door->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (fd < 0) {
            if (errno != EAGAIN && errno != ECONNABORTED) {
                pause_accepting(door, FAILED_PAUSE_MS);
            }
            return;
        }
        if (door->address.any.sa_family == AF_UNIX) {
            /* Its buffer does not grow by itself, and by default holds less than one block. */
            set_option(fd, SOL_SOCKET, SO_SNDBUF, UNSENT_BYTES);
        }
        size_t turn = dealer.turn++ % dealer.count;
        (turn == 0 ? sb_loop_adopt : sb_loop_post)(&dealer.loops[turn], fd);
    }
}

static void on_stop_signal(uv_signal_t *handle, int number) {
    (void)handle, (void)number;
    for (; listener_count > 0; listener_count--) {
        listener *door = &listeners[listener_count - 1];
        if (door->address.any.sa_family == AF_UNIX) {
            unlink(door->address.local.sun_path);
        }
        uv_timer_stop(&door->pause);
        uv_poll_stop(&door->poll);
        close(door->fd);
    }
}

/* A server that was killed leaves its socket's file behind. Any other file is left alone. */
static void remove_stale_socket(const sb_address *address) {
    struct stat file;
    if (lstat(address->local.sun_path, &file) != 0) {
        return;
    }
    if (!S_ISSOCK(file.st_mode)) {
        sb_quit(EXIT_FAILURE, "cannot listen on %s: it exists, and is not a socket",
                sb_address_text(address).text);
    }
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
    if (probe < 0) {
        return;
    }
    if (connect(probe, &address->any, sb_address_size(address)) != 0 && errno == ECONNREFUSED) {
        unlink(address->local.sun_path);
    }
    close(probe);
}

static int open_socket(sb_address *address) {
    bool is_local = address->any.sa_family == AF_UNIX;
    if (is_local) {
        remove_stale_socket(address);
    }
    int fd = socket(address->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    socklen_t size = sb_address_size(address);
    if (fd < 0 || !set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1) || bind(fd, &address->any, size) ||
        listen(fd, SOMAXCONN) || getsockname(fd, &address->any, &size)) {
        const char *in_use = is_local ? "socket in use" : "port in use";
        const char *cause = errno == EADDRINUSE ? in_use : strerror(errno);
        sb_quit(EXIT_FAILURE, "cannot listen on %s: %s", sb_address_text(address).text, cause);
    }
    /* Accepted sockets inherit it. Unix sockets and some sandboxes lack it, and work without. */
    set_option(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, UNSENT_BYTES);
    return fd;
}

void sb_listener_start(sb_address *addresses, size_t count, sb_loop *loops, size_t loop_count) {
    dealer.loops = loops;
    dealer.count = loop_count;
    for (; listener_count < count; listener_count++) {
        listener *door = &listeners[listener_count];
        door->fd = open_socket(&addresses[listener_count]);
        door->address = addresses[listener_count];
        door->poll.data = door->pause.data = door;
        sb_require(uv_poll_init(&loops[0].uv, &door->poll, door->fd), "watch for connections");
        uv_timer_init(&loops[0].uv, &door->pause);
        start_accepting(&door->pause);
    }
    sb_loop_watch_signals(&loops[0], &signals, on_stop_signal);
}
