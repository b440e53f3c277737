#include "server/http/connection.h"

#include "server/config/require.h"
#include "server/work/trim.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#define SWEEP_GAP_MS 50      /* each sweep visits every connection */
#define SURPLUS_WAIT_MS 1000 /* for the request of a connection beyond the limit */
#define DRAINING_WAIT_MS 100 /* for a request that was on its way when the signal came */
#define DISCARD_BYTES (1 << 20)
#define USUAL_SURPLUS 512

struct sb_timeouts sb_timeouts = {.headers = 10000, .stall = 60000, .grace = 10000};

static _Atomic uint64_t open_count;

static uint64_t surplus_per_loop, most_surplus;

/* Twice as many may be open, since newcomers are taken in before the oldest have gone. */
uint64_t sb_connections_plan_surplus(uint64_t descriptors, uint64_t loop_count) {
    uint64_t surplus = SB_MIN(descriptors / 32, USUAL_SURPLUS);
    surplus_per_loop = SB_MAX(surplus / loop_count, 1);
    most_surplus = 2 * surplus_per_loop * loop_count;
    return most_surplus;
}

bool sb_connections_are_crowded(void) {
    return open_count >= sb_budgets.connections.limit + most_surplus;
}

static void leave_surplus(sb_connection *connection) {
    TAILQ_REMOVE(&connection->set->surplus, connection, surplus_link);
    connection->set->surplus_count--;
}

static void forget(sb_connection *connection) {
    LIST_REMOVE(connection, link);
    if (!connection->slot.amount) {
        leave_surplus(connection);
    }
    sb_trim_soon();
    sb_claim_release(&connection->slot);
    open_count--;
    free(connection);
}

static bool watch(sb_connection *connection, int change, uint32_t events) {
    struct epoll_event event = {.events = events, .data.ptr = connection};
    return epoll_ctl(connection->set->watched, change, connection->fd, &event) == 0;
}

static void stop_lingering(sb_connection *connection) {
    watch(connection, EPOLL_CTL_DEL, 0);
    close(connection->fd);
    forget(connection);
}

static void abandon_work(sb_connection *connection) {
    if (connection->request) {
        *connection->abandoned = true;
    }
}

void sb_connection_drop(sb_connection *connection) {
    abandon_work(connection);
    connection->dropped = true;
    connection->deadline = 0;
    shutdown(connection->fd, SHUT_RDWR);
}

void sb_connection_send_last(const sb_connection *connection, sb_reply *problem) {
    char head[256];
    int size = snprintf(
        head, sizeof head,
        "HTTP/1.1 %u %s\r\nConnection: close\r\n%s"
        "Content-Type: application/problem+json\r\nContent-Length: %" PRIu64 "\r\n\r\n",
        problem->status, MHD_get_reason_phrase_for(problem->status),
        problem->status == MHD_HTTP_SERVICE_UNAVAILABLE ? "Retry-After: 1\r\n" : "", problem->size);
    struct iovec pieces[] = {{head, (size_t)size}, {(void *)problem->text, problem->size}};
    sendmsg(connection->fd, &(struct msghdr){.msg_iov = pieces, .msg_iovlen = SB_COUNT_OF(pieces)},
            MSG_NOSIGNAL | MSG_DONTWAIT);
    sb_reply_free(problem);
}

/* One beyond the limit that has not been answered is told why it must go. */
static void turn_away(sb_connection *connection) {
    if (!connection->slot.amount && connection->mhd && !connection->still_sending) {
        sb_reply busy;
        sb_budget_refuse(&sb_budgets.connections, &busy);
        sb_connection_send_last(connection, &busy);
    }
    sb_connection_drop(connection);
}

void sb_connections_thin(sb_connections *set) {
    sb_connection *oldest = TAILQ_FIRST(&set->surplus);
    for (size_t left = set->surplus_count; left > surplus_per_loop; left--) {
        if (oldest->deadline) { /* or else it is being answered, or has been dropped */
            turn_away(oldest);
        }
        oldest = TAILQ_NEXT(oldest, surplus_link);
    }
}

static void sweep(uv_timer_t *timer);

static void sweep_by(sb_connections *set, uint64_t deadline) {
    if (!set->next_sweep || deadline < set->next_sweep) {
        set->next_sweep = deadline;
        uint64_t wait = deadline - uv_now(set->uv);
        uv_timer_start(&set->sweep_timer, sweep, SB_MAX(wait, SWEEP_GAP_MS), 0);
    }
}

/* After a short read the daemon waits for a new edge, and so misses an end of input that came with
 * the last bytes. While it waits for a client that has left, each sweep makes another edge. */
static void remind_daemon(sb_connection *connection) {
    if (connection->has_left && connection->deadline) {
        shutdown(connection->fd, SHUT_RD);
        sweep_by(connection->set, uv_now(connection->set->uv));
    }
}

static void sweep(uv_timer_t *timer) {
    sb_connections *set = timer->data;
    set->next_sweep = 0;
    sb_connection *connection;
    LIST_FOREACH(connection, &set->all, link) {
        if (connection->deadline > uv_now(set->uv)) {
            sweep_by(set, connection->deadline);
            remind_daemon(connection);
        } else if (connection->deadline) {
            turn_away(connection);
        }
    }
}

void sb_connection_allow(sb_connection *connection, uint64_t milliseconds) {
    connection->deadline = uv_now(connection->set->uv) + milliseconds;
    sweep_by(connection->set, connection->deadline);
    remind_daemon(connection);
}

void sb_connection_allow_at_most(sb_connection *connection, uint64_t milliseconds) {
    if (!connection->deadline ||
        uv_now(connection->set->uv) + milliseconds < connection->deadline) {
        sb_connection_allow(connection, milliseconds);
    }
}

/* How long a connection with no request under way may stay, given that `usual` is wanted. */
static void allow_idle(sb_connection *connection, uint64_t usual) {
    uint64_t most = connection->set->draining ? DRAINING_WAIT_MS
                    : connection->slot.amount ? usual
                                              : SURPLUS_WAIT_MS;
    sb_connection_allow(connection, SB_MIN(usual, most));
}

void sb_connection_await_request(sb_connection *connection) {
    allow_idle(connection, sb_timeouts.stall);
}

void sb_connections_drain(sb_connections *set) {
    set->draining = true;
    sb_connection *connection;
    LIST_FOREACH(connection, &set->all, link) {
        if (!connection->request) {
            sb_connection_allow_at_most(connection, DRAINING_WAIT_MS);
        }
    }
}

void sb_connections_drop(sb_connections *set) {
    sb_connection *connection;
    LIST_FOREACH(connection, &set->all, link) {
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
    static char unused[DISCARD_BYTES]; /* over TCP, MSG_TRUNC writes nothing to it */
    ssize_t size = recv(connection->fd, unused, sizeof unused, MSG_TRUNC | MSG_DONTWAIT);
    if (size == 0 || (size < 0 && errno != EAGAIN) || connection->dropped) {
        stop_lingering(connection);
    }
}

static void on_watched(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    sb_connections *set = poll->data;
    struct epoll_event ready[256];
    int count = epoll_wait(set->watched, ready, SB_COUNT_OF(ready), 0);
    for (int i = 0; i < count; i++) {
        sb_connection *connection = ready[i].data.ptr;
        if (!connection->mhd) {
            discard_input(connection);
            continue;
        }
        if (ready[i].events & EPOLLERR) {
            abandon_work(connection);
        }
        if (!connection->has_left) {
            /* It may still be reading. If not, the next write brings an error. */
            watch(connection, EPOLL_CTL_MOD, EPOLLONESHOT);
        }
        connection->has_left = true;
        remind_daemon(connection);
    }
}

void sb_connections_init(sb_connections *set, uv_loop_t *uv) {
    set->uv = uv;
    TAILQ_INIT(&set->surplus);
    set->sweep_timer.data = set->watched_poll.data = set;
    uv_timer_init(set->uv, &set->sweep_timer);
    set->watched = epoll_create1(EPOLL_CLOEXEC);
    sb_require(set->watched < 0 ? uv_translate_sys_error(errno)
                                : uv_poll_init(set->uv, &set->watched_poll, set->watched),
               "watch sockets");
    uv_poll_start(&set->watched_poll, UV_READABLE, on_watched);
}

bool sb_connection_admit(sb_connection *connection) {
    if (!connection->slot.amount && sb_claim_set(&connection->slot, &sb_budgets.connections, 1)) {
        leave_surplus(connection);
    }
    return connection->slot.amount;
}

sb_connection *sb_connection_open(sb_connections *set, struct MHD_Connection *mhd) {
    int fd = MHD_get_connection_info(mhd, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    sb_connection *connection = malloc(sizeof *connection);
    if (!connection) {
        shutdown(fd, SHUT_RDWR);
        return NULL;
    }
    *connection = (sb_connection){.set = set, .mhd = mhd, .fd = fd};
    LIST_INSERT_HEAD(&set->all, connection, link);
    TAILQ_INSERT_TAIL(&set->surplus, connection, surplus_link);
    set->surplus_count++;
    open_count++;
    sb_connection_admit(connection);
    allow_idle(connection, sb_timeouts.headers);
    /* The daemon does not watch a socket while it is suspended. */
    if (!watch(connection, EPOLL_CTL_ADD, EPOLLRDHUP | EPOLLONESHOT)) {
        sb_connection_drop(connection);
    }
    return connection;
}

void sb_connection_close(sb_connection *connection) {
    connection->mhd = NULL;
    watch(connection, EPOLL_CTL_DEL, 0);
    if (!linger(connection)) {
        forget(connection);
    }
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
        connection->set->daemon_due = true;
    }
}
