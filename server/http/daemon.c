#include "server/http/daemon.h"

#include "server/config/address.h"
#include "server/config/require.h"
#include "server/http/access_log.h"
#include "server/http/answer.h"
#include "server/http/long_head.h"
#include "server/http/metrics.h"
#include "server/http/request.h"
#include "server/http/response.h"
#include "server/http/upload.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#define STATUS_UNANSWERED 499 /* as nginx logs it */

static void *on_target(void *context, const char *target, struct MHD_Connection *mhd) {
    sb_daemon *daemon = context;
    sb_connection *connection =
        MHD_get_connection_info(mhd, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    sb_exchange *exchange =
        connection ? sb_exchange_open(connection, &daemon->jobs, target ? target : "") : NULL;
    /* The exchange has its own copy of the query, so the daemon's, which is writable, is emptied.
     * The daemon would go on to split it, and hang up without a word if the pairs overflowed its
     * memory. */
    char *mark = target ? strchr((char *)target, '?') : NULL;
    if (mark) {
        mark[1] = '\0';
    }
    return exchange;
}

/* Counts and logs it, and lets go of it. */
static void finish(sb_exchange *exchange, enum MHD_RequestTerminationCode how) {
    bool complete = how == MHD_REQUEST_TERMINATED_COMPLETED_OK;
    sb_connection *connection = exchange->connection;
    const union MHD_ConnectionInfo *queued =
        MHD_get_connection_info(connection->mhd, MHD_CONNECTION_INFO_HTTP_STATUS);
    sb_outcome outcome = {
        .status = queued ? queued->http_status : STATUS_UNANSWERED,
        .complete = complete,
        .bytes = exchange->sends_text && complete ? exchange->reply.size : exchange->bytes_produced,
        .nanoseconds = uv_hrtime() - exchange->started_ns,
    };
    if (how == MHD_REQUEST_TERMINATED_WITH_ERROR) {
        unsigned refusal = sb_long_head_refuse(exchange);
        outcome.status = refusal ? refusal : outcome.status;
    }
    /* The daemon wipes a request from its memory when it refuses the request itself. */
    if (exchange->phase < SB_ANSWERING && queued) {
        exchange->method = exchange->user_agent = NULL;
    }
    if (exchange->sends_text) {
        sb_metrics_count_sent(outcome.bytes);
    }
    sb_metrics_count(exchange->call.path, &outcome);
    sb_access_log_write(exchange, &outcome);

    sb_holding_retire(&exchange->holding);
    connection->request = NULL;
    exchange->connection = NULL;
    exchange->abandoned = true;
    sb_connection_await_request(connection);
    sb_exchange_release(exchange);
}

static enum MHD_Result on_headers(sb_exchange *exchange, const char *method, const char *version) {
    exchange->phase = SB_READING_BODY;
    exchange->method = method;
    sb_request_screen(exchange, version);
    /* An answer given now ends the connection, so it waits unless that saves reading a body. */
    if (exchange->has_reply && exchange->body_expected) {
        exchange->connection->still_sending = true;
        exchange->phase = SB_ANSWERED;
        return sb_response_queue(exchange);
    }
    return MHD_YES;
}

static enum MHD_Result on_request_read(sb_exchange *exchange) {
    if (exchange->abandoned) {
        return MHD_NO;
    }
    if (exchange->phase == SB_READING_BODY) {
        exchange->connection->deadline = 0;
        sb_answer_start(exchange);
    }
    if (exchange->phase == SB_ANSWERING) {
        sb_connection_suspend(exchange->connection);
        return MHD_YES;
    }
    return sb_response_queue(exchange);
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *mhd, const char *path,
                                  const char *method, const char *version, const char *piece,
                                  size_t *piece_size, void **state) {
    (void)context, (void)mhd, (void)path;
    sb_exchange *exchange = *state;
    if (!exchange) {
        return MHD_NO;
    }
    if (exchange->phase == SB_READING_HEADERS) {
        return on_headers(exchange, method, version);
    }
    if (*piece_size) {
        sb_metrics_count_received(*piece_size);
        sb_upload_append(exchange, piece, *piece_size);
        *piece_size = 0;
        return MHD_YES;
    }
    return on_request_read(exchange);
}

static void on_completed(void *context, struct MHD_Connection *mhd, void **state,
                         enum MHD_RequestTerminationCode how) {
    (void)context, (void)mhd;
    if (*state) {
        finish(*state, how);
        *state = NULL;
    }
}

static void on_connection(void *context, struct MHD_Connection *mhd, void **state,
                          enum MHD_ConnectionNotificationCode change) {
    sb_daemon *daemon = context;
    sb_connection *connection = *state;
    if (change == MHD_CONNECTION_NOTIFY_STARTED) {
        *state = sb_connection_open(&daemon->connections, mhd);
    } else if (connection) {
        /* The daemon does not complete a request when epoll fails it. */
        if (connection->request) {
            finish(connection->request, MHD_REQUEST_TERMINATED_READ_ERROR);
        }
        sb_connection_close(connection);
    }
}

/* The api reads the target as it was sent, so the daemon's decoded copy is never used. */
static size_t leave_escaped(void *context, struct MHD_Connection *connection, char *text) {
    (void)context, (void)connection;
    return strlen(text);
}

static void on_ready(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    ((sb_daemon *)poll->data)->connections.daemon_due = true;
}

static void on_timer(uv_timer_t *timer) {
    ((sb_daemon *)timer->data)->connections.daemon_due = true;
}

void sb_daemon_start(sb_daemon *daemon, uv_loop_t *uv) {
    sb_jobs_init(&daemon->jobs, uv);
    sb_connections_init(&daemon->connections, uv);
    /* clang-format off */
    daemon->mhd = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | MHD_USE_NO_LISTEN_SOCKET, 0, NULL, NULL,
        on_request, NULL,
        MHD_OPTION_URI_LOG_CALLBACK, on_target, daemon,
        MHD_OPTION_NOTIFY_COMPLETED, on_completed, NULL,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, daemon,
        MHD_OPTION_UNESCAPE_CALLBACK, leave_escaped, NULL,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)SB_HEAD_BYTES,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)INT_MAX, /* the budget is the limit */
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)((sb_timeouts.stall + 999) / 1000),
        MHD_OPTION_END);
    /* clang-format on */
    if (!daemon->mhd) {
        sb_quit(EXIT_FAILURE, "cannot start libmicrohttpd");
    }
    int fd = MHD_get_daemon_info(daemon->mhd, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    sb_require(uv_poll_init(uv, &daemon->poll, fd), "watch libmicrohttpd");
    uv_timer_init(uv, &daemon->timer);
    daemon->poll.data = daemon->timer.data = daemon;
    uv_poll_start(&daemon->poll, UV_READABLE, on_ready);
}

void sb_daemon_adopt(sb_daemon *daemon, int fd) {
    sb_address peer = {.local = {0}};
    socklen_t size = sizeof peer;
    if (getpeername(fd, &peer.any, &size) != 0) {
        close(fd);
        return;
    }
    /* It closes the socket if it fails. */
    MHD_add_connection(daemon->mhd, fd, &peer.any, sb_address_size(&peer));
    daemon->connections.daemon_due = true;
}

/* A run sends one block per connection, and asks for the next run through a timeout of 0. */
void sb_daemon_run(sb_daemon *daemon) {
    if (!daemon->connections.daemon_due) {
        return;
    }
    daemon->connections.daemon_due = false;
    MHD_run(daemon->mhd);
    sb_connections_thin(&daemon->connections);
    MHD_UNSIGNED_LONG_LONG timeout;
    if (MHD_get_timeout(daemon->mhd, &timeout) == MHD_YES) {
        uv_timer_start(&daemon->timer, on_timer, timeout, 0);
    } else {
        uv_timer_stop(&daemon->timer);
    }
}

bool sb_daemon_is_idle(const sb_daemon *daemon) {
    return LIST_EMPTY(&daemon->connections.all) && !daemon->jobs.under_way;
}

void sb_daemon_stop(sb_daemon *daemon) {
    uv_poll_stop(&daemon->poll);
    MHD_stop_daemon(daemon->mhd);
}
