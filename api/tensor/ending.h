/* Where a draw leaves its generator. */
#ifndef SB_API_TENSOR_ENDING_H
#define SB_API_TENSOR_ENDING_H

#include "api/base/context.h"
#include "core/plan/plan.h"

/* Whether the engine has such a generator, and the limit allows passing over the rest of the draw.
 */
bool sb_check_can_finish(const sb_limits *limits, const sb_plan *plan, uint64_t elements_read,
                         sb_error *error);

/* Passes over the draw. The result comes from malloc, and is NULL after an error. */
sb_checkpoint *sb_find_ending(const sb_plan *plan, sb_progress *progress, sb_error *error);

#endif
