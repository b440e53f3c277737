/* Limits that every event loop draws on. */
#ifndef SB_BUDGET_H
#define SB_BUDGET_H

#include "api/reply/reply.h"
#include "server/config/flags.h"

#include <stdatomic.h>

typedef struct {
    uint64_t limit;
    _Atomic uint64_t used;
    const char *name, *flag, *what;
} sb_budget;

extern struct sb_budgets {
#define SB_BUDGET(member, ...) sb_budget member;
#include "server/config/budgets.def"
#undef SB_BUDGET
} sb_budgets;

extern const sb_flag sb_budget_flags[];

static inline uint64_t sb_budget_room(const sb_budget *budget) {
    return budget->limit - budget->used;
}

/* Makes a new or freed reply the 503 of a full budget. */
void sb_budget_refuse(const sb_budget *budget, sb_reply *reply);

/* One holder's part of a budget. It starts as zeros. */
typedef struct {
    sb_budget *budget;
    uint64_t amount;
} sb_claim;

/* Makes the claim `amount`. If there is no room, leaves it as it is and returns false. */
bool sb_claim_set(sb_claim *claim, sb_budget *budget, uint64_t amount);
void sb_claim_release(sb_claim *claim);

#endif
