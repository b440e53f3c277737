#include "server/http/exchange.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A request meant for a proxy names the scheme and host first. */
static const char *without_authority(const char *target) {
    static const char scheme[] = "http://";
    if (strncasecmp(target, scheme, strlen(scheme)) != 0) {
        return target;
    }
    target += strlen(scheme);
    return target + strcspn(target, "/?");
}

sb_exchange *sb_exchange_open(sb_connection *connection, sb_jobs *jobs, const char *target) {
    target = without_authority(target);
    size_t size = strlen(target) + 1;
    sb_exchange *exchange = calloc(1, sizeof *exchange + size);
    if (!exchange) {
        return NULL;
    }
    exchange->jobs = jobs;
    exchange->connection = connection;
    exchange->started_ns = uv_hrtime();
    char *query = memcpy(exchange->target, target, size);
    exchange->call.path = strsep(&query, "?");
    exchange->call.query = query;
    connection->request = exchange;
    connection->abandoned = &exchange->abandoned;
    sb_connection_allow_at_most(connection, sb_timeouts.headers);
    return exchange;
}

bool sb_exchange_sends_body(const sb_exchange *exchange) {
    return exchange->call.method != SB_HEAD && exchange->reply.status != MHD_HTTP_NOT_MODIFIED &&
           exchange->reply.size > 0;
}

void sb_exchange_drop_body(sb_exchange *exchange) {
    free(exchange->call.body);
    exchange->call.body = NULL;
    sb_claim_release(&exchange->body_claim);
}

static void clear(sb_exchange *exchange) {
    sb_producer_free(exchange->producer);
    exchange->producer = NULL;
    sb_reply_free(&exchange->reply);
    free(exchange->text);
    exchange->text = NULL;
    sb_exchange_drop_body(exchange);
    sb_claim_release(&exchange->memory_claim);
    sb_claim_release(&exchange->long_claim);
}

void sb_exchange_release(sb_exchange *exchange) {
    if (!exchange->connection && !exchange->job_under_way &&
        !sb_producer_is_working(exchange->producer)) {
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
