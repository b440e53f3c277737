/* Whether a reply is `cheap` (reply.h), so that an event loop may make it without a worker. */
#ifndef SB_API_TENSOR_CHEAP_H
#define SB_API_TENSOR_CHEAP_H

#include "core/plan/plan.h"

/* A guess, on the high side, at the share of some 50 us that reading `size` bytes of the plan
 * takes. A reply is cheap if its shares come to 1 or less. */
double sb_share_of_cheap(const sb_plan *plan, uint64_t size);

#endif
