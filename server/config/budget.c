#include "server/config/budget.h"

#include "api/reply/problem.h"

#include <inttypes.h>

struct sb_budgets sb_budgets = {
#define SB_BUDGET(member, name, flag, initial, what) .member = {initial, 0, name, flag, what},
#include "server/config/budgets.def"
#undef SB_BUDGET
};

const sb_flag sb_budget_flags[] = {
#define SB_BUDGET(member, name, flag, initial, what)                                               \
    {flag, SB_FLAG_NUMBER, &sb_budgets.member.limit, what, .least = 1},
#include "server/config/budgets.def"
#undef SB_BUDGET
    {0},
};

void sb_budget_refuse(const sb_budget *budget, sb_reply *reply) {
    sb_reply_problem(reply, 503, NULL,
                     "the server is at its limit of %" PRIu64 " %s (--%s); try again shortly",
                     budget->limit, budget->what, budget->flag);
}

bool sb_claim_set(sb_claim *claim, sb_budget *budget, uint64_t amount) {
    if (amount > claim->amount) {
        uint64_t more = amount - claim->amount;
        uint64_t used = atomic_load(&budget->used);
        do {
            if (more > budget->limit - used) {
                return false;
            }
        } while (!atomic_compare_exchange_weak(&budget->used, &used, used + more));
    } else if (amount < claim->amount) {
        atomic_fetch_sub(&budget->used, claim->amount - amount);
    }
    *claim = (sb_claim){budget, amount};
    return true;
}

void sb_claim_release(sb_claim *claim) {
    sb_claim_set(claim, claim->budget, 0);
}
