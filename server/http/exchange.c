#include "server/http/exchange.h"

#include "server/work/trim.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Freeing more than this takes milliseconds, which the loop does not have. */
#define MUCH_MEMORY_BYTES (4 << 20)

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
    sb_exchange *exchange = malloc(sizeof *exchange + size);
    if (!exchange) {
        return NULL;
    }
    memset(exchange, 0, offsetof(sb_exchange, reply));
    sb_reply_init(&exchange->reply);
    exchange->jobs = jobs;
    exchange->holding.fd = connection->fd;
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
    sb_holding_release(&exchange->holding, SB_HELD_BODY);
}

static void clear(sb_exchange *exchange) {
    sb_turns_stop(&exchange->turns);
    sb_producer_free(exchange->producer);
    exchange->producer = NULL;
    sb_reply_free(&exchange->reply);
    free(exchange->text);
    exchange->text = NULL;
    sb_exchange_drop_body(exchange);
    sb_holding_release(&exchange->holding, SB_HELD_WORK);
    sb_claim_release(&exchange->long_claim);
}

static void clear_on_worker(sb_job *job) {
    clear((sb_exchange *)job);
}

static void free_cleared(sb_job *job) {
    sb_exchange *exchange = (sb_exchange *)job;
    if (exchange->turns_had || exchange->bytes_produced ||
        exchange->body_capacity > SB_SMALL_REQUEST_BYTES) {
        sb_trim_soon();
    }
    free(exchange->if_match.data);
    free(exchange->if_none_match.data);
    free(exchange);
}

void sb_exchange_release(sb_exchange *exchange) {
    if (exchange->connection || exchange->has_job || sb_producer_is_working(exchange->producer)) {
        return;
    }
    const sb_claim *claims = exchange->holding.claims;
    if (sb_turns_are_left(&exchange->turns) ||
        claims[SB_HELD_BODY].amount + claims[SB_HELD_WORK].amount > MUCH_MEMORY_BYTES) {
        exchange->job = (sb_job){.run = clear_on_worker, .done = free_cleared, .kind = SB_JOB_BULK};
        sb_jobs_submit(exchange->jobs, &exchange->job);
    } else {
        clear(exchange);
        free_cleared(&exchange->job);
    }
}

sb_reply *sb_exchange_refusal(sb_exchange *exchange) {
    clear(exchange);
    exchange->has_reply = true;
    return &exchange->reply;
}

void sb_exchange_refuse_busy(sb_exchange *exchange, const sb_budget *budget) {
    sb_budget_refuse(budget, sb_exchange_refusal(exchange));
}

void sb_exchange_refuse_no_memory(sb_exchange *exchange) {
    sb_reply_problem(sb_exchange_refusal(exchange), MHD_HTTP_SERVICE_UNAVAILABLE, NULL,
                     "the server is out of memory; try again shortly");
}
