/* One request and its answer: the record that the other files work on, and ways to refuse it. */
#ifndef SB_EXCHANGE_H
#define SB_EXCHANGE_H

#include "api/api.h"
#include "api/base/text.h"
#include "api/base/turns.h"
#include "server/http/connection.h"
#include "server/http/holding.h"
#include "server/work/producer.h"

/* A request's body up to this size counts against no budget. */
#define SB_SMALL_REQUEST_BYTES 4096
/* A reply's body up to this size is computed at once, and sent with its headers. */
#define SB_SMALL_REPLY_BYTES (64 << 10)

#define SB_HEALTH_PATH "/healthz"
#define SB_METRICS_PATH "/metrics"

typedef enum {
    SB_READING_HEADERS,
    SB_READING_BODY,
    SB_ANSWERING,
    SB_ANSWERED,
} sb_phase;

typedef struct sb_exchange {
    sb_job job; /* first, so that a job leads back to its exchange */
    sb_jobs *jobs;
    sb_connection *connection; /* NULL once the daemon is done with it */
    bool has_job;
    sb_phase phase;
    atomic_bool abandoned; /* the client left, or the server is stopping */
    uint64_t started_ns;

    /* These, and the call's headers, point into the daemon's memory. */
    const char *method, *origin, *user_agent;

    sb_call call;
    sb_text if_match, if_none_match; /* where several lines had to be joined */
    bool body_expected, body_chunked;
    uint64_t declared_size;
    size_t body_capacity, bytes_since_progress;
    sb_holding holding;

    bool has_reply;
    sb_turns turns; /* of a long request, until it has its reply */
    unsigned turns_had;
    sb_claim long_claim;
    char *text; /* a body that the server holds all of */
    size_t text_size;
    sb_producer *producer;
    uint64_t bytes_produced;
    bool sends_text;
    sb_reply reply; /* last, since most of it need not be cleared */

    char target[]; /* the path, and after it the query */
} sb_exchange;

/* Makes it the connection's request. Returns NULL if memory runs out. */
sb_exchange *sb_exchange_open(sb_connection *connection, sb_jobs *jobs, const char *target);

/* Frees it, unless the daemon or a job still needs it. Each of them calls this when it is done. */
void sb_exchange_release(sb_exchange *exchange);

/* False for HEAD and 304, which only describe one. */
bool sb_exchange_sends_body(const sb_exchange *exchange);

/* Frees the body and its claim. */
void sb_exchange_drop_body(sb_exchange *exchange);

/* Frees whatever was read or computed, and returns the reply, for sb_reply_problem. */
sb_reply *sb_exchange_refusal(sb_exchange *exchange);
void sb_exchange_refuse_busy(sb_exchange *exchange, const sb_budget *budget);
void sb_exchange_refuse_no_memory(sb_exchange *exchange);

#endif
