/* One request and its answer. exchange.c holds its life from the daemon's callbacks; request.c
 * reads and screens it, answer.c computes the reply, response.c and ring.c send it. */
#ifndef SB_EXCHANGE_H
#define SB_EXCHANGE_H

#include "api/api.h"
#include "server/http/connection.h"
#include "server/work/pool.h"

/* A body or query up to this size is parsed on the loop, and draws on no budget. */
#define SB_SMALL_REQUEST_BYTES 4096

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
    sb_loop *loop;
    sb_connection *connection; /* NULL once the daemon is done with it */
    unsigned references;       /* one for the daemon, one for each job */
    sb_phase phase;
    atomic_bool abandoned; /* the client left, or the server is stopping */
    uint64_t started_ns;

    /* These, and the call's headers, point into the daemon's memory. */
    const char *method, *origin, *user_agent;

    sb_call call;
    size_t body_capacity;
    size_t body_size_at_renewal; /* of the deadline */
    bool body_expected, body_chunked;
    sb_claim body_claim;

    bool has_reply;
    unsigned steps;
    sb_claim stream_claim, memory_claim;
    char *text; /* a body that the server holds whole */
    size_t text_size;
    struct sb_ring *ring;
    uint64_t bytes_streamed;
    bool sends_text;
    sb_reply reply;

    char target[]; /* the path, and after it the query */
} sb_exchange;

/* The daemon's callbacks. */
void *sb_exchange_on_target(void *context, const char *target, struct MHD_Connection *mhd);
enum MHD_Result sb_exchange_on_request(void *context, struct MHD_Connection *mhd, const char *path,
                                       const char *method, const char *version, const char *piece,
                                       size_t *piece_size, void **state);
void sb_exchange_on_completed(void *context, struct MHD_Connection *mhd, void **state,
                              enum MHD_RequestTerminationCode outcome);

/* Counts and logs it, and gives up the daemon's reference. */
void sb_exchange_finish(sb_exchange *exchange, bool whole);

void sb_exchange_release(sb_exchange *exchange);

/* Frees the body and its claim. */
void sb_exchange_drop_body(sb_exchange *exchange);

/* Frees whatever was read or computed, and returns the reply, for sb_reply_problem. */
sb_reply *sb_exchange_refusal(sb_exchange *exchange);
void sb_exchange_refuse_busy(sb_exchange *exchange, const sb_budget *budget);
void sb_exchange_refuse_no_memory(sb_exchange *exchange);

#endif
