/* The check that /v1/position shares with the library's checkpoints. */
#ifndef SB_API_ROUTES_POSITION_H
#define SB_API_ROUTES_POSITION_H

#include "api/base/limits.h"
#include "core/plan/plan.h"

/* Refuses to go to the end of the plan's draw if no draw can follow it, or if that is too far. */
bool sb_check_can_finish(const sb_limits *limits, const sb_plan *plan, uint64_t elements_read,
                         sb_error *error);

#endif
