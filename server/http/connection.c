#include "server/http/connection.h"

#include "server/http/exchange.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#define SWEEP_GAP_MS 50      /* each sweep visits every connection */
#define SURPLUS_WAIT_MS 1000 /* for the request of a connection beyond the limit */
#define DRAINING_WAIT_MS 100 /* for a request that was on its way when the signal came */
#define DISCARD_BYTES (1 << 20)

static _Atomic uint64_t open_count;

uint64_t sb_connections_open(void) {
    return open_count;
}

static void forget(sb_connection *connection) {
    LIST_REMOVE(connection, link);
    sb_claim_release(&connection->slot);
    open_count--;
    free(connection);
}

static bool watch(sb_connection *connection, int change, uint32_t events) {
    struct epoll_event event = {.events = events, .data.ptr = connection};
    return epoll_ctl(connection->loop->connections.watched, change, connection->fd, &event) == 0;
}

static void stop_lingering(sb_connection *connection) {
    watch(connection, EPOLL_CTL_DEL, 0);
    close(connection->fd);
    forget(connection);
}

static void abandon_work(sb_connection *connection) {
    if (connection->exchange) {
        connection->exchange->abandoned = true;
    }
}

void sb_connection_drop(sb_connection *connection) {
    abandon_work(connection);
    connection->dropped = true;
    connection->deadline = 0;
    shutdown(connection->fd, SHUT_RDWR);
}

static void sweep(uv_timer_t *timer);

static void sweep_by(sb_loop *loop, uint64_t deadline) {
    sb_connection_set *set = &loop->connections;
    if (!set->next_sweep || deadline < set->next_sweep) {
        set->next_sweep = deadline;
        uint64_t wait = deadline - uv_now(&loop->uv);
        uv_timer_start(&set->sweep_timer, sweep, SB_MAX(wait, SWEEP_GAP_MS), 0);
    }
}

/* After a short read the daemon waits for a new edge, and so misses an end of input that came with
 * the last bytes. While it waits for a client that has left, each sweep makes another edge. */
static void remind_daemon(sb_connection *connection) {
    if (connection->has_left && connection->deadline) {
        shutdown(connection->fd, SHUT_RD);
        sweep_by(connection->loop, uv_now(&connection->loop->uv));
    }
}

static void sweep(uv_timer_t *timer) {
    sb_loop *loop = timer->loop->data;
    loop->connections.next_sweep = 0;
    sb_connection *connection;
    LIST_FOREACH(connection, &loop->connections.all, link) {
        if (connection->deadline > uv_now(&loop->uv)) {
            sweep_by(loop, connection->deadline);
            remind_daemon(connection);
        } else if (connection->deadline) {
            sb_connection_drop(connection);
        }
    }
}

void sb_connection_allow(sb_connection *connection, uint64_t milliseconds) {
    connection->deadline = uv_now(&connection->loop->uv) + milliseconds;
    sweep_by(connection->loop, connection->deadline);
    remind_daemon(connection);
}

void sb_connection_allow_at_most(sb_connection *connection, uint64_t milliseconds) {
    if (!connection->deadline ||
        uv_now(&connection->loop->uv) + milliseconds < connection->deadline) {
        sb_connection_allow(connection, milliseconds);
    }
}

/* How long a connection with no request under way may stay, given that `usual` is wanted. */
static void allow_idle(sb_connection *connection, uint64_t usual) {
    uint64_t most = connection->loop->draining ? DRAINING_WAIT_MS
                    : connection->slot.amount  ? usual
                                               : SURPLUS_WAIT_MS;
    sb_connection_allow(connection, SB_MIN(usual, most));
}

void sb_connection_await_request(sb_connection *connection) {
    allow_idle(connection, sb_timeouts.stall);
}

void sb_connections_drain(sb_loop *loop) {
    sb_connection *connection;
    LIST_FOREACH(connection, &loop->connections.all, link) {
        if (!connection->exchange) {
            sb_connection_allow_at_most(connection, DRAINING_WAIT_MS);
        }
    }
}

void sb_connections_drop(sb_loop *loop) {
    sb_connection *connection;
    LIST_FOREACH(connection, &loop->connections.all, link) {
        sb_connection_drop(connection);
    }
}

static bool has_input(const sb_connection *connection) {
    char byte;
    return recv(connection->fd, &byte, 1, MSG_PEEK | MSG_DONTWAIT) > 0;
}

/* Closing a socket with unread input resets it, and a client that is still sending then never sees
 * its answer. So a copy of the socket stays open for a while, and its input is thrown away. */
static bool linger(sb_connection *connection) {
    if (connection->dropped || !(connection->still_sending || has_input(connection))) {
        return false;
    }
    connection->fd = fcntl(connection->fd, F_DUPFD_CLOEXEC, 0);
    if (connection->fd < 0) {
        return false;
    }
    if (!watch(connection, EPOLL_CTL_ADD, EPOLLIN)) {
        close(connection->fd);
        return false;
    }
    allow_idle(connection, sb_timeouts.headers);
    return true;
}

static void discard_input(sb_connection *connection) {
    static char unused[DISCARD_BYTES]; /* MSG_TRUNC writes nothing to it */
    ssize_t size = recv(connection->fd, unused, sizeof unused, MSG_TRUNC | MSG_DONTWAIT);
    if (size == 0 || (size < 0 && errno != EAGAIN) || connection->dropped) {
        stop_lingering(connection);
    }
}

static void on_watched(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    sb_loop *loop = poll->loop->data;
    struct epoll_event ready[64];
    int count = epoll_wait(loop->connections.watched, ready, SB_COUNT_OF(ready), 0);
    for (int i = 0; i < count; i++) {
        sb_connection *connection = ready[i].data.ptr;
        if (!connection->mhd) {
            discard_input(connection);
            continue;
        }
        if (ready[i].events & EPOLLERR) {
            abandon_work(connection);
        }
        connection->has_left = true;
        remind_daemon(connection);
    }
}

void sb_connections_init(sb_loop *loop) {
    sb_connection_set *set = &loop->connections;
    uv_timer_init(&loop->uv, &set->sweep_timer);
    set->watched = epoll_create1(EPOLL_CLOEXEC);
    sb_require(set->watched < 0 ? uv_translate_sys_error(errno)
                                : uv_poll_init(&loop->uv, &set->watched_poll, set->watched),
               "watch sockets");
    uv_poll_start(&set->watched_poll, UV_READABLE, on_watched);
}

bool sb_connection_admit(sb_connection *connection) {
    return sb_claim_raise(&connection->slot, &sb_budgets.connections, 1);
}

static sb_connection *track(sb_loop *loop, struct MHD_Connection *mhd) {
    int fd = MHD_get_connection_info(mhd, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    sb_connection *connection = malloc(sizeof *connection);
    if (!connection) {
        shutdown(fd, SHUT_RDWR);
        return NULL;
    }
    *connection = (sb_connection){.loop = loop, .mhd = mhd, .fd = fd};
    LIST_INSERT_HEAD(&loop->connections.all, connection, link);
    open_count++;
    sb_connection_admit(connection);
    allow_idle(connection, sb_timeouts.headers);
    /* The daemon does not watch a socket while it is suspended. */
    if (!watch(connection, EPOLL_CTL_ADD, EPOLLRDHUP | EPOLLONESHOT)) {
        sb_connection_drop(connection);
    }
    return connection;
}

void sb_connection_on_change(void *loop, struct MHD_Connection *mhd, void **context,
                             enum MHD_ConnectionNotificationCode change) {
    sb_connection *connection = *context;
    if (change == MHD_CONNECTION_NOTIFY_STARTED) {
        *context = track(loop, mhd);
    } else if (connection) {
        /* The daemon does not complete a request when epoll fails it. */
        if (connection->exchange) {
            sb_exchange_finish(connection->exchange, false);
        }
        connection->mhd = NULL;
        watch(connection, EPOLL_CTL_DEL, 0);
        if (!linger(connection)) {
            forget(connection);
        }
    }
}

sb_connection *sb_connection_of(struct MHD_Connection *mhd) {
    return MHD_get_connection_info(mhd, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

void sb_connection_suspend(sb_connection *connection) {
    connection->suspended = true;
    MHD_suspend_connection(connection->mhd);
}

/* A stray resume would cancel the next suspension. */
void sb_connection_resume(sb_connection *connection) {
    if (connection->suspended) {
        connection->suspended = false;
        MHD_resume_connection(connection->mhd);
        connection->loop->daemon_due = true;
    }
}
