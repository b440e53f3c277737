/* What libmicrohttpd leaves undone for a socket: a limit across loops, deadlines that a trickle of
 * bytes does not extend, noticing a client that left, and a close that loses no answer. */
#ifndef SB_CONNECTION_H
#define SB_CONNECTION_H

#include "server/config/budget.h"
#include "server/http/loop.h"

/* Connections beyond the limit that are taken in to be told so, or to ask for /healthz. */
#define SB_SURPLUS_CONNECTIONS 64

typedef struct sb_connection {
    LIST_ENTRY(sb_connection) link;
    sb_loop *loop;
    struct MHD_Connection *mhd; /* NULL while it lingers */
    int fd;
    sb_claim slot;     /* empty beyond the limit */
    uint64_t deadline; /* on the loop's clock; 0 for none */
    struct sb_exchange *exchange;
    bool suspended;
    bool still_sending; /* the client was answered before it had finished */
    bool has_left;      /* or has only closed its sending side, which looks the same */
    bool dropped;
} sb_connection;

void sb_connections_init(sb_loop *loop);

/* In the whole process, surplus and lingering ones included. */
uint64_t sb_connections_open(void);

/* Hurries those without a request to their end; cuts them all. */
void sb_connections_drain(sb_loop *loop);
void sb_connections_drop(sb_loop *loop);

void sb_connection_on_change(void *loop, struct MHD_Connection *mhd, void **context,
                             enum MHD_ConnectionNotificationCode change);

/* NULL if memory ran out when it was accepted. */
sb_connection *sb_connection_of(struct MHD_Connection *mhd);

/* Whether it is within the limit, or can now be brought within it. */
bool sb_connection_admit(sb_connection *connection);

/* The connection is dropped unless the deadline is moved or cleared within `milliseconds`. */
void sb_connection_allow(sb_connection *connection, uint64_t milliseconds);
void sb_connection_allow_at_most(sb_connection *connection, uint64_t milliseconds);
void sb_connection_await_request(sb_connection *connection);

/* Shuts the socket down. Whoever uses it next finds it dead, and closes it. */
void sb_connection_drop(sb_connection *connection);

/* Suspend only from the daemon's callbacks, and only with a job under way that will resume. */
void sb_connection_suspend(sb_connection *connection);
void sb_connection_resume(sb_connection *connection);

#endif
