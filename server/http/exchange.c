#include "server/http/exchange.h"

#include "server/http/access_log.h"
#include "server/http/answer.h"
#include "server/http/metrics.h"
#include "server/http/request.h"
#include "server/http/response.h"
#include "server/work/producer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define STATUS_UNANSWERED 499 /* as nginx logs it */

/* A request meant for a proxy names the scheme and host first. */
static const char *without_authority(const char *target) {
    static const char scheme[] = "http://";
    if (strncasecmp(target, scheme, strlen(scheme)) != 0) {
        return target;
    }
    target += strlen(scheme);
    return target + strcspn(target, "/?");
}

void *sb_exchange_on_target(void *context, const char *target, struct MHD_Connection *mhd) {
    (void)context;
    target = target ? without_authority(target) : "";
    size_t size = strlen(target) + 1;
    sb_connection *connection = sb_connection_of(mhd);
    sb_exchange *exchange = connection ? calloc(1, sizeof *exchange + size) : NULL;
    if (!exchange) {
        return NULL;
    }
    exchange->loop = connection->loop;
    exchange->connection = connection;
    exchange->references = 1;
    exchange->started_ns = uv_hrtime();
    char *query = memcpy(exchange->target, target, size);
    exchange->call.path = strsep(&query, "?");
    exchange->call.query = query;
    connection->exchange = exchange;
    sb_connection_allow_at_most(connection, sb_timeouts.headers);
    return exchange;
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

static enum MHD_Result on_whole_request(sb_exchange *exchange) {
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

enum MHD_Result sb_exchange_on_request(void *context, struct MHD_Connection *mhd, const char *path,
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
        sb_request_append(exchange, piece, *piece_size);
        *piece_size = 0;
        return MHD_YES;
    }
    return on_whole_request(exchange);
}

void sb_exchange_on_completed(void *context, struct MHD_Connection *mhd, void **state,
                              enum MHD_RequestTerminationCode outcome) {
    (void)context, (void)mhd;
    if (*state) {
        sb_exchange_finish(*state, outcome == MHD_REQUEST_TERMINATED_COMPLETED_OK);
        *state = NULL;
    }
}

void sb_exchange_finish(sb_exchange *exchange, bool whole) {
    sb_connection *connection = exchange->connection;
    const union MHD_ConnectionInfo *queued =
        MHD_get_connection_info(connection->mhd, MHD_CONNECTION_INFO_HTTP_STATUS);
    sb_outcome outcome = {
        .status = queued ? queued->http_status : STATUS_UNANSWERED,
        .whole = whole,
        .bytes = exchange->sends_text && whole ? exchange->reply.size : exchange->bytes_streamed,
        .nanoseconds = uv_hrtime() - exchange->started_ns,
    };
    /* The daemon wipes a request from its memory when it refuses the request itself. */
    if (exchange->phase < SB_ANSWERING && queued) {
        exchange->method = exchange->user_agent = NULL;
    }
    if (exchange->sends_text) {
        sb_metrics_count_sent(outcome.bytes);
    }
    sb_metrics_count(exchange->call.path, &outcome);
    sb_access_log_write(exchange, &outcome);

    connection->exchange = NULL;
    exchange->connection = NULL;
    exchange->abandoned = true;
    sb_connection_await_request(connection);
    sb_exchange_release(exchange);
}

void sb_exchange_drop_body(sb_exchange *exchange) {
    free(exchange->call.body);
    exchange->call.body = NULL;
    sb_claim_release(&exchange->body_claim);
}

static void clear(sb_exchange *exchange) {
    sb_ring_free(exchange->ring);
    exchange->ring = NULL;
    sb_reply_free(&exchange->reply);
    free(exchange->text);
    exchange->text = NULL;
    sb_exchange_drop_body(exchange);
    sb_claim_release(&exchange->memory_claim);
    sb_claim_release(&exchange->stream_claim);
}

void sb_exchange_release(sb_exchange *exchange) {
    if (--exchange->references == 0) {
        clear(exchange);
        free(exchange);
    }
}

sb_reply *sb_exchange_refusal(sb_exchange *exchange) {
    clear(exchange);
    exchange->has_reply = true;
    return &exchange->reply;
}

void sb_exchange_refuse_busy(sb_exchange *exchange, const sb_budget *budget) {
    sb_reply_problem(sb_exchange_refusal(exchange), MHD_HTTP_SERVICE_UNAVAILABLE, NULL,
                     "the server is at its limit of %" PRIu64 " %s (--%s); try again shortly",
                     budget->limit, budget->what, budget->flag);
}

void sb_exchange_refuse_no_memory(sb_exchange *exchange) {
    sb_reply_problem(sb_exchange_refusal(exchange), MHD_HTTP_SERVICE_UNAVAILABLE, NULL,
                     "the server is out of memory; try again shortly");
}
