#include "server/config/budget.h"

struct sb_budgets sb_budgets = {
#define SB_BUDGET(member, flag, initial, what) .member = {initial, 0, #member, flag, what},
#include "server/config/budgets.def"
#undef SB_BUDGET
};

const sb_flag sb_budget_flags[] = {
#define SB_BUDGET(member, flag, initial, what)                                                     \
    {flag, SB_FLAG_NUMBER, &sb_budgets.member.limit, what, .least = 1},
#include "server/config/budgets.def"
#undef SB_BUDGET
    {0},
};

bool sb_claim_raise(sb_claim *claim, sb_budget *budget, uint64_t amount) {
    if (amount <= claim->amount) {
        return true;
    }
    uint64_t more = amount - claim->amount;
    uint64_t used = atomic_load(&budget->used);
    do {
        if (more > budget->limit - used) {
            return false;
        }
    } while (!atomic_compare_exchange_weak(&budget->used, &used, used + more));
    *claim = (sb_claim){budget, amount};
    return true;
}

void sb_claim_release(sb_claim *claim) {
    if (claim->amount) {
        atomic_fetch_sub(&claim->budget->used, claim->amount);
        claim->amount = 0;
    }
}
