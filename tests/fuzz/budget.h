/* What answering a request may cost for each of its bytes, up to the first byte of the body. */
#ifndef SB_FUZZ_BUDGET_H
#define SB_FUZZ_BUDGET_H

#include "api/reply/call.h"

void budget_begin(const sb_call *call);

/* Between two steps, each of which must be short. */
void budget_step(void);

/* Ends the program if the work since budget_begin was too much for that call. */
void budget_end(void);

#endif
