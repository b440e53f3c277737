/* What answering may cost. It calls its hook often, and tells the hook of the memory that it takes,
 * so that a server can share out both. */
#ifndef SB_FUZZ_BUDGET_H
#define SB_FUZZ_BUDGET_H

#include "core/base/progress.h"

/* Its hook aborts if the work on this thread breaks either rule, and stops work that goes on for
 * long. */
sb_progress budget_begin(void);
void budget_end(sb_progress *progress);

#endif
