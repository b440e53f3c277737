/* The memory that one request holds of the budgets. When a budget is full, requests whose clients
 * have stalled are cut to make room, so that a few dead clients cannot lock out the rest. */
#ifndef SB_HOLDING_H
#define SB_HOLDING_H

#include "server/config/budget.h"

#include <sys/queue.h>

/* Milliseconds that a client may stall while others want its memory. */
extern uint64_t sb_yield_timeout;

typedef enum { SB_HELD_BODY, SB_HELD_WORK, SB_HELD_KINDS } sb_held_kind;

/* Set `fd`, and clear the rest. Another loop may take the claims away at any moment. */
typedef struct sb_holding {
    int fd; /* the client's socket */
    bool listed;
    _Atomic uint64_t waiting_since; /* for the client, by uv_hrtime; 0 in the server's turn */
    sb_claim claims[SB_HELD_KINDS];
    TAILQ_ENTRY(sb_holding) link;
} sb_holding;

/* As sb_claim_set, but it makes room if it can. */
bool sb_hold(sb_holding *holding, sb_held_kind kind, sb_budget *budget, uint64_t amount);
void sb_holding_release(sb_holding *holding, sb_held_kind kind);

/* Whether a new request could hold this much now. */
bool sb_could_hold(const sb_budget *budget, uint64_t amount);

/* The client has made progress, and it is its turn again; or the turn is the server's. */
void sb_holding_await_client(sb_holding *holding);
void sb_holding_await_server(sb_holding *holding);

/* Call it before the socket is closed. From then on the claims may only be released. */
void sb_holding_retire(sb_holding *holding);

#endif
