/* What libmicrohttpd leaves undone for a socket: a limit across loops, deadlines that a trickle of
 * bytes does not extend, noticing a client that left, and a close that loses no answer. */
#ifndef SB_CONNECTION_H
#define SB_CONNECTION_H

#include "server/config/budget.h"

#include <microhttpd.h>
#include <sys/queue.h>
#include <uv.h>

/* Milliseconds. */
extern struct sb_timeouts { uint64_t headers, stall, grace; } sb_timeouts;

/* The connections of one event loop. */
typedef struct {
    uv_loop_t *uv;
    LIST_HEAD(, sb_connection) all;
    TAILQ_HEAD(, sb_connection) surplus; /* those beyond the limit, oldest first */
    size_t surplus_count;
    uv_timer_t sweep_timer;
    uint64_t next_sweep; /* 0 if none is due */
    int watched;         /* an epoll set: for the end of input, and for input while lingering */
    uv_poll_t watched_poll;
    bool daemon_due; /* the daemon has something to do for one of them */
    bool draining;
} sb_connections;

typedef struct sb_connection {
    LIST_ENTRY(sb_connection) link;
    TAILQ_ENTRY(sb_connection) surplus_link;
    sb_connections *set;
    struct MHD_Connection *mhd; /* NULL while it lingers */
    int fd;
    sb_claim slot;          /* empty beyond the limit */
    uint64_t deadline;      /* on the loop's clock; 0 for none */
    void *request;          /* the one under way, or NULL */
    atomic_bool *abandoned; /* the request's flag, which is set when the connection fails */
    bool suspended;
    bool still_sending; /* the client was answered before it had finished */
    bool has_left;      /* or has only closed its sending side, which looks the same */
    bool dropped;
} sb_connection;

void sb_connections_init(sb_connections *set, uv_loop_t *uv);

/* Connections beyond the limit are taken in all the same, to be told so or to ask for /healthz.
 * The oldest make way for newcomers, so no one waits in the kernel's queue behind them. This
 * decides how many may stay, and returns how many of the process's descriptors they can take. */
uint64_t sb_connections_plan_surplus(uint64_t descriptors, uint64_t loop_count);

/* Turns away the oldest surplus ones. Call it once the daemon has read what they have sent. */
void sb_connections_thin(sb_connections *set);

/* Whether the process must take in no more until the loops have thinned theirs. */
bool sb_connections_are_crowded(void);

/* Hurries those without a request to their end; cuts them all. */
void sb_connections_drain(sb_connections *set);
void sb_connections_drop(sb_connections *set);

/* For a socket that the daemon has taken on. Returns NULL if memory runs out. */
sb_connection *sb_connection_open(sb_connections *set, struct MHD_Connection *mhd);

/* For a socket that the daemon is about to close. */
void sb_connection_close(sb_connection *connection);

/* Whether it is within the limit, or can now be brought within it. */
bool sb_connection_admit(sb_connection *connection);

/* The connection is dropped unless the deadline is moved or cleared within `milliseconds`. */
void sb_connection_allow(sb_connection *connection, uint64_t milliseconds);
void sb_connection_allow_at_most(sb_connection *connection, uint64_t milliseconds);
void sb_connection_await_request(sb_connection *connection);

/* Writes a problem straight to the socket, where the daemon will not answer. Frees the reply. */
void sb_connection_send_last(const sb_connection *connection, sb_reply *problem);

/* Shuts the socket down. Whoever uses it next finds it dead, and closes it. */
void sb_connection_drop(sb_connection *connection);

/* Suspend only from the daemon's callbacks, and only with a job under way that will resume. */
void sb_connection_suspend(sb_connection *connection);
void sb_connection_resume(sb_connection *connection);

#endif
