#include "server/http/holding.h"

#include <pthread.h>
#include <sys/socket.h>
#include <uv.h>

uint64_t sb_yield_timeout = 2000;

/* The lock covers the list, and the claims of all that are in it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TAILQ_HEAD(, sb_holding) holdings = TAILQ_HEAD_INITIALIZER(holdings);

/* Its claim on the budget, if it has one and its client has stalled. */
static sb_claim *stalled_claim(sb_holding *holding, const sb_budget *budget, uint64_t now) {
    uint64_t since = holding->waiting_since;
    for (size_t i = 0; since && since + sb_yield_timeout * 1000000 < now && i < SB_HELD_KINDS;
         i++) {
        if (holding->claims[i].budget == budget && holding->claims[i].amount) {
            return &holding->claims[i];
        }
    }
    return NULL;
}

static uint64_t possible_room(const sb_budget *budget, const sb_holding *asker, uint64_t now) {
    uint64_t room = sb_budget_room(budget);
    sb_holding *holding;
    TAILQ_FOREACH(holding, &holdings, link) {
        const sb_claim *claim = holding == asker ? NULL : stalled_claim(holding, budget, now);
        room += claim ? claim->amount : 0;
    }
    return room;
}

/* No one is cut unless that is enough. A victim's own loop finds its socket dead, and frees its
 * memory a moment later. */
static void make_room(sb_budget *budget, uint64_t wanted, const sb_holding *asker) {
    uint64_t now = uv_hrtime();
    if (possible_room(budget, asker, now) < wanted) {
        return;
    }
    sb_holding *holding;
    TAILQ_FOREACH(holding, &holdings, link) {
        sb_claim *claim = holding == asker ? NULL : stalled_claim(holding, budget, now);
        if (claim && sb_budget_room(budget) < wanted) {
            shutdown(holding->fd, SHUT_RDWR);
            sb_claim_release(claim);
        }
    }
}

bool sb_hold(sb_holding *holding, sb_held_kind kind, sb_budget *budget, uint64_t amount) {
    if (!amount) {
        sb_holding_release(holding, kind);
        return true;
    }
    pthread_mutex_lock(&lock);
    if (!holding->listed) {
        TAILQ_INSERT_TAIL(&holdings, holding, link);
        holding->listed = true;
    }
    sb_claim *claim = &holding->claims[kind];
    if (amount > claim->amount + sb_budget_room(budget)) {
        make_room(budget, amount - claim->amount, holding);
    }
    bool held = sb_claim_set(claim, budget, amount);
    pthread_mutex_unlock(&lock);
    return held;
}

void sb_holding_release(sb_holding *holding, sb_held_kind kind) {
    if (!holding->listed) {
        sb_claim_release(&holding->claims[kind]);
        return;
    }
    pthread_mutex_lock(&lock);
    sb_claim_release(&holding->claims[kind]);
    pthread_mutex_unlock(&lock);
}

bool sb_could_hold(const sb_budget *budget, uint64_t amount) {
    if (amount <= sb_budget_room(budget)) {
        return true;
    }
    pthread_mutex_lock(&lock);
    uint64_t room = possible_room(budget, NULL, uv_hrtime());
    pthread_mutex_unlock(&lock);
    return amount <= room;
}

void sb_holding_await_client(sb_holding *holding) {
    if (holding->listed) {
        holding->waiting_since = uv_hrtime();
    }
}

void sb_holding_await_server(sb_holding *holding) {
    if (holding->listed) {
        holding->waiting_since = 0;
    }
}

void sb_holding_retire(sb_holding *holding) {
    if (holding->listed) {
        pthread_mutex_lock(&lock);
        TAILQ_REMOVE(&holdings, holding, link);
        holding->listed = false;
        pthread_mutex_unlock(&lock);
    }
}
