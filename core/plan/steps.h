/* Checking `then`, and rounding its numbers as the engine's framework does. */
#ifndef SB_PLAN_STEPS_H
#define SB_PLAN_STEPS_H

#include "core/plan/plan.h"

bool sb_steps_resolve(const sb_spec *spec, sb_plan *plan, sb_error *error);

#endif
